//! The commands that log in, that take long, or that run another script.

use super::run::Run;
use crate::model::{CredentialSource, Session};
use crate::syntax::{Fact, HOLE, Place, Stitched};

pub(super) const TOKEN: &str = "AWS_SESSION_TOKEN";
/// A command that is given one of these has credentials of its own.
pub(super) const KEYS: [&str; 2] = ["AWS_ACCESS_KEY_ID", TOKEN];

/// eksctl's long operations: the default timeout in minutes, and the flag without which each does nothing.
/// From `pkg/ctl` of eksctl-io/eksctl at 99984adb6.
const LONG: [(&str, i64, &str); 12] = [
    ("utils enable-secrets-encryption", 80, "--approve"),
    ("upgrade cluster", 65, "--approve"),
    ("upgrade nodegroup", 45, ""),
    ("update auto-mode-config", 40, ""),
    ("update cluster", 35, "--approve"),
    ("associate identityprovider", 35, "--wait"),
    ("disassociate identityprovider", 35, "--wait"),
    ("create cluster", 25, ""),
    ("create nodegroup", 25, ""),
    ("delete nodegroup", 25, ""),
    ("drain nodegroup", 25, ""),
    ("delete cluster", 25, ""),
];

#[derive(Clone)]
pub(super) struct Word {
    /// Unknown parts are masked.
    pub(super) text: String,
    pub(super) place: Place,
}

/// The value of `--name value` or `--name=value`.
pub(super) fn option<'w>(words: &'w [Word], names: &[&str]) -> Option<Fact<&'w str>> {
    words.iter().enumerate().rev().find_map(|(at, word)| match word.text.split_once('=') {
        Some((name, value)) => names.contains(&name).then(|| Fact::new(value, word.place.clone())),
        None => words
            .get(at + 1)
            .filter(|_| names.contains(&word.text.as_str()))
            .map(|next| Fact::new(next.text.as_str(), next.place.clone())),
    })
}

pub(super) fn has_flag(words: &[Word], name: &str) -> bool {
    words.iter().any(|word| matches!(word.text.strip_prefix(name), Some("" | "=true")))
}

/// What follows a command's options, of which those in `valued` take the next word.
fn operands<'w>(mut words: &'w [Word], valued: &[&str]) -> &'w [Word] {
    while let Some(option) = words.first().filter(|word| word.text.starts_with('-')) {
        words = words.get(1 + usize::from(valued.contains(&option.text.as_str()))..).unwrap_or_default();
    }
    words
}

/// `1h30m`, `1.5h`, or as GitLab also writes it, `1 hour 30 minutes`.
pub(super) fn seconds(duration: &str) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let numbers = duration.split(|c| !is_numeric(c)).filter(|number| !number.is_empty());
    let mut units = duration.split(is_numeric).map(str::trim).filter(|unit| !unit.is_empty());
    let parts = numbers.map(|number| {
        let scale = match units.next()?.trim_end_matches('s') {
            "d" | "day" => 86_400.0,
            "h" | "hr" | "hour" => 3600.0,
            "m" | "min" | "minute" => 60.0,
            "" | "sec" | "second" => 1.0,
            _ => return None,
        };
        Some(number.parse::<f64>().ok()? * scale)
    });
    parts.sum::<Option<f64>>().filter(|_| duration.starts_with(is_numeric)).map(|total| total as i64)
}

impl Run<'_> {
    pub(super) fn set_arguments(&mut self, words: &[Word]) {
        self.state.variables.retain(|name, _| name.parse::<u8>().is_err());
        let known = (1..10).zip(words).take_while(|(_, word)| !word.text.contains(HOLE));
        self.state.variables.extend(known.map(|(at, word)| (format!("{at}"), word.text.clone())));
    }

    /// The session token is put in the environment. If STS was not seen to issue it, its end is not known.
    pub(super) fn export_token(&mut self) {
        let issued = self.state.issued.clone();
        if !issued.as_ref().is_some_and(|issued| self.has_just_begun(&issued.place)) {
            self.log_in(issued);
        }
    }

    pub(super) fn command(&mut self, words: &[Word], place: Place, names_token: bool) {
        let is_wrapper = |word: &&Word| {
            matches!(word.text.as_str(), "sudo" | "-E" | "time" | "exec" | "env" | "nohup" | "command")
                || (word.text.contains('=') && !KEYS.iter().any(|name| word.text.starts_with(name)))
        };
        let Some((name, arguments)) = words[words.iter().take_while(is_wrapper).count()..].split_first() else {
            return;
        };
        let first = arguments.first().map_or("", |word| word.text.as_str());
        match name.text.rsplit('/').next().unwrap_or_default() {
            "eksctl" => self.eksctl(arguments, place),
            "helm" | "helm3" => self.helm(arguments),
            "make" => super::make::run(self, arguments),
            "xargs" => {
                let command = operands(arguments, &["-I", "-n", "-L", "-P", "-d", "-a"]);
                if command.first().is_some_and(|name| name.text.ends_with("eksctl")) {
                    self.eksctl(&command[1..], place);
                }
            }
            "timeout" => {
                let arguments = operands(arguments, &["-k", "-s", "--kill-after", "--signal"]);
                let limit = arguments.first().and_then(|word| seconds(&word.text).or_else(|| word.text.parse().ok()));
                let Some(limit) = limit else { return };
                let outer = self.state.step_limit;
                let inner = outer.map_or(limit, |outer| outer.min(limit));
                self.state.step_limit = Some(inner);
                if arguments.get(1).is_some_and(|next| next.text != "timeout") {
                    self.command(&arguments[1..], place, names_token);
                }
                let spent = inner - self.state.step_limit.unwrap_or(inner);
                self.state.step_limit = outer.map(|outer| outer - spent);
            }
            "aws" => self.sts(arguments, place),
            "exit" => self.state.has_ended = true,
            "set" => self.state.exports_all |= first == "-a" || arguments.iter().any(|word| word.text == "allexport"),
            "cd" if first.contains(HOLE) => self.state.folder = None,
            "cd" => self.state.folder = Some(self.state.folder.take().unwrap_or_default().join(first)),
            "eval" if names_token => self.export_token(),
            "read" if names_token && self.state.exports_token => self.export_token(),
            "source" | "." => self.call(arguments, true, names_token),
            "bash" | "sh" => {
                let is_inline = |word: &Word| {
                    word.text.starts_with('-') && word.text.ends_with('c') && !word.text.starts_with("--")
                };
                match operands(arguments, &["-o", "-euo"]) {
                    rest @ [script, ..] if arguments[..arguments.len() - rest.len()].iter().any(is_inline) => {
                        let mut text = Stitched::default();
                        text.push_computed(&script.text.replace(HOLE, "${__}"), script.place.clone());
                        self.apart(|run| run.script(&text.unparsed()));
                    }
                    rest => self.call(rest, false, false),
                }
            }
            _ if name.text.contains('/') => self.call(&words[words.len() - arguments.len() - 1..], false, false),
            _ => {}
        }
    }

    fn call(&mut self, words: &[Word], is_sourced: bool, names_token: bool) {
        let Some((name, arguments)) = words.split_first() else { return };
        // A path commonly starts with the script's own folder, or with the checkout's.
        let path = name.text.strip_prefix(HOLE).map_or(name.text.as_str(), |rest| rest.trim_start_matches('/'));
        match self.find(path) {
            Some(entry) if is_sourced => self.script_file(&entry),
            Some(entry)
                if super::is_script(&entry)
                    || self.project.source(&entry).is_ok_and(|source| super::is_shell(&source.text)) =>
            {
                self.apart(|run| {
                    run.set_arguments(arguments);
                    run.script_file(&entry);
                });
            }
            None if is_sourced && (names_token || self.state.issued.is_some()) => self.export_token(),
            // It may log in again.
            None if is_sourced => self.log_in(None),
            _ => {}
        }
    }

    fn sts(&mut self, words: &[Word], place: Place) {
        let Some(call) = words.iter().skip_while(|word| word.text != "sts").nth(1) else { return };
        // A loop of unknown length may never log in a second time.
        let uses_own_keys = option(words, &["--profile"]).is_none() && !self.is_repeat;
        let (source, default) = match call.text.as_str() {
            "assume-role" => {
                (CredentialSource::Role { chained_from: self.role_login().filter(|_| uses_own_keys) }, 3600)
            }
            "assume-role-with-web-identity" | "assume-role-with-saml" => {
                (CredentialSource::Role { chained_from: None }, 3600)
            }
            "get-session-token" => (CredentialSource::SessionToken, 43_200),
            _ => return,
        };
        let lifetime = match option(words, &["--duration-seconds", "--duration"]) {
            Some(given) => given.value.parse().ok().map(|seconds| Fact::new(seconds, given.place)),
            None => Some(Fact::by_default(default)),
        };
        self.state.issued = lifetime.map(|lifetime| Session {
            source,
            place,
            lifetime,
            setting: "--duration-seconds",
            operations: Vec::new(),
        });
        // STS judges the lifetime whatever becomes of the keys.
        self.sessions.extend(self.state.issued.clone());
    }

    fn eksctl(&mut self, words: &[Word], place: Place) {
        let names = words
            .iter()
            .map(|word| if matches!(word.text.as_str(), "ng" | "nodegroups") { "nodegroup" } else { &word.text });
        let names: Vec<_> = names.take_while(|name| *name != "anywhere").collect();
        let is_called = |name: &str| names.windows(2).any(|pair| name.split(' ').eq(pair.iter().copied()));
        if is_called("create fargateprofile") {
            return self.create_profile(words, &place);
        }
        let Some(&(name, minutes, needed)) = LONG.iter().find(|(name, ..)| is_called(name)) else { return };
        let file = option(words, &["-f", "--config-file"]);
        let needed =
            if file.is_some() && matches!(name, "delete nodegroup" | "drain nodegroup") { "--approve" } else { needed };
        if ["--dry-run", "--help", "-h"].iter().any(|flag| has_flag(words, flag))
            || !(needed.is_empty() || has_flag(words, needed))
        {
            return;
        }
        if name == "create cluster" {
            self.create_cluster(words, &place);
        }
        let profile = option(words, &["-p", "--profile"]);
        let uses_session = profile.is_none_or(|profile| Some(profile.value) == self.state.profile.as_deref());
        let timeout = option(words, &["--timeout"]).map_or(Some(minutes * 60), |given| seconds(given.value));
        if let Some(seconds) = timeout.filter(|_| uses_session) {
            self.wait(format!("eksctl {name}"), place, seconds);
        }
    }
}
