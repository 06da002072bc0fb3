//! The indentation that `<<-` strips, as `flushHeredocTemplateParts` does in HCL's `hclsyntax/parser_template.go`.
//!
//! HCL looks at the lines inside directives too, and does so after each `~` has taken its blanks.

use super::Part;

pub(super) fn strip_indent(parts: &mut [Part]) {
    let mut common = usize::MAX;
    each_line_start(parts, &mut true, &mut |line| {
        common = common.min(line.chars().take_while(|character| character.is_whitespace()).count());
        0
    });
    each_line_start(parts, &mut true, &mut |line| line.chars().take(common).map(char::len_utf8).sum());
}

/// Shows `visit` the literal text that each line begins with, but for blank lines. It answers how many bytes to drop.
fn each_line_start(parts: &mut [Part], is_start: &mut bool, visit: &mut impl FnMut(&str) -> usize) {
    for part in parts {
        match part {
            Part::Literal(text, _) => {
                let mut kept = String::with_capacity(text.len());
                for line in text.split_inclusive('\n') {
                    let is_blank = line.ends_with('\n') && line.trim().is_empty();
                    let dropped = if *is_start && !is_blank { visit(line) } else { 0 };
                    kept.push_str(&line[dropped..]);
                    *is_start = line.ends_with('\n');
                }
                *text = kept;
            }
            Part::Value(_) => pass_braces(is_start, visit),
            Part::If(_, then, otherwise) => {
                pass_braces(is_start, visit);
                for arm in [then, otherwise] {
                    each_line_start(arm, is_start, visit);
                    pass_braces(is_start, visit);
                }
            }
            Part::For(_, body) => {
                pass_braces(is_start, visit);
                each_line_start(body, is_start, visit);
                pass_braces(is_start, visit);
            }
        }
    }
}

/// A line that begins with `${` or `%{` has no indentation.
fn pass_braces(is_start: &mut bool, visit: &mut impl FnMut(&str) -> usize) {
    if std::mem::take(is_start) {
        visit("");
    }
}
