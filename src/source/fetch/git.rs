//! One revision of a Git repository, by way of `git`, which brings the user's own keys, helpers and proxies.

use std::collections::HashSet;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use super::charts::no_version_fits;
use super::{Failure, Package};
use crate::source::archive::{Files, Unpacked};
use crate::source::{Address, Range, Wanted};
use crate::syntax::MAX_FILE_BYTES;

/// Git's other transports, such as `ext`, run a program that the address names.
const PROTOCOLS: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const ATTEMPTS: u32 = 3;
/// git itself waits for ever on a server that speaks no HTTP.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// Most of a project's bytes are in such files, and no deploy is judged by them. They are kept empty, but for those
/// in the folder of one of the [`READERS`].
const NEVER_READ: [&str; 22] = [
    "c", "css", "eot", "gif", "go", "h", "ico", "jar", "java", "jpeg", "jpg", "mp4", "pdf", "png", "rs", "snap", "svg",
    "ts", "tsx", "ttf", "woff", "woff2",
];

/// A chart or a kustomization may read a file of any kind.
const READERS: [&str; 4] = ["Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(super) fn download(address: &Address, wanted: &Wanted, held: Option<&str>) -> Result<Option<Package>, Failure> {
    if !PROTOCOLS.contains(&address.scheme()) {
        return Err(Failure(format!("ekslint cannot fetch a Git repository from `{}://`", address.scheme())));
    }
    let clone = Scratch::new(address)?;
    let name = match wanted {
        Wanted::Newest => "HEAD".to_owned(),
        Wanted::Named(name) => checked(name)?.to_owned(),
        Wanted::Version(range) => clone.name_in_range(range)?,
    };
    let commit = clone.fetch(&name)?;
    if held == Some(&commit) {
        return Ok(None);
    }
    Ok(Some(Package::of_files(&clone.files(&commit)?, PathBuf::new())?.at_version(&commit)))
}

/// A name from the tree must not read as an option, a refspec or an expression.
fn checked(name: &str) -> Result<&str, Failure> {
    let is_plain =
        !name.starts_with(['-', '+']) && !name.contains(|letter: char| letter <= ' ' || ":*?[\\^~{".contains(letter));
    if is_plain { Ok(name) } else { Err(Failure::new("that is no name of a branch, a tag or a commit")) }
}

/// A bare repository that is deleted after use. Nothing is checked out, so no hook or filter runs.
struct Scratch<'a> {
    folder: tempfile::TempDir,
    address: &'a Address,
}

impl<'a> Scratch<'a> {
    fn new(address: &'a Address) -> Result<Self, Failure> {
        let scratch = Self { folder: tempfile::tempdir()?, address };
        scratch.run(&["init", "--quiet", "--bare", "--template="])?;
        // These outrank the repository's own attributes, which could leave files out of an archive, or filter them.
        let info = scratch.folder.path().join("info");
        std::fs::create_dir_all(&info)?;
        std::fs::write(info.join("attributes"), "* -export-ignore -export-subst -filter -ident -text\n")?;
        Ok(scratch)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        // In a hook these name the user's repository.
        for name in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        command.env("GIT_DIR", self.folder.path()).current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("GIT_ALLOW_PROTOCOL", PROTOCOLS.join(":")).env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        for setting in ["core.hooksPath=none", "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"]
        {
            command.args(["-c", setting]);
        }
        // What arrives is then written at once, which shows that the server still answers.
        command.args(["-c", "fetch.unpackLimit=1"]).args(args);
        command
    }

    /// What a command prints. It is run again if a server answers 429 or 5xx.
    fn run(&self, args: &[&str]) -> Result<String, Failure> {
        let mut attempt = 1;
        loop {
            let output = self.output(args)?;
            if output.status.success() {
                return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
            }
            let said = String::from_utf8_lossy(&output.stderr);
            let is_passing = ["returned error: 429", "returned error: 5"].iter().any(|words| said.contains(words));
            if attempt == ATTEMPTS || !is_passing {
                let mut lines = said.lines().filter(|line| !line.is_empty() && !line.starts_with("hint:"));
                let first = lines.next().unwrap_or("it fails").trim_start_matches("fatal: ");
                return Err(Failure(format!("git: {:.300}", self.address.without_secrets(first))));
            }
            std::thread::sleep(Duration::from_millis(500) * attempt);
            attempt += 1;
        }
    }

    /// Runs a command, and ends it if nothing arrives for too long.
    fn output(&self, args: &[&str]) -> Result<Output, Failure> {
        // A pipe would stay open for as long as a program lives that git has started.
        let [stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
        let mut command = self.command(args);
        let mut process =
            command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn().map_err(cannot_start)?;
        let (mut size, mut grown_at) = (0, Instant::now());
        let status = loop {
            if let Some(status) = process.try_wait()? {
                break status;
            }
            let received = self.received();
            if received != size {
                (size, grown_at) = (received, Instant::now());
            } else if grown_at.elapsed() > LONGEST_SILENCE {
                process.kill()?;
                process.wait()?;
                return Err(Failure(format!(
                    "git: the server has sent nothing for {} seconds",
                    LONGEST_SILENCE.as_secs()
                )));
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        let contents = |mut file: std::fs::File| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
        };
        Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? })
    }

    /// How many bytes it holds.
    #[allow(clippy::disallowed_methods, reason = "it is no part of a project")]
    fn received(&self) -> u64 {
        let entries = walkdir::WalkDir::new(self.folder.path()).into_iter().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// The highest tag that fits, or else a branch with a name such as `1.x`, as in Argo CD.
    fn name_in_range(&self, range: &str) -> Result<String, Failure> {
        let listing = self.run(&["ls-remote", "--heads", "--tags", "--refs", "--", &self.address.with_secrets()])?;
        let tags = || listing.lines().filter_map(|line| Some(line.split_once("\trefs/tags/")?.1));
        let is_branch = |line: &str| line.split_once("\trefs/heads/").is_some_and(|(_, name)| name == range);
        match Range::pick(range, tags(), |tag| tag) {
            Some(tag) => Ok(format!("refs/tags/{}", checked(tag)?)),
            None if listing.lines().any(is_branch) => Ok(format!("refs/heads/{}", checked(range)?)),
            None => Err(no_version_fits(tags())),
        }
    }

    /// Gives the commit that `name` stands for.
    fn fetch(&self, name: &str) -> Result<String, Failure> {
        let url = self.address.with_secrets();
        let commit = |name: &str| {
            let printed = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
            printed
                .map(|commit| commit.trim().to_owned())
                .map_err(|_| Failure::new("the repository has no such commit"))
        };
        let Err(failure) = self.run(&["fetch", "--quiet", "--no-tags", "--depth=1", "--", &url, name]) else {
            return commit("FETCH_HEAD");
        };
        // No server looks up a commit by the start of its name, and a plain file server gives no shallow clone.
        if name.len() >= 4 && name.chars().all(|digit| digit.is_ascii_hexdigit()) {
            self.run(&["fetch", "--quiet", "--tags", "--", &url, "+refs/heads/*:refs/heads/*"])?;
            commit(name)
        } else if failure.0.contains("shallow") {
            self.run(&["fetch", "--quiet", "--no-tags", "--", &url, name])?;
            commit("FETCH_HEAD")
        } else {
            Err(failure)
        }
    }

    fn files(&self, commit: &str) -> Result<Files, Failure> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--name-only", commit])?;
        let readers = listing.split('\0').map(Path::new).filter(|path| READERS.iter().any(|name| path.ends_with(name)));
        let kept_whole = readers.filter_map(Path::parent).collect();
        let mut command = self.command(&["archive", "--format=tar", commit]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(cannot_start)?;
        let files = unpack(process.stdout.take().expect("it is piped"), &kept_whole);
        // If `unpack` has given up, the pipe is closed, and that ends git.
        let status = process.wait()?;
        files.and_then(
            |files| if status.success() { Ok(files) } else { Err(Failure::new("git cannot read that commit")) },
        )
    }
}

fn unpack(stream: impl Read, kept_whole: &HashSet<&Path>) -> Result<Files, Failure> {
    let mut unpacked = Unpacked::default();
    let mut archive = tar::Archive::new(stream);
    for entry in archive.entries()? {
        let entry = entry?;
        let path = entry.path()?.into_owned();
        let is_emptied = is_never_read(&path) && !path.ancestors().any(|folder| kept_whole.contains(folder));
        match entry.header().entry_type() {
            tar::EntryType::Regular if is_emptied => unpacked.add_file(&path, io::empty())?,
            // One byte over the limit is enough for it to be refused as too large if anything reads it.
            tar::EntryType::Regular => unpacked.add_file(&path, entry.take(MAX_FILE_BYTES + 1))?,
            tar::EntryType::Symlink => unpacked.add_link(&path, &entry.link_name()?.unwrap_or_default())?,
            _ => {}
        }
    }
    // git still has padding to write.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(unpacked.finish()?)
}

fn is_never_read(path: &Path) -> bool {
    path.extension().is_some_and(|extension| NEVER_READ.iter().any(|never| extension == *never))
}

fn cannot_start(cause: io::Error) -> Failure {
    Failure(format!("git cannot be started: {cause}"))
}
