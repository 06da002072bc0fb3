//! Reading git's objects. One `git cat-file` serves all files.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Unreadable;
use super::git::{Git, cannot_start};
use crate::Error;
use crate::syntax::MAX_FILE_BYTES;

pub(super) struct Objects {
    git: Git,
    /// Started when the first object is asked for.
    batch: Mutex<Option<Batch>>,
}

impl Objects {
    pub(super) fn of(git: Git) -> Self {
        Self { git, batch: Mutex::default() }
    }

    pub(super) fn read(&self, id: &str) -> Result<Vec<u8>, Unreadable> {
        let mut slot = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        let batch = match slot.take() {
            Some(running) => running,
            None => Batch::start(&self.git).map_err(|cause| Unreadable::Io(cause.to_string()))?,
        };
        slot.insert(batch).read(id)
    }
}

struct Batch {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(git: &Git) -> Result<Self, Error> {
        let mut command = git.command();
        command.args(["cat-file", "--batch=%(objectsize)"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().map_err(cannot_start)?;
        let (requests, answers) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, requests, answers: BufReader::new(answers) })
    }

    fn read(&mut self, id: &str) -> Result<Vec<u8>, Unreadable> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut head = String::new();
        self.answers.read_line(&mut head)?;
        let size: u64 = head.trim().parse().map_err(|_| Unreadable::Io("this clone does not hold it".into()))?;
        // A line end follows the contents.
        let mut contents = (&mut self.answers).take(size + 1);
        if size > MAX_FILE_BYTES {
            io::copy(&mut contents, &mut io::sink())?;
            return Err(Unreadable::TooLarge);
        }
        let mut bytes = Vec::new();
        contents.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It may have ended by itself.
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}
