//! Suggestions for a name that is not known.

/// The known name that is fewest edits from `name`, whatever their letter case, and that number of edits.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let name: String = name.chars().take(128).flat_map(char::to_lowercase).collect();
    let distances = known.into_iter().map(|other| (other, strsim::osa_distance(&name, &other.to_lowercase())));
    distances.min_by_key(|&(_, distance)| distance)
}

/// Whether a text is a word in capitals, such as `ROLE_ARN`, which a script commonly replaces.
pub(crate) fn is_stand_in(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_uppercase()) && !text.contains(|c: char| c.is_ascii_lowercase())
}
