//! A CronJob's schedule, as the API server parses it. Cron crates differ from it in both directions.

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// The first and last value of each field, and the names of its values.
const FIELDS: [(u32, u32, &[&str]); 5] = [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, MONTHS), (0, 6, DAYS)];

pub(super) fn is_valid(schedule: &str) -> bool {
    let has_zone = schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=");
    let schedule = if has_zone { schedule.split_once(' ').unwrap_or_default().1.trim() } else { schedule };
    if let Some(name) = schedule.strip_prefix('@') {
        return matches!(name, "yearly" | "annually" | "monthly" | "weekly" | "daily" | "midnight" | "hourly")
            || name.strip_prefix("every ").is_some_and(super::format::is_duration);
    }
    let fields = schedule.split_whitespace();
    fields.clone().count() == FIELDS.len()
        && fields
            .zip(FIELDS)
            .all(|(field, bounds)| field.split(',').all(|part| part.is_empty() || is_range(part, bounds)))
}

fn is_range(text: &str, (first, last, names): (u32, u32, &[&str])) -> bool {
    let (range, step) = text.split_once('/').unwrap_or((text, "1"));
    let (start, end) = range.split_once('-').unwrap_or((range, range));
    let value = |text: &str| {
        let named = (first..).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(text));
        named.map(|(value, _)| value).or_else(|| text.parse().ok())
    };
    let is_within = |(start, end)| first <= start && start <= end && end <= last;
    step.parse::<u64>().is_ok_and(|step| step > 0)
        && (matches!(start, "*" | "?") || value(start).zip(value(end)).is_some_and(is_within))
}
