//! A CI runner reads its job's log for commands, so a user's text must never make one.
//!
//! GitHub takes a line that begins with `::`, and `##[` anywhere in a line (actions/runner, `ActionCommand.cs`). Azure
//! Pipelines takes `##vso[`.

const MARKS: [&str; 2] = ["##[", "##vso["];

/// The syntax of a report, which decides how a character can be written another way.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Text,
    Json,
    /// XML or Markdown.
    Markup,
    /// Its lines are commands of ekslint's own.
    Commands,
}

pub(crate) fn is_runner_command(line: &str) -> bool {
    line.trim_start().starts_with("::") || MARKS.iter().any(|mark| line.contains(mark))
}

/// `text` with no line that a runner would act on. JSON and markup still parse to the same.
pub(crate) fn defused(text: &str, syntax: Syntax) -> String {
    // Only the name of a file can begin a line of text.
    let (bracket, colons) = match syntax {
        Syntax::Text => ("\\[", "./::"),
        Syntax::Commands => ("\\[", "::"),
        Syntax::Json => ("\\u005b", "::"),
        Syntax::Markup => ("&#91;", "&#58;:"),
    };
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if !is_runner_command(line) {
            safe.push_str(line);
            continue;
        }
        let line = if line.trim_start().starts_with("::") { line.replacen("::", colons, 1) } else { line.to_owned() };
        safe += &MARKS.iter().fold(line, |line, mark| line.replace(mark, &mark.replace('[', bracket)));
    }
    safe
}
