//! Tinkerbell's hardware CSV. Each row becomes a map, with `nameservers` as a list and `labels` as a map.

use std::ops::Range;
use std::sync::Arc;

use crate::finding::{Findings, Severity};
use crate::project::{Entry, Project};
use crate::syntax::{Encoding, File, Place, Value};

const RULE: &str = "hardware-row-invalid";
const REQUIRED: [&str; 8] = ["hostname", "ip_address", "netmask", "gateway", "nameservers", "mac", "disk", "labels"];
const OPTIONAL: [&str; 4] = ["bmc_ip", "bmc_username", "bmc_password", "vlan_id"];

pub(super) struct Inventory {
    pub(super) head: Place,
    pub(super) rows: Vec<Value>,
    /// Every row could be read.
    pub(super) is_whole: bool,
}

/// `None` for a CSV file of some other kind.
pub(super) fn read(project: &Project, entry: &Entry, findings: &mut Findings) -> Option<Inventory> {
    let file = File::unparsed(project.source(entry).ok()?);
    let is_header = |line: &str| {
        let line = plain_name(line);
        let known = REQUIRED.iter().chain(&OPTIONAL).filter(|column| line.contains(*column)).count();
        known >= if line.contains("ip_address") { 5 } else { 7 }
    };
    let line = (1..=10).map(|number| file.source.line(number)).find(|line| is_header(&file.text()[line.clone()]))?;
    project.count_parsed(entry, 0);
    // With carriage returns alone, all rows are on the header's line.
    let header = line.start..file.text()[line.clone()].find('\r').map_or(line.end, |length| line.start + length);
    let (head, findings) = (file.place(header.clone()), findings.under(RULE));
    let mut records = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(file.text().as_bytes())
        .into_records()
        .flatten();
    let columns: Vec<String> = records.next()?.iter().map(str::to_owned).collect();
    if let Some((cause, help)) = refusal(&file, &line, &columns) {
        file.source.conceal(header.end..file.text().len());
        findings.error(head.clone(), format!("the CLI cannot read the hardware file: {cause}")).help(help);
        return Some(Inventory { head, rows: Vec::new(), is_whole: false });
    }
    if file.source.encoding == Encoding::Utf8WithBom && REQUIRED.contains(&columns[0].as_str()) {
        let message = format!(
            "the file starts with a byte order mark: the CLI misses the column `{}` unless it is removed first",
            columns[0]
        );
        findings.warning(head.clone(), message).help("save it as plain CSV, not as \"CSV UTF-8\"");
    }
    for column in columns.iter().filter(|column| !is_column(column.trim()) && is_column(&plain_name(column))) {
        let message = format!("the CLI ignores the column `{column}`: the machines go without it unless it is renamed");
        let place = head.narrow(column).unwrap_or_else(|| head.clone());
        findings.warning(place, message).help(format!("write `{}`", plain_name(column)));
    }
    let mut inventory = Inventory { head, rows: Vec::new(), is_whole: true };
    for record in records {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let start = file.text().len() - file.text()[start..].trim_start_matches(['\r', '\n']).len();
        let whole = file.source.line(file.source.position(start).line);
        let fault = match record.len() {
            _ if record.iter().all(|cell| cell.trim().is_empty()) => {
                Some(("this row is empty, and is read as a machine".to_owned(), "delete the row, with its commas"))
            }
            cells if record[0].starts_with('#') && (cells != columns.len() || is_column(&columns[0])) => {
                Some(("this line is read as a machine".to_owned(), "remove it: CSV has no comments"))
            }
            cells if cells != columns.len() => Some((
                format!("this row has {cells} cells, and the header {}", columns.len()),
                "quote a cell that holds a comma, and keep empty cells",
            )),
            _ if has_stray_quote(&file.text()[start..], &record) => Some((
                "a cell of this row has a stray `\"`".to_owned(),
                "put the whole cell in quotes, and double each quote inside it",
            )),
            _ => None,
        };
        match fault {
            Some((fault, help)) => {
                file.source.conceal(whole.clone());
                inventory.is_whole &= record.iter().all(|cell| cell.trim().is_empty());
                findings
                    .report(Severity::Error, file.place(whole), format!("{fault}: the CLI refuses the file"))
                    .help(help);
            }
            None => inventory.rows.push(row(&file, start, &columns, &record, findings)),
        }
    }
    Some(inventory)
}

fn is_column(name: &str) -> bool {
    REQUIRED.contains(&name) || OPTIONAL.contains(&name)
}

fn plain_name(column: &str) -> String {
    column.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Go's reader takes a quote only around a whole cell, or doubled inside such a cell. `text` begins with the record.
fn has_stray_quote(mut text: &str, record: &csv::StringRecord) -> bool {
    record.iter().any(|cell| {
        let rest = match text.starts_with('"') {
            true => text.strip_prefix(&format!("\"{}\"", cell.replace('"', "\"\""))),
            false => text.strip_prefix(cell).filter(|_| !cell.contains('"')),
        };
        text = rest.and_then(|rest| rest.get(1..)).unwrap_or_default();
        rest.is_none()
    })
}

/// Why the header is not found where the CLI looks for it.
fn refusal(file: &File, header: &Range<usize>, columns: &[String]) -> Option<(String, &'static str)> {
    let (above, line) = (&file.text()[..header.start], &file.text()[header.clone()]);
    let missing: Vec<_> = REQUIRED.into_iter().filter(|name| !columns.iter().any(|column| column == name)).collect();
    let is_misspelt = |name: &&str| columns.iter().any(|column| plain_name(column) == *name);
    Some(match missing.first() {
        _ if file.source.encoding == Encoding::Utf16 => ("it is saved as UTF-16".to_owned(), "save it as plain CSV"),
        _ if line.trim_end().contains('\r') => {
            ("its rows end in carriage returns alone".to_owned(), "save it as plain CSV, not for the Macintosh")
        }
        None => return None,
        _ if !above.trim().is_empty() => {
            ("there is a row above the header".to_owned(), "make the header the first row")
        }
        _ if line.contains([';', '\t', '|']) => {
            ("its cells are separated by semicolons, tabs or bars".to_owned(), "save it with commas between the cells")
        }
        _ if missing.iter().all(is_misspelt) => (
            format!("its header has capitals or blanks in `{}`", missing.join("`, `")),
            "write each column's name in lower case, with nothing around it",
        ),
        _ => (
            format!("it has no column `{}`", missing.join("`, `")),
            "add it; even `labels` must be there, though it may be empty",
        ),
    })
}

fn row(
    file: &Arc<File>,
    mut at: usize,
    columns: &[String],
    record: &csv::StringRecord,
    findings: &mut Findings,
) -> Value {
    let start = at;
    let mut entries = Vec::new();
    for (column, cell) in columns.iter().zip(record) {
        let is_quoted = file.text().as_bytes().get(at) == Some(&b'"');
        let range = at..at + cell.len() + if is_quoted { 2 + cell.matches('"').count() } else { 0 };
        at = range.end + 1;
        let place = file.place(range.clone());
        let part = |text: &str| {
            Value::text(text, place.narrow(text).filter(|_| !text.is_empty()).unwrap_or_else(|| place.clone()))
        };
        let value = match column.trim() {
            name if !is_column(name) || name == "bmc_password" => {
                file.source.conceal(range);
                Value::text(if cell.is_empty() { "" } else { "*" }, place.clone())
            }
            "nameservers" if !cell.is_empty() => Value::list(cell.split('|').map(part).collect(), place.clone()),
            "labels" => {
                let pairs = cell
                    .split('|')
                    .filter(|_| !cell.is_empty())
                    .map(|pair| pair.split_once('=').filter(|(_, value)| !value.contains('=')));
                let pairs: Option<std::collections::BTreeMap<_, _>> =
                    pairs.map(|pair| pair.map(|(key, value)| (key.trim(), value.trim()))).collect();
                if pairs.is_none() && !part(cell).node().is_unknown() {
                    findings
                        .error(place.clone(), "a label has not exactly one `=`: the CLI refuses the file")
                        .help("write `key=value|key=value`");
                }
                let is_open = pairs.is_none();
                Value::map(
                    pairs.into_iter().flatten().map(|(key, value)| (part(key), part(value))).collect(),
                    is_open,
                    place.clone(),
                )
            }
            _ => Value::text(cell, place.clone()),
        };
        entries.push((Value::text(column.trim(), place), value));
    }
    Value::map(entries, false, file.place(start..at - 1))
}
