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
    fn labelled_entrance(&self) -> (Place, String) {
        (self.entrance.clone(), format!("brings in {}", self.title))
    }

    fn name_of(&self, path: &Path) -> String {
        let name = pathdiff::diff_paths(path, &self.top).unwrap_or_default();
        name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").replace(".tgz!", ".tgz")
    }
}

fn is_values_file(span: &Span) -> bool {
    span.path().ends_with("values.yaml")
}

fn is_module_file(span: &Span) -> bool {
    span.path().extension().is_some_and(|extension| extension == "tf")
}

/// Whether the user can override what is written there.
fn is_default(span: &Span) -> bool {
    is_values_file(span) || is_module_file(span)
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
    /// Its discriminator if its place turns out to be in a remote chart. A rule that also reads the table of charts gives
    /// the one that it uses there, so that a fetch changes no fingerprint.
    pub(crate) fn discriminator_at_entrance(&mut self, discriminator: impl Into<String>) -> &mut Self {
        self.discriminator_at_entrance = Some(discriminator.into());
        self
    }

    /// Returns whether it is still worth reporting.
    fn bring_home<'a>(&mut self, provider: &impl Fn(&Path) -> Option<&'a Provider>) -> bool {
        let places = self.places();
        let spans = places.iter().filter_map(|(place, label)| Some((place.span()?, *label)));
        let paths = spans.clone().map(|(span, _)| span.path()).chain(self.against.iter().filter_map(Place::path));
        let providers: Vec<_> = paths.filter_map(provider).collect();
        let (Some(first), Some((primary, _))) = (providers.first(), spans.clone().next()) else { return true };
        let primary = primary.clone();
        let is_assumed = places.iter().any(|(place, _)| place.is_assumed());

        // No report can show a line of those files, so the user's lines that bring them in stand for them.
        let own = spans.filter(|(span, _)| provider(span.path()).is_none());
        let own = own.map(|(span, label)| (span.file.place(span.range()), label.to_owned()));
        self.related = own.chain(providers.iter().map(|provider| provider.labelled_entrance())).collect();
        if provider(primary.path()).is_none() {
            (self.place, self.label) = self.related.remove(0);
            self.message += &format!(" (judged with {})", first.title);
        } else if (self.severity == Severity::Error && !is_assumed)
            || (self.severity > Severity::Info && is_default(&primary))
        {
            self.move_to_entrance(&primary, first);
        } else {
            return false;
        }
        if is_assumed {
            self.place = self.place.clone().assumed();
        }
        self.repair.take_if(|repair| repair.edits.iter().any(|edit| provider(&edit.source.path).is_some()));
        true
    }

    fn move_to_entrance(&mut self, span: &Span, provider: &Provider) {
        let name = provider.name_of(span.path());
        let line = span.file.source.position(span.range().start).line;
        let file = if name.is_empty() { String::new() } else { format!("{name}, ") };
        self.message += &format!(" ({file}line {line} of {})", provider.title);
        (self.place, self.label) = provider.labelled_entrance();
        if is_values_file(span) {
            let key = span.file.field_path(span.range().start);
            let way =
                format!("the release's values can override the chart's default for `{}`", key.trim_start_matches('.'));
            self.help = Some(self.help.as_ref().map_or(way.clone(), |help| format!("{help}; {way}")));
        }
        // Several faults of one rule may come to stand on this line. Those of a module stay one, as with its stand-in.
        if let Some(discriminator) = self.discriminator_at_entrance.take() {
            self.discriminator = discriminator;
        } else if !is_module_file(span) {
            self.discriminator += &format!(" {name} {}", self.object.as_deref().unwrap_or_default());
        }
    }
}
