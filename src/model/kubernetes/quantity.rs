//! Kubernetes' quantities: `500m`, `2Gi`, `1e3`.

use std::str::FromStr;

/// In units: cores, or bytes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Quantity(pub(crate) f64);

impl Quantity {
    /// By more than a float's error: `0.3` is `300m`.
    pub(crate) fn exceeds(self, other: Self) -> bool {
        self.0 - other.0 > self.0.abs() * 1e-14
    }
}

impl FromStr for Quantity {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
        let number = match &unsigned[..unsigned.len() - suffix.len()] {
            // Kubernetes reads a suffix alone as zero.
            "" | "." if !text.is_empty() => 0.0,
            digits => digits.parse::<f64>().map_err(drop)?,
        };
        let power = |suffixes: &[&str]| (0..).zip(suffixes).find(|(_, known)| **known == suffix).map(|(at, _)| at);
        let scale = if let Some(power) = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
            1000_f64.powi(power - 3)
        } else if let Some(power) = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
            1024_f64.powi(power + 1)
        } else {
            10_f64.powi(suffix.strip_prefix(['e', 'E']).ok_or(())?.parse().map_err(drop)?)
        };
        Ok(Self(if text.starts_with('-') { -number } else { number } * scale))
    }
}
