//! Running `helm template` on a temporary copy of a chart, and remembering what it gave.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use crate::syntax::MAX_FILE_BYTES;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(2);
/// An editor makes a new job with every change. Past so many, the older results go.
const MAX_CACHED: usize = 512;

/// All that one run of Helm sees.
#[derive(Clone, Hash)]
pub(crate) struct Job {
    /// By their paths within the temporary folder.
    pub(crate) files: BTreeMap<PathBuf, Vec<u8>>,
    /// What follows `helm template`.
    pub(crate) arguments: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum NotRendered {
    NoHelm,
    Untrusted,
    NotSaved,
    PastLimit,
    /// With Helm's own words, or the system's.
    Failed(String),
}

type Outcome = Result<Arc<str>, NotRendered>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Timing {
    #[default]
    AtOnce,
    /// Jobs wait for [`Renderer::take_waiting`].
    Deferred,
    Never,
}

#[derive(Default)]
pub(crate) struct Renderer {
    timing: Timing,
    hasher: RandomState,
    done: Mutex<HashMap<u64, Arc<OnceLock<Outcome>>>>,
    waiting: Mutex<HashMap<u64, Job>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Renderer {
    pub(crate) fn new(timing: Timing) -> Self {
        Self { timing, ..Self::default() }
    }

    pub(crate) fn render(&self, job: &Job) -> Outcome {
        match self.timing {
            Timing::AtOnce => self.run(job),
            Timing::Never => Err(NotRendered::Untrusted),
            Timing::Deferred => {
                let key = self.hasher.hash_one(job);
                let done = locked(&self.done).get(&key).and_then(|outcome| outcome.get().cloned());
                done.unwrap_or_else(|| {
                    locked(&self.waiting).insert(key, job.clone());
                    Err(NotRendered::NotSaved)
                })
            }
        }
    }

    pub(crate) fn take_waiting(&self) -> Vec<Job> {
        let jobs: Vec<_> = locked(&self.waiting).drain().map(|(_, job)| job).collect();
        if !jobs.is_empty() && locked(&self.done).len() > MAX_CACHED {
            locked(&self.done).clear();
        }
        jobs
    }

    pub(crate) fn run(&self, job: &Job) -> Outcome {
        let slot = Arc::clone(locked(&self.done).entry(self.hasher.hash_one(job)).or_default());
        slot.get_or_init(|| helm(job).unwrap_or_else(|cause| Err(NotRendered::Failed(cause.to_string())))).clone()
    }
}

fn helm(job: &Job) -> io::Result<Outcome> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    for (name, bytes) in &job.files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    let (out, err) = (folder.join("out"), folder.join("err"));
    let mut command = Command::new("helm");
    // With no home and no kubeconfig it finds no plugin, no credentials and no cluster.
    let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT");
    command.env_clear().envs(kept).env("HOME", folder).env("KUBECONFIG", folder.join("none"));
    command.args(["template", "--skip-schema-validation"]).args(&job.arguments).current_dir(folder);
    command.stdin(Stdio::null()).stdout(fs::File::create(&out)?).stderr(fs::File::create(&err)?);
    let mut child = match command.spawn() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Err(NotRendered::NoHelm)),
        started => started?,
    };
    let deadline = Instant::now() + TIME_LIMIT;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            None => return child.kill().and_then(|()| child.wait()).map(|_| Err(NotRendered::PastLimit)),
        }
    };
    let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(match status.success() {
        _ if fs::metadata(&out)?.len() > MAX_FILE_BYTES => Err(NotRendered::PastLimit),
        true => Ok(text(&out)?.into()),
        false => Err(NotRendered::Failed(text(&err)?)),
    })
}
