//! The report for people: each finding with all its lines, then what was unchecked, then how much was judged.

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::skips::Skips;
use super::{Report, counted, printable};
use crate::finding::{Cause, Finding, Location, Severity};

/// Of a finding's places. `--format json` has them all.
const MOST_SHOWN: usize = 6;

pub(super) fn write(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::with_findings(report, colour, out)?;
    if report.lists_skips {
        page.each_skip()?;
    } else {
        page.each_cause()?;
    }
    page.closing_line()?;
    page.coverage()
}

/// Each finding and each skip, with no closing lines.
pub(super) fn write_entries(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    Page::with_findings(report, colour, out)?.each_skip()
}

struct Page<'a> {
    report: &'a Report,
    handler: GraphicalReportHandler,
    colour: bool,
    out: &'a mut dyn Write,
}

impl<'a> Page<'a> {
    fn with_findings(report: &'a Report, colour: bool, out: &'a mut dyn Write) -> io::Result<Self> {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_wrap_lines(false);
        let mut page = Self { report, handler, colour, out };
        report.findings.iter().try_for_each(|finding| page.finding(finding))?;
        Ok(page)
    }

    fn paint(&self, text: &str, colour: AnsiColor) -> String {
        let style = if self.colour { colour.on_default().bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    }

    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let colour = match finding.severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Info => AnsiColor::Cyan,
        };
        let head = self.paint(&format!("{}[{}]", finding.severity.as_str(), printable(&finding.rule)), colour);
        writeln!(self.out, "{head}: {}", printable(&finding.message))?;
        let digits = |location: &Location| location.start.line.ilog10() as usize;
        let shown = || finding.locations().take(MOST_SHOWN);
        let widest = shown().map(digits).max().unwrap_or(0);
        shown().try_for_each(|location| self.snippet(location, widest - digits(location)))?;
        if let Some(more) = (finding.related.len() + 1).checked_sub(MOST_SHOWN).filter(|&more| more > 0) {
            writeln!(self.out, "  and {}", counted(more, "more place"))?;
        }
        if !finding.clusters.is_empty() {
            let names: Vec<_> = finding.clusters.iter().map(|name| printable(name)).collect();
            writeln!(self.out, "  {} {}", if names.len() == 1 { "cluster:" } else { "clusters:" }, names.join(", "))?;
        }
        if let Some(help) = &finding.help {
            writeln!(self.out, "  {} {}", self.paint("help:", AnsiColor::Cyan), printable(help))?;
        }
        writeln!(self.out)
    }

    fn snippet(&mut self, location: &Location, indent: usize) -> io::Result<()> {
        let label = Some(printable(&location.label).into_owned()).filter(|label| !label.is_empty());
        if location.excerpt.text.trim_matches(['*', ' ', '…']).is_empty() && location.excerpt.text.contains('*') {
            let (name, at) = (self.report.name(&location.path), location.start);
            let label = label.map_or(String::new(), |label| format!(" {label}"));
            return writeln!(self.out, "  [{}:{}:{}]{label}", printable(&name), at.line, at.column);
        }
        let label = LabeledSpan::new_with_span(label, location.excerpt.highlight.clone());
        let line = Line { name: printable(&self.report.name(&location.path)).into_owned(), location: location.clone() };
        let diagnostic = miette::Report::new(MietteDiagnostic::new("").with_label(label)).with_source_code(line);
        let mut drawn = String::new();
        self.handler.render_report(&mut drawn, diagnostic.as_ref()).map_err(io::Error::other)?;
        // Leave out the empty message above the snippet and the rule below it, so that snippets stack.
        let lines: Vec<_> = drawn.lines().skip_while(|line| !line.contains('╭')).collect();
        lines[..lines.len().saturating_sub(1)]
            .iter()
            .try_for_each(|line| writeln!(self.out, "{:indent$}{}", "", line.trim_end()))
    }

    fn each_skip(&mut self) -> io::Result<()> {
        let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.report
            .unchecked
            .iter()
            .for_each(|skip| causes.entry((&skip.reason, &skip.remedy)).or_default().push(skip));
        for ((reason, remedy), skips) in causes {
            writeln!(self.out, "{}: {}", self.paint("unchecked", AnsiColor::Magenta), printable(reason))?;
            for skip in skips {
                writeln!(self.out, "    {}:{}", printable(&self.report.name(&skip.path)), skip.line)?;
            }
            writeln!(self.out, "  {} {}\n", self.paint("help:", AnsiColor::Cyan), printable(remedy))?;
        }
        Ok(())
    }

    fn each_cause(&mut self) -> io::Result<()> {
        for Skips { typical, count, .. } in self.report.skips_by_cause() {
            let head = self.paint("unchecked", AnsiColor::Magenta);
            let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
            let place = format!("{}:{}{more}", self.report.name(&typical.path), typical.line);
            writeln!(self.out, "{head}: {} ({})", printable(&typical.reason), printable(&place))?;
            writeln!(self.out, "  {} {}", self.paint("help:", AnsiColor::Cyan), printable(&typical.remedy))?;
        }
        if self.report.unchecked.is_empty() { Ok(()) } else { writeln!(self.out) }
    }

    /// How much of each cluster was judged, and the one step that would raise that most.
    fn coverage(&mut self) -> io::Result<()> {
        for line in self.report.clusters.lines() {
            writeln!(self.out, "{line}")?;
        }
        let causes = self.report.skips_by_cause();
        let Some(first) = causes.first().filter(|first| first.cause != Cause::NotApplied) else { return Ok(()) };
        let is_abridged = !self.report.lists_skips && causes.iter().any(|skips| skips.count > 1);
        let listing = if is_abridged { " `--verbose` lists all that is unchecked." } else { "" };
        writeln!(self.out, "To judge more, {}.{listing}", printable(&first.typical.remedy))
    }

    fn closing_line(&mut self) -> io::Result<()> {
        let report = self.report;
        let unchecked = match report.unchecked.len() {
            0 => String::new(),
            count => format!("; {count} unchecked"),
        };
        let unchecked = match report.baselined {
            0 => unchecked,
            count => format!("; {count} in the baseline{unchecked}"),
        };
        if !report.has_judged && report.findings.is_empty() {
            return writeln!(
                self.out,
                "Nothing was checked: found no manifest or cluster definition to judge{unchecked}."
            );
        }
        let counts = [Severity::Error, Severity::Warning, Severity::Info]
            .map(|severity| counted(report.count(severity), severity.as_str()));
        writeln!(
            self.out,
            "{} in {} ({}){unchecked}.",
            counts.join(", "),
            counted(report.files, "file"),
            counted(report.documents, "document")
        )
    }
}

/// One line that stands for its file, so that miette never sees the rest of it.
struct Line {
    name: String,
    location: Location,
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (text, at) = (&self.location.excerpt.text, self.location.start);
        // miette draws nothing for no text at all.
        let text = if text.is_empty() { " " } else { text };
        let whole = (0..text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            text.as_bytes(),
            whole,
            at.line - 1,
            at.column - 1,
            1,
        )))
    }
}
