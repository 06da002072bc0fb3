//! The options that say what is read, and the facts for it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::model::{AddressRange, Facts, Region, Version};
use crate::project::Substitute;
use crate::syntax::{Fact, MAX_FILE_BYTES, Place};
use crate::{Error, Options};

/// What is read, and the facts for it.
#[derive(clap::Args)]
pub(super) struct Input {
    /// Files and folders; `-` reads standard input [default: .]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Use this configuration, and no .ekslint.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read nothing but the named paths
    #[arg(long)]
    isolated: bool,
    /// Judge for this cluster only
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    #[command(flatten)]
    sources: Sources,
    /// Standard input stands in for this file
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// The cluster's AWS region
    #[arg(long, help_heading = FACTS)]
    region: Option<Region>,
    /// The cluster's Kubernetes version
    #[arg(long, value_name = "1.N", help_heading = FACTS)]
    kubernetes_version: Option<Version>,
    /// A DHCP range of the machines' network, such as 10.0.2.1-10.0.2.254; repeatable
    #[arg(long, value_name = "RANGE", help_heading = FACTS)]
    dhcp_range: Vec<AddressRange>,
    /// A namespace that is made outside the tree; repeatable, and together they are all of them
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = FACTS)]
    existing_namespace: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct Sources {
    /// Take what is at addresses that start with PREFIX from PLACE, a folder or another address; repeatable
    #[arg(long, value_name = "PREFIX=PLACE")]
    source: Vec<String>,
}

impl Sources {
    pub(super) fn add_to(&self, options: &mut Options) -> Result<(), Error> {
        let working_dir = Options::default().working_dir()?;
        let sources = self.source.iter().map(|text| Substitute::from_flag(text, &working_dir));
        options.sources = sources.collect::<Result<_, _>>().map_err(Error::new)?;
        Ok(())
    }
}

const FACTS: &str = "Facts for this run";

impl Input {
    pub(super) fn options(self) -> Result<Options, Error> {
        let (dashes, mut paths): (Vec<_>, Vec<_>) = self.paths.into_iter().partition(|path| path == Path::new("-"));
        let reads_stdin = !dashes.is_empty() || self.stdin_filename.is_some();
        if paths.is_empty() && !reads_stdin {
            paths.push(".".into());
        }
        let mut options = Options::new(paths);
        if reads_stdin {
            let mut bytes = Vec::new();
            io::stdin()
                .take(MAX_FILE_BYTES + 1)
                .read_to_end(&mut bytes)
                .map_err(|cause| Error::new(format!("standard input: {cause}")))?;
            options.stdin = Some((bytes, self.stdin_filename));
        }
        self.sources.add_to(&mut options)?;
        let namespaces = Some(self.existing_namespace).filter(|names| !names.is_empty());
        options.facts = Facts {
            region: self.region.map(|region| Fact::new(region, Place::flag("--region"))),
            version: self.kubernetes_version.map(|version| Fact::new(version, Place::flag("--kubernetes-version"))),
            existing_namespaces: namespaces.map(|names| Fact::new(names.into(), Place::flag("--existing-namespace"))),
            dhcp_ranges: self
                .dhcp_range
                .into_iter()
                .map(|range| Fact::new(range, Place::flag("--dhcp-range")))
                .collect(),
            ..Facts::default()
        };
        (options.config, options.isolated, options.cluster) = (self.config, self.isolated, self.cluster);
        Ok(options)
    }
}
