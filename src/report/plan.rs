//! A plan as text, as JSON and as a Mermaid graph.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use serde::Serialize;

use super::printable;

/// Of a step's objects. JSON has them all.
const MOST_SHOWN: usize = 4;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Mermaid,
}

#[derive(Default, Serialize)]
pub(crate) struct ClusterPlan {
    /// `None` stands for all that is applied to no known cluster.
    pub(crate) name: Option<String>,
    pub(crate) facts: BTreeSet<KnownFact>,
    pub(crate) roots: Vec<RootPlan>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct KnownFact {
    pub(crate) key: &'static str,
    pub(crate) value: String,
    pub(crate) from: String,
}

#[derive(Clone, Serialize)]
pub(crate) struct RootPlan {
    pub(crate) path: String,
    /// Each after all that it waits for.
    pub(crate) steps: Vec<StepPlan>,
    pub(crate) faults: Vec<Fault>,
}

#[derive(Clone, Serialize)]
pub(crate) struct StepPlan {
    pub(crate) id: usize,
    pub(crate) unit: String,
    pub(crate) name: String,
    pub(crate) tool: &'static str,
    pub(crate) from: Option<String>,
    pub(crate) after: Vec<usize>,
    pub(crate) applies: Vec<String>,
}

/// `then` needs `first`, and is not safely after it.
#[derive(Clone, Serialize)]
pub(crate) struct Fault {
    pub(crate) rule: String,
    pub(crate) message: String,
    pub(crate) first: usize,
    pub(crate) then: usize,
}

impl StepPlan {
    fn title(&self) -> String {
        match self.name.as_str() {
            "" => format!("{}: done", self.unit),
            name if name == self.unit => name.to_owned(),
            name => format!("{}: {name}", self.unit),
        }
    }
}

pub(crate) fn write(clusters: &[ClusterPlan], format: Format, out: &mut dyn Write) -> io::Result<()> {
    let lines = match format {
        Format::Json => return writeln!(out, "{:#}", serde_json::json!({"version": 1, "clusters": clusters})),
        Format::Text if clusters.is_empty() => {
            vec!["Nothing is applied: found no manifest or cluster definition.".to_owned()]
        }
        Format::Text => clusters.iter().flat_map(text).collect(),
        Format::Mermaid => mermaid(clusters),
    };
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn heading(cluster: &ClusterPlan) -> String {
    cluster.name.as_ref().map_or("no known cluster".to_owned(), |name| format!("cluster {name}"))
}

fn text(cluster: &ClusterPlan) -> Vec<String> {
    let mut lines = vec![heading(cluster)];
    lines.extend(cluster.facts.iter().map(|fact| format!("  {}: {}  (from {})", fact.key, fact.value, fact.from)));
    for root in &cluster.roots {
        lines.push(format!("  root {}", root.path));
        let numbers: HashMap<_, _> =
            (1..).zip(&root.steps).map(|(number, step)| (step.id, number.to_string())).collect();
        for step in &root.steps {
            let after: Vec<_> = step.after.iter().map(|id| numbers[id].as_str()).collect();
            let after = if after.is_empty() { String::new() } else { format!(", after {}", after.join(", ")) };
            let from = step.from.as_ref().map(|from| format!(", {from}")).unwrap_or_default();
            lines.push(format!("    {}. {}{after}  ({}{from})", numbers[&step.id], step.title(), step.tool));
            let more = step
                .applies
                .len()
                .checked_sub(MOST_SHOWN)
                .filter(|&more| more > 0)
                .map(|more| format!(" and {more} more"));
            let shown = &step.applies[..step.applies.len().min(MOST_SHOWN)];
            lines.extend(
                (!shown.is_empty()).then(|| format!("         {}{}", shown.join(", "), more.unwrap_or_default())),
            );
        }
        lines.extend(root.faults.iter().map(|fault| {
            format!(
                "    ! {} needs {}: {} [{}]",
                numbers[&fault.then], numbers[&fault.first], fault.message, fault.rule
            )
        }));
    }
    lines.push(String::new());
    lines
}

fn mermaid(clusters: &[ClusterPlan]) -> Vec<String> {
    // Mermaid reads markup in a label, so anything but a plain word goes in as its code.
    let label = |text: &str| {
        text.chars()
            .map(|c| {
                if c.is_alphanumeric() || " -_./:".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
            })
            .collect::<String>()
    };
    let (mut lines, mut links, mut faulty) = (vec!["flowchart TD".to_owned()], 0, Vec::new());
    for (at, cluster) in clusters.iter().enumerate() {
        lines.push(format!("  subgraph c{at}[\"{}\"]", label(&heading(cluster))));
        for (position, root) in cluster.roots.iter().enumerate() {
            let node = |id: usize| format!("c{at}r{position}s{id}");
            for step in &root.steps {
                lines.push(format!("    {}[\"{}\"]", node(step.id), label(&step.title().replace('`', ""))));
                lines.extend(step.after.iter().map(|&first| format!("    {} --> {}", node(first), node(step.id))));
                links += step.after.len();
            }
            for fault in &root.faults {
                lines.push(format!("    {} -. \"{}\" .-> {}", node(fault.first), label(&fault.rule), node(fault.then)));
                faulty.push(links.to_string());
                links += 1;
            }
        }
        lines.push("  end".to_owned());
    }
    lines
        .extend((!faulty.is_empty()).then(|| format!("  linkStyle {} stroke:#d00,stroke-width:2px", faulty.join(","))));
    lines
}
