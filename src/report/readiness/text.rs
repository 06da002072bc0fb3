//! Readiness for people: on a terminal, and as Markdown for an issue or a pull request.

use std::collections::HashMap;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::{ClusterReadiness, Item, Verdict};
use crate::report::{counted, markdown, printable};

const VERDICTS: [Verdict; 3] = [Verdict::Blocked, Verdict::Unknown, Verdict::Ready];
const NOT_IN_FILES: &str =
    "Files do not show free addresses, quotas, the cluster's health, or the APIs that running programs call.";
/// Of the items that share a message and block nothing, so many are named.
const MOST_NAMED: usize = 10;
const FULL_LINE: usize = 100;
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;

/// Items of which the same is said.
struct Group<'a> {
    first: &'a Item,
    named: Vec<&'a Item>,
    more: usize,
}

fn groups(cluster: &ClusterReadiness, verdict: Verdict) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut positions = HashMap::new();
    for item in cluster.items.iter().filter(|item| item.verdict == verdict) {
        let at = positions.entry((&item.message, &item.help)).or_insert(groups.len());
        // Every blocked item is named, in groups that are small enough to be cut off one by one.
        if verdict == Verdict::Blocked && groups.get(*at).is_some_and(|group| group.named.len() == MOST_NAMED) {
            *at = groups.len();
        }
        if *at == groups.len() {
            groups.push(Group { first: item, named: Vec::new(), more: 0 });
        }
        let group = &mut groups[*at];
        if group.named.len() < MOST_NAMED {
            group.named.push(item);
        } else {
            group.more += 1;
        }
    }
    groups
}

impl Group<'_> {
    /// A line for each subject. What is ready needs no place, so several share a line.
    fn subjects(&self) -> Vec<String> {
        let is_ready = self.first.verdict == Verdict::Ready;
        let line = |item: &&Item| match &item.at {
            Some((file, line)) if !is_ready => format!("{}  ({file}:{line})", item.subject),
            _ => item.subject.clone(),
        };
        let mut lines: Vec<_> = self.named.iter().map(line).collect();
        lines.dedup();
        lines.extend((self.more > 0).then(|| format!("and {} more, which `--format json` lists", self.more)));
        if is_ready { filled(lines) } else { lines }
    }
}

fn filled(names: Vec<String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() < FULL_LINE) {
            Some(line) => *line += &format!(", {name}"),
            None => lines.push(name),
        }
    }
    lines
}

fn title(cluster: &ClusterReadiness) -> String {
    let name = match (&cluster.name, &cluster.file) {
        (Some(name), _) => format!("cluster {name}"),
        (None, Some(file)) => format!("the cluster of {file}"),
        (None, None) => "no known cluster".to_owned(),
    };
    format!("{name}: {} → {}", cluster.from.as_deref().unwrap_or("(not known)"), cluster.to)
}

fn totals(count: impl Fn(Verdict) -> usize) -> String {
    VERDICTS.map(|verdict| format!("{} {}", count(verdict), verdict.as_str())).join(", ")
}

fn summary(clusters: &[ClusterReadiness]) -> String {
    format!("{}.", totals(|verdict| clusters.iter().map(|cluster| cluster.count(verdict)).sum()))
}

pub(super) fn write_human(clusters: &[ClusterReadiness], colour: bool, out: &mut dyn Write) -> io::Result<()> {
    for cluster in clusters {
        writeln!(out, "{}", printable(&title(cluster)))?;
        for verdict in VERDICTS {
            let style = match verdict {
                _ if !colour => Style::new(),
                Verdict::Blocked => AnsiColor::Red.on_default(),
                Verdict::Unknown => AnsiColor::Yellow.on_default(),
                Verdict::Ready => AnsiColor::Green.on_default(),
            };
            for group in groups(cluster, verdict) {
                let mut lines = group.subjects();
                lines.push(format!("  {}", group.first.message));
                lines.extend(group.first.help.iter().map(|help| format!("  help: {help}")));
                for (at, line) in lines.iter().enumerate() {
                    let mark = if at == 0 { verdict.as_str() } else { "" };
                    writeln!(out, "  {style}{mark:7}{style:#}  {}", printable(line))?;
                }
            }
        }
        for (number, step) in (1..).zip(&cluster.steps) {
            writeln!(out, "  {:7}  {}", format!("step {number}"), printable(step))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{} {NOT_IN_FILES}", summary(clusters))
}

pub(super) fn write_markdown(clusters: &[ClusterReadiness], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### ekslint readiness\n\n{} {NOT_IN_FILES}", summary(clusters))?;
    // What is blocked comes first, so that it is not what is cut.
    let mut clusters = Vec::from_iter(clusters);
    clusters.sort_by_key(|cluster| cluster.count(Verdict::Blocked) == 0);
    let mut room = MOST_BYTES;
    let mut left_out = 0;
    for (at, cluster) in clusters.iter().enumerate() {
        let mut text = format!("\n**{}**\n\n", markdown::cell(&title(cluster)));
        for (number, step) in (1..).zip(&cluster.steps) {
            text += &format!("{number}. {}\n", markdown::cell(step));
        }
        let open = if cluster.count(Verdict::Blocked) > 0 { " open" } else { "" };
        text += &format!("\n<details{open}><summary>{}</summary>\n\n", totals(|verdict| cluster.count(verdict)));
        text += "| Verdict | Subject | Why |\n| --- | --- | --- |\n";
        let end = "\n</details>\n";
        if text.len() + end.len() > room {
            left_out += cluster.items.len();
            continue;
        }
        // Each cluster that is left gets a like share.
        let share = room / (clusters.len() - at);
        for group in VERDICTS.into_iter().flat_map(|verdict| groups(cluster, verdict)) {
            let subjects = Vec::from_iter(group.subjects().iter().map(|line| markdown::cell(line))).join("<br>");
            let why = markdown::cell(&group.first.message_with_help());
            let row = format!("| {} | {subjects} | {why} |\n", group.first.verdict.as_str());
            let most = if group.first.verdict == Verdict::Blocked { room } else { share };
            if text.len() + row.len() + end.len() <= most {
                text += &row;
            } else {
                left_out += group.named.len() + group.more;
            }
        }
        room -= text.len() + end.len();
        write!(out, "{text}{end}")?;
    }
    if left_out > 0 {
        writeln!(out, "\nThere is no room here for {}, which `--format json` lists.", counted(left_out, "more item"))?;
    }
    Ok(())
}
