//! `ekslint render`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::engine::{self, Rendered};
use crate::finding::Severity;
use crate::report::{Format, Report};
use crate::syntax::Screened;
use crate::{Error, Options};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A kustomization, a chart, a folder of manifests, a helmfile, or a root of Flux, Argo CD or Terraform
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The cluster to render for, where the root serves several
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let mut options = Options::new(&args.folders);
    options.cluster.clone_from(&args.cluster);
    let Rendered { objects, findings, .. } = engine::render(&options)?;
    let objects: Vec<_> = objects.iter().map(|object| Screened::of(object.node()).to_json()).collect();
    let text = crate::syntax::to_yaml(&objects).map_err(Error::new)?;
    super::print(|out| out.write_all(String::from_utf8_lossy(&text).replace(crate::syntax::HOLE, "…").as_bytes()))?;
    let mut report = Report::new(options.working_dir()?);
    report.add(findings.drafts.into_iter().filter_map(|draft| draft.finish()).collect(), findings.unchecked, (0, 0));
    let report = report.sorted();
    drop(report.write(Format::Concise, false, &mut std::io::stderr()));
    let has_errors = report.count(Severity::Error) > 0;
    if objects.is_empty() && !has_errors {
        let why = if report.unchecked.is_empty() {
            "found no manifest, kustomization, chart or root that gives an object"
        } else {
            "all that it applies is unchecked, for the reasons above"
        };
        return Err(Error::new(format!("nothing to render: {why}")));
    }
    Ok(ExitCode::from(u8::from(has_errors)))
}
