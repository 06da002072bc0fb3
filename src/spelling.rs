//! Suggestions for a name that is not known.

/// The known name that is fewest edits from `name`, whatever their letter case, and that number of edits.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let name: String = name.chars().take(128).flat_map(char::to_lowercase).collect();
    let distances = known.into_iter().map(|other| (other, strsim::osa_distance(&name, &other.to_lowercase())));
    distances.min_by_key(|&(_, distance)| distance)
}

/// The name that a slip of the hand has turned into `name`, among names that people chose for their own things.
///
/// Such names come in families (`prod-eu`, `prod-us`; `team-1`, `team-2`), and another member is never what was meant.
pub(crate) fn meant<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = known.into_iter().filter(|other| *other != name && is_slip(name, other));
    nearest(name, slips).map(|(meant, _)| meant)
}

fn is_slip(written: &str, known: &str) -> bool {
    let words = |name: &str| -> Vec<String> {
        name.split(|c: char| !c.is_alphanumeric()).take(32).map(str::to_lowercase).collect()
    };
    let written = words(written);
    let known = words(known);
    if written.concat() == known.concat() {
        return true;
    }
    let mut differing = written.iter().zip(&known).filter(|(written, known)| written != known);
    match (differing.next(), differing.next()) {
        (Some((one, other)), None) => written.len() == known.len() && is_misspelt_word(one, other),
        _ => false,
    }
}

fn is_misspelt_word(written: &str, known: &str) -> bool {
    let digits = |word: &str| word.matches(char::is_numeric).collect::<String>();
    // `proda` and `prodb` are two of a series.
    let is_series = written.len() == known.len() && written.chars().rev().skip(1).eq(known.chars().rev().skip(1));
    let allowed = match written.len().max(known.len()) {
        0..4 | 128.. => return false,
        4..8 => 1,
        8..128 => 2,
    };
    digits(written) == digits(known) && !is_series && strsim::osa_distance(written, known) <= allowed
}

/// Whether a text is a word in capitals, such as `ROLE_ARN`, which a script commonly replaces.
pub(crate) fn is_stand_in(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_uppercase()) && !text.contains(|c: char| c.is_ascii_lowercase())
}
