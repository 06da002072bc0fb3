//! `ekslint render`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::finding::{Findings, Severity};
use crate::project::Disk;
use crate::report::{Format, Report};
use crate::syntax::Screened;
use crate::{Error, Options, engine, frontend};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A kustomization, a chart, or a folder of manifests
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, Error> {
    let options = Options::new(&args.folders);
    let (mut findings, mut objects) = (Findings::default(), Vec::new());
    for project in engine::open(&options, |disk| Arc::new(Disk { lists_only_named: true, ..disk }))? {
        let survey = frontend::survey(&project);
        for path in &project.extent.named {
            let applied =
                frontend::Root::alone(&project, path).build(survey.context(&Default::default()), &mut findings);
            objects.extend(applied.objects.iter().map(|object| Screened::of(object.node()).to_json()));
        }
    }
    let text = crate::syntax::to_yaml(&objects).map_err(Error::new)?;
    super::print(|out| out.write_all(String::from_utf8_lossy(&text).replace(crate::syntax::HOLE, "…").as_bytes()))?;
    let mut report = Report::new(options.working_dir()?);
    report.add(findings.drafts.into_iter().filter_map(|draft| draft.finish()).collect(), findings.unchecked, (0, 0));
    let report = report.sorted();
    drop(report.write(Format::Concise, false, &mut std::io::stderr()));
    Ok(ExitCode::from(u8::from(report.count(Severity::Error) > 0)))
}
