//! A finding in a file that is not the user's stands on the user's own line: the one that brings the file in.

use std::path::{Path, PathBuf};

use super::{Draft, Findings, Severity, Unchecked};
use crate::syntax::{Place, Span};

/// A remote chart, module or repository, as one of the user's lines brings it in.
#[derive(Clone, Debug)]
pub(crate) struct Provider {
    /// With its version: `chart podinfo 6.5.0`.
    pub(crate) title: String,
    pub(crate) entrance: Place,
    /// The names of its files start here.
    pub(crate) top: PathBuf,
}

impl Provider {
    fn name_of(&self, path: &Path) -> String {
        let name = pathdiff::diff_paths(path, &self.top).unwrap_or_default();
        name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// Whether the user can override what is written there: it is among a chart's values, or in a module.
fn is_default(span: &Span) -> bool {
    span.path().ends_with("values.yaml") || span.path().extension().is_some_and(|extension| extension == "tf")
}

impl Findings {
    /// Leaves no place in a file that `provider` knows. What the user cannot change stays only if it fails the deploy.
    pub(crate) fn bring_home<'a>(&mut self, provider: impl Fn(&Path) -> Option<&'a Provider>) {
        self.drafts.retain_mut(|draft| draft.bring_home(&provider));
        for skip in &mut self.unchecked {
            if let Some(entrance) = provider(&skip.path).and_then(|provider| provider.entrance.span()) {
                let line = entrance.file.source.position(entrance.range().start).line;
                *skip = Unchecked { path: entrance.path().to_owned(), line, ..skip.clone() };
            }
        }
    }
}

impl Draft {
    /// Returns whether it is still worth reporting.
    fn bring_home<'a>(&mut self, provider: &impl Fn(&Path) -> Option<&'a Provider>) -> bool {
        let of_span = |span: &Span| provider(span.path());
        let Some(first_provider) = self.places().iter().find_map(|(place, _)| of_span(place.span()?)) else {
            return true;
        };
        let is_assumed = self.places().iter().any(|(place, _)| place.is_assumed());
        let places =
            self.places().into_iter().filter_map(|(place, label)| Some((place.span()?.clone(), label.to_owned())));
        let (foreign, own): (Vec<_>, Vec<_>) = places.partition(|(span, _)| of_span(span).is_some());
        let primary = self.places().iter().find_map(|(place, _)| place.span()).cloned();
        let mut own = own.into_iter().map(|(span, label)| (span.file.place(span.range()), label));

        if let Some((span, provider)) = primary.as_ref().and_then(|span| Some((span, of_span(span)?))) {
            let is_worth_it = self.severity == Severity::Error && !is_assumed;
            if !is_worth_it && (self.severity == Severity::Info || !is_default(span)) {
                return false;
            }
            let name = provider.name_of(span.path());
            let line = span.file.source.position(span.range().start).line;
            self.message +=
                &format!(" ({name}{}line {line} of {})", if name.is_empty() { "" } else { ", " }, provider.title);
            // Several faults of one rule may come to stand on this line. A rule that tells them apart itself is left to it,
            // so that its finding is the same as when the chart was known only from the table.
            if self.discriminator.is_empty() {
                self.discriminator = [self.object.clone().unwrap_or_default(), name].join(" ");
            }
            self.place = provider.entrance.clone();
            self.label = format!("brings in {}", provider.title);
        } else if let Some((place, label)) = own.next() {
            self.message += &format!(" (judged with {})", first_provider.title);
            self.place = place;
            self.label = label;
        }
        let entrances = foreign.iter().filter_map(|(span, _)| of_span(span));
        let entrances = entrances.map(|provider| (provider.entrance.clone(), format!("brings in {}", provider.title)));
        self.related = own.chain(entrances).collect();
        if is_assumed {
            self.place = self.place.clone().assumed();
        }
        self.repair.take_if(|repair| repair.edits.iter().any(|edit| provider(&edit.source.path).is_some()));
        true
    }
}
