//! A diff for people: on a terminal, and as Markdown for a pull request.

use std::collections::HashMap;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde_json::Value;

use super::{Change, ClusterChange, FactChange, FieldChange, Line, ObjectChange};
use crate::report::{Report, clipped, counted, human, markdown, printable};

/// GitHub refuses a comment of more than 65,536 characters. The changes and the findings each get a share.
const MOST_BYTES_OF_CHANGES: usize = 44_000;
const MOST_BYTES_A_TABLE: usize = 8_000;
/// A longer value is shown as lines, of which only those that differ.
const LONGEST_INLINE: usize = 100;
const LONGEST_LINE: usize = 300;
const MOST_LINES_A_FIELD: usize = 40;
const MOST_NAMES: usize = 8;

/// The changes that some clusters have in common. Each is some lines, which start with `+`, `-`, `!` or a blank.
struct Section {
    title: String,
    changes: Vec<Vec<String>>,
}

/// A change that is the same in several clusters is shown once.
fn sections(clusters: &[ClusterChange]) -> Vec<Section> {
    let mut changes: Vec<(Vec<String>, Vec<Option<&str>>)> = Vec::new();
    let mut positions = HashMap::new();
    for cluster in clusters {
        for lines in cluster.facts.iter().map(fact_lines).chain(cluster.objects.iter().map(object_lines)) {
            let at = *positions.entry(lines.clone()).or_insert(changes.len());
            if at == changes.len() {
                changes.push((lines, Vec::new()));
            }
            changes[at].1.push(cluster.name.as_deref());
        }
    }
    let mut sections: Vec<Section> = Vec::new();
    let mut positions = HashMap::new();
    for (lines, mut names) in changes {
        names.dedup();
        let at = *positions.entry(names.clone()).or_insert(sections.len());
        if at == sections.len() {
            sections.push(Section { title: title(&names), changes: Vec::new() });
        }
        sections[at].changes.push(lines);
    }
    sections
}

fn title(names: &[Option<&str>]) -> String {
    let shown = Vec::from_iter(names.iter().take(MOST_NAMES).map(|name| name.unwrap_or("no known cluster"))).join(", ");
    match names {
        [None] => shown,
        [_] => format!("cluster {shown}"),
        _ if names.len() > MOST_NAMES => format!("clusters {shown} and {} more", names.len() - MOST_NAMES),
        _ => format!("clusters {shown}"),
    }
}

fn fact_lines(fact: &FactChange) -> Vec<String> {
    let [before, after] = [&fact.before, &fact.after].map(|side| side.as_deref().unwrap_or("(not known)"));
    vec![format!("! {}: {before} → {after}", fact.name)]
}

fn object_lines(object: &ObjectChange) -> Vec<String> {
    let root = object.root.as_ref().map_or(String::new(), |root| format!(" in {root}"));
    let mut lines = vec![match object.change {
        Change::Added => format!("+ {}{root}{}", object.object, place(&object.at)),
        Change::Removed => format!("- {}{root}{}", object.object, place(&object.at)),
        Change::Changed => format!("! {}{root}", object.object),
    }];
    lines.extend(object.danger.iter().map(|danger| format!("!   DANGER: {danger}")));
    lines.extend(object.note.iter().map(|note| format!("    note: {note}")));
    lines.extend(object.fields.iter().flat_map(field_lines));
    lines.iter().map(|line| clipped(&printable(line), LONGEST_LINE).into_owned()).collect()
}

fn place(at: &Option<Line>) -> String {
    at.as_ref().map_or(String::new(), |at| format!("  ({}:{})", at.file, at.line))
}

fn field_lines(field: &FieldChange) -> Vec<String> {
    let FieldChange { path, before, after, at } = field;
    let is_short =
        |value: &Value| value.to_string().len() <= LONGEST_INLINE && !as_lines(value).trim_end().contains('\n');
    if is_short(before) && is_short(after) {
        return vec![match (before, after) {
            (Value::Null, _) => format!("+   {path}: {after}{}", place(at)),
            (_, Value::Null) => format!("-   {path}: {before}{}", place(at)),
            // Only masking makes them equal.
            _ if before == after => format!("    {path}: a secret changes{}", place(at)),
            _ => format!("    {path}: {before} → {after}{}", place(at)),
        }];
    }
    let [before, after] = [before, after].map(as_lines);
    let diff = similar::TextDiff::from_lines(&before, &after);
    let differing = diff.iter_all_changes().filter(|line| line.tag() != similar::ChangeTag::Equal);
    let mut lines: Vec<_> = differing.map(|line| format!("{}     {}", line.tag(), line.value().trim_end())).collect();
    if lines.len() > MOST_LINES_A_FIELD {
        let more = lines.split_off(MOST_LINES_A_FIELD).len();
        lines.push(format!("      and {}", counted(more, "more line")));
    }
    let secret = if before == after { " a secret in it changes" } else { "" };
    lines.insert(0, format!("    {path}:{secret}{}", place(at)));
    lines
}

fn as_lines(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => format!("{}\n", text.trim_end()),
        _ => serde_yaml::to_string(value).unwrap_or_default(),
    }
}

fn summary(clusters: &[ClusterChange], report: &Report) -> String {
    let objects = || clusters.iter().flat_map(|cluster| &cluster.objects);
    let count = |change| objects().filter(|object| object.change == change).count();
    let changes = match (clusters.len(), objects().filter(|object| object.danger.is_some()).count()) {
        (0, _) if report.unchecked.is_empty() => "No cluster changes in what is compared".to_owned(),
        (0, _) => "What is unchecked may change a cluster".to_owned(),
        (touched, dangers) => format!(
            "{} added, {} changed and {} removed in {}{}",
            count(Change::Added),
            count(Change::Changed),
            count(Change::Removed),
            counted(touched, "cluster"),
            if dangers > 0 { format!("; {dangers} dangerous") } else { String::new() },
        ),
    };
    format!("{changes}. The change brings {}.", report.totals())
}

pub(super) fn write_human(
    clusters: &[ClusterChange],
    report: &Report,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    for section in sections(clusters) {
        writeln!(out, "{}", printable(&section.title))?;
        for line in section.changes.iter().flatten() {
            let style = match line.as_bytes().first() {
                _ if !colour => Style::new(),
                Some(b'+') => AnsiColor::Green.on_default(),
                Some(b'-') => AnsiColor::Red.on_default(),
                Some(b'!') => AnsiColor::Yellow.on_default(),
                _ => Style::new(),
            };
            writeln!(out, "  {style}{line}{style:#}")?;
        }
        writeln!(out)?;
    }
    human::write_entries(report, colour, out)?;
    writeln!(out, "{}", summary(clusters, report))
}

pub(super) fn write_markdown(clusters: &[ClusterChange], report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### ekslint diff\n\n{}", summary(clusters, report))?;
    let mut room = MOST_BYTES_OF_CHANGES;
    let mut left_out = 0;
    for Section { title, mut changes } in sections(clusters) {
        // What is dangerous comes first, so that it is not what is cut.
        let is_dangerous = |lines: &Vec<String>| lines.iter().any(|line| line.starts_with("!   DANGER"));
        changes.sort_by_key(|lines| !is_dangerous(lines));
        let heading = format!(
            "\n**{}**\n\n<details{}>",
            markdown::cell(&title),
            if is_dangerous(&changes[0]) { " open" } else { "" }
        );
        let mut body = String::new();
        for lines in &changes {
            let text = lines.join("\n") + "\n";
            // The heading and the fence count once.
            let size = text.len() + if body.is_empty() { heading.len() + 2 * LONGEST_LINE } else { 0 };
            match room.checked_sub(size) {
                Some(left) => {
                    room = left;
                    body += &text;
                }
                None => left_out += 1,
            }
        }
        if !body.is_empty() {
            let longest_run = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let count = counted(changes.len(), "change");
            writeln!(out, "{heading}<summary>{count}</summary>\n\n{fence}diff\n{body}{fence}\n\n</details>")?;
        }
    }
    if left_out > 0 {
        writeln!(
            out,
            "\nThere is no room here for {}, which `ekslint diff` prints.",
            counted(left_out, "more change")
        )?;
    }
    markdown::write_tables(report, MOST_BYTES_A_TABLE, out)
}
