//! What the name of an EC2 instance type says about the machine.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86,
    Arm,
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Arm { "Arm" } else { "x86-64" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accelerator {
    Nvidia,
    /// Inferentia and Trainium.
    Neuron,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InstanceType<'a> {
    pub(crate) name: &'a str,
    /// The letters before the generation: `m` of `m7gd.large`.
    series: &'a str,
    /// What follows the generation: `gd`.
    options: &'a str,
}

impl<'a> InstanceType<'a> {
    /// `None` for a name of another shape, and for Macs, whose names do not follow the scheme.
    pub(crate) fn new(name: &'a str) -> Option<Self> {
        let (family, _) = name.split_once('.')?;
        let (series, rest) = family.split_at(family.find(|c: char| c.is_ascii_digit())?);
        let fits = !matches!(series, "" | "mac") && series.bytes().all(|byte| byte.is_ascii_lowercase());
        fits.then(|| Self { name, series, options: rest.trim_start_matches(|c: char| c.is_ascii_digit()) })
    }

    pub(crate) fn architecture(self) -> Architecture {
        if self.name.starts_with("a1.") || self.options.starts_with('g') {
            Architecture::Arm
        } else {
            Architecture::X86
        }
    }

    pub(crate) fn is_burstable(self) -> bool {
        self.series == "t"
    }

    /// The families that run on Xen are a closed list.
    pub(crate) fn is_nitro(self) -> bool {
        const XEN: &str = "c1 c3 c4 d2 f1 g2 g3 g3s h1 i2 i3 m1 m2 m3 m4 p2 p3 r3 r4 t1 t2 x1 x1e";
        self.name.ends_with(".metal") || !XEN.split(' ').any(|family| self.name.split('.').next() == Some(family))
    }

    pub(crate) fn accelerator(self) -> Option<Accelerator> {
        match self.series {
            // g4ad has AMD's.
            "g" | "gr" | "p" if !self.options.starts_with('a') => Some(Accelerator::Nvidia),
            "inf" | "trn" => Some(Accelerator::Neuron),
            _ => None,
        }
    }
}
