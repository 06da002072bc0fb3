//! What a condition gives if it is unknown. Both sides are run, and what they differ in becomes unknown.
//!
//! The output is taken for YAML, so that the hole is no larger than it must be: a whole object is kept and marked with
//! [`POSSIBLY`], lines of a map become an unknown key, and items of a list an unknown item.

use std::rc::Rc;

use super::evaluate::{Flow, Frame};
use super::tree::{Node, Pipeline};
use super::{Data, Evaluator, Failure, FailureKind, Text, Value};
use crate::syntax::HOLE;

/// The key that marks an object which stands under an unknown condition.
pub(crate) const POSSIBLY: &str = "\u{FFFC}?";
/// Past so many unknown conditions within each other, nothing is run. It ends a recursion over an unknown value.
const MAX_DOUBTS: usize = 10;

/// The nodes of one side, and their dot.
type Side<'t, 'v> = (&'t [Node], &'v Value);

impl Evaluator<'_> {
    pub(super) fn either<'t>(
        &mut self,
        frame: &mut Frame<'t>,
        condition: &Pipeline,
        one: Side<'t, '_>,
        other: Side<'t, '_>,
    ) -> Result<Flow, Failure> {
        frame.output.begin(frame.body.origin_of(&condition.span));
        if self.doubts >= MAX_DOUBTS {
            frame.output.push_char(HOLE);
            return Ok(Flow::Next);
        }
        self.spend(2 * frame.variables.len())?;
        let one = self.side(frame, one)?;
        let other = self.side(frame, other)?;
        for (((_, value), (_, first)), (_, second)) in
            frame.variables.iter_mut().zip(one.variables).zip(other.variables)
        {
            *value = if is_same(&first, &second) { first } else { Value::unknown() };
        }
        self.spend_on_text(one.output.as_str().len() + other.output.as_str().len())?;
        frame.output.push_either(&one.output, &other.output);
        Ok(Flow::Next)
    }

    /// Runs one side on a copy of the variables. That it fails proves nothing, since it may not be the one that is taken.
    fn side<'t>(&mut self, outer: &Frame<'t>, (nodes, dot): Side<'t, '_>) -> Result<Frame<'t>, Failure> {
        let mut frame = Frame { body: outer.body, variables: outer.variables.clone(), output: Text::default() };
        self.doubts += 1;
        let outcome = self.nodes(&mut frame, nodes, dot);
        self.doubts -= 1;
        match outcome {
            Err(failure) if failure.kind == FailureKind::Limit => Err(failure),
            _ => Ok(frame),
        }
    }
}

fn is_same(one: &Value, other: &Value) -> bool {
    match (&one.data, &other.data) {
        (Data::Map(one), Data::Map(other)) => one.is_same(other),
        (Data::List(one), Data::List(other)) => Rc::ptr_eq(one, other),
        _ => one.equals(other),
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn holds_object(text: &str) -> bool {
    ["kind:", "metadata:"].iter().all(|key| text.lines().any(|line| line.starts_with(key)))
}

/// What a line of YAML adds to the collection that it is in.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Item,
    Entry,
    Scalar,
}

impl Role {
    fn of(line: &str) -> Self {
        match line.trim() {
            line if line == "-" || line.starts_with("- ") => Self::Item,
            line if line.ends_with(':') || line.contains(": ") => Self::Entry,
            _ => Self::Scalar,
        }
    }
}

impl Text {
    fn push_hole(&mut self, role: Role) {
        match role {
            Role::Item => self.push_str("- "),
            Role::Entry => {
                self.push_char(HOLE);
                self.push_str(": ");
            }
            Role::Scalar => {}
        }
        self.push_char(HOLE);
    }

    fn push_either(&mut self, one: &Self, other: &Self) {
        if one.as_str().trim() == other.as_str().trim() {
            self.push_slice(one, 0..one.as_str().len());
        } else if holds_object(one.as_str()) || holds_object(other.as_str()) {
            self.push_possible_objects(one);
            if holds_object(one.as_str()) && holds_object(other.as_str()) {
                self.push_str("\n---\n");
            }
            self.push_possible_objects(other);
        } else if [one, other].iter().any(|side| side.as_str().lines().any(|line| line.starts_with("---"))) {
            self.push_unknown_documents([one.as_str(), other.as_str()]);
        } else {
            self.push_unknown_lines([one.as_str(), other.as_str()]);
        }
    }

    fn push_possible_objects(&mut self, text: &Self) {
        let mut start = 0;
        let mut is_marked = false;
        for line in text.as_str().split_inclusive('\n') {
            if line.starts_with("kind:") && !is_marked {
                self.push_str(POSSIBLY);
                self.push_str(": ");
                self.push_char(HOLE);
                self.push_str("\n");
            }
            is_marked = line.starts_with(POSSIBLY);
            self.push_slice(text, start..start + line.len());
            start += line.len();
        }
    }

    /// The documents on either side of the condition stay apart.
    fn push_unknown_documents(&mut self, sides: [&str; 2]) {
        self.push_str("\n---\n");
        if sides.iter().flat_map(|side| side.lines()).any(|line| has_content(line) && !line.starts_with("---")) {
            self.push_char(HOLE);
            self.push_str("\n---\n");
        }
    }

    /// Appends a hole for each collection that either side adds to.
    fn push_unknown_lines(&mut self, sides: [&str; 2]) {
        /// No indent is longer, and a search for the start of one huge line would take quadratic time.
        const LONGEST_LOOK: usize = 1024;
        let recent =
            &self.as_str()[self.as_str().floor_char_boundary(self.as_str().len().saturating_sub(LONGEST_LOOK))..];
        let current = recent.rsplit('\n').next().unwrap_or_default();
        let current_indent = indent_of(current);
        let is_line_begun = current_indent < current.len();

        // Lines that are deeper than a hole belong to it.
        let mut below = usize::MAX;
        let mut first_lines = sides.iter().filter_map(|side| side.lines().next());
        if let Some(line) = first_lines.find(|line| has_content(line)) {
            self.pad(indent_of(line));
            self.push_hole(if is_line_begun { Role::Scalar } else { Role::of(line) });
            below = current_indent + if is_line_begun { 1 } else { indent_of(line) };
        }
        for line in sides.iter().flat_map(|side| side.lines().skip(1)).filter(|line| has_content(line)) {
            if indent_of(line) < below {
                below = indent_of(line);
                self.push_str("\n");
                self.pad(below);
                self.push_hole(Role::of(line));
            }
        }
        let side = sides.into_iter().find(|side| !side.trim().is_empty()).unwrap_or_default();
        self.push_str(&side[side.trim_end().len()..]);
    }

    /// Makes a hole that has a line to itself an entry or an item, as its neighbours are, so that the text parses.
    pub(super) fn with_holes_as_yaml(&self) -> Self {
        let mut fitted = Self::default();
        let lines: Vec<_> = self.as_str().split_inclusive('\n').collect();
        // The collections that are open, by their indents.
        let mut open: Vec<(usize, Role)> = Vec::new();
        let mut awaits_value = false;
        let mut start = 0;
        let mut copied = 0;
        for (index, line) in lines.iter().enumerate() {
            let bytes = start..start + line.len();
            start = bytes.end;
            if !has_content(line) {
                continue;
            }
            let indent = indent_of(line);
            open.truncate(open.partition_point(|(own, _)| *own <= indent));
            let mut role = Role::of(line);
            if line.trim().chars().all(|character| character == HOLE) {
                let above = open.pop_if(|(own, _)| *own == indent).map(|(_, role)| role);
                let next = lines[index + 1..].iter().find(|line| has_content(line));
                let next = next.filter(|line| indent_of(line) == indent).map(|line| Role::of(line));
                role = match (above, next) {
                    (Some(Role::Entry), _) if awaits_value => Role::Item,
                    _ => above.or(next).unwrap_or(Role::Scalar),
                };
                fitted.push_slice(self, copied..bytes.start + indent);
                fitted.push_hole(role);
                fitted.push_str("\n");
                copied = bytes.end;
            }
            open.pop_if(|(own, _)| *own == indent);
            open.push((indent, role));
            if let Some(inner) = line.trim_start().strip_prefix("- ") {
                open.push((indent + 2, Role::of(inner)));
            }
            if line.starts_with("---") {
                open.clear();
            }
            awaits_value = line.trim_end().ends_with(':');
        }
        fitted.push_slice(self, copied..start);
        fitted
    }
}
