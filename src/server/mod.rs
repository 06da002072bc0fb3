//! The language server. Only this module knows the protocol.

mod actions;
mod definition;
mod diagnostics;
mod rest;
mod transport;
mod workspace;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;
use crate::finding::{Finding, Unchecked};
use rest::Rest;
use workspace::Workspace;

struct Server {
    connection: Connection,
    workspace: Workspace,
    rest: Rest,
    /// Each open file under the name that the editor has for it.
    uris: HashMap<PathBuf, lsp::Uri>,
    findings: Vec<Finding>,
    unchecked: Vec<Unchecked>,
    published: BTreeMap<PathBuf, Vec<lsp::Diagnostic>>,
    /// The findings are older than the text.
    is_stale: bool,
    /// A file was opened or saved since the last check.
    is_saved: bool,
    /// What was last said about a run that failed.
    failures: Vec<String>,
}

/// Serves until the editor says to end. Returns whether it did so by the protocol.
pub(crate) fn serve() -> Result<bool, Error> {
    let broken = |cause: &dyn std::fmt::Display| Error::new(format!("language server: {cause}"));
    let (connection, writer) = transport::stdio();
    let (id, params) = connection.initialize_start().map_err(|cause| broken(&cause))?;
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    let about = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    let answer = json!({"capabilities": capabilities, "serverInfo": about});
    connection.initialize_finish(id, answer).map_err(|cause| broken(&cause))?;

    let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders = folders.chain([&params["rootUri"]]).filter_map(|uri| path_of(&uri.as_str()?.parse().ok()?));
    let mut server = Server {
        workspace: Workspace::new(folders.collect()),
        connection,
        rest: Rest::new(),
        uris: HashMap::new(),
        findings: Vec::new(),
        unchecked: Vec::new(),
        published: BTreeMap::new(),
        is_stale: false,
        is_saved: false,
        failures: Vec::new(),
    };
    let is_orderly = server.run();
    drop(server);
    if is_orderly && let Ok(written) = writer.join() {
        written.map_err(|cause| broken(&cause))?;
    }
    Ok(is_orderly)
}

/// A link to a file keeps its name, as on the command line.
#[allow(clippy::disallowed_methods, reason = "an editor may name a file through a link")]
fn path_of(uri: &lsp::Uri) -> Option<PathBuf> {
    let path = uri.to_file_path().ok()?;
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Some(if path.is_dir() { path.canonicalize().ok() } else { in_real_folder() }.unwrap_or(path))
}

fn parse<T: DeserializeOwned>(params: Value) -> Option<T> {
    serde_json::from_value(params).ok()
}

impl Server {
    fn run(&mut self) -> bool {
        loop {
            // A burst of changes is judged once.
            if self.connection.receiver.is_empty() {
                self.refresh();
            }
            let message = self.connection.receiver.recv_timeout(self.rest.left());
            if message.is_ok() {
                self.rest.note_work();
            }
            match message {
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    return self.connection.handle_shutdown(&request).is_ok();
                }
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Notification(notification)) if notification.method == "exit" => return false,
                Ok(Message::Notification(notification)) => drop(self.note(notification)),
                Ok(Message::Response(_)) => {}
                Err(cause) if cause.is_disconnected() => return false,
                Err(_) => self.look_at_disk(),
            }
        }
    }

    fn look_at_disk(&mut self) {
        let started = Instant::now();
        let has_changed = self.workspace.look_at_disk();
        self.rest.note_look(started);
        if has_changed {
            self.is_stale = true;
            self.rest.note_work();
        }
    }

    /// The editor has gone if this fails, and the main loop learns that by itself.
    fn send(&self, message: impl Into<Message>) {
        drop(self.connection.sender.send(message.into()));
    }

    fn note(&mut self, Notification { method, params }: Notification) -> Option<()> {
        match method.as_str() {
            "textDocument/didOpen" => {
                let document = parse::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                let path = path_of(&document.uri)?;
                self.uris.insert(path.clone(), document.uri);
                self.published.remove(&path);
                self.workspace.set_text(path, Some(document.text));
                self.is_saved = true;
            }
            "textDocument/didChange" => {
                let path = path_of(&parse(params["textDocument"]["uri"].clone())?)?;
                let text = params["contentChanges"].as_array()?.last()?["text"].as_str()?;
                self.workspace.set_text(path, Some(text.to_owned()));
            }
            "textDocument/didSave" => {
                self.published.remove(&path_of(&parse(params["textDocument"]["uri"].clone())?)?);
                self.is_saved = true;
            }
            "textDocument/didClose" => {
                let path = path_of(&parse::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri)?;
                self.workspace.set_text(path, None);
            }
            "workspace/didChangeWatchedFiles" => _ = self.workspace.look_at_disk(),
            "workspace/didChangeWorkspaceFolders" => {
                let event = parse::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let [added, removed] = [event.added, event.removed]
                    .map(|folders| folders.iter().filter_map(|folder| path_of(&folder.uri)).collect::<Vec<_>>());
                self.workspace.folders.retain(|folder| !removed.contains(folder));
                self.workspace.folders.extend(added);
            }
            _ => return None,
        }
        self.is_stale = true;
        Some(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        self.refresh();
        let result = match method.as_str() {
            "textDocument/hover" => parse(params).map(|params| json!(self.hover(&params))),
            "textDocument/definition" => parse(params).map(|params| json!(self.definitions(&params))),
            "textDocument/codeAction" => parse(params).map(|params| json!(self.actions(&params))),
            _ => return self.send(Response::new_err(id, ErrorCode::MethodNotFound as i32, method)),
        };
        self.send(match result {
            Some(result) => Response::new_ok(id, result),
            None => Response::new_err(id, ErrorCode::InvalidParams as i32, format!("invalid parameters of {method}")),
        });
    }

    fn refresh(&mut self) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        self.check();
        // The answer to a save goes out before the rest of the tree is looked at.
        if std::mem::take(&mut self.is_saved) && self.workspace.look_at_disk() {
            self.check();
        }
    }

    fn check(&mut self) {
        let (report, errors) = self.workspace.check();
        self.findings = report.findings;
        self.unchecked = report.unchecked;
        self.publish(&errors);
        let failures: Vec<_> = errors.iter().map(|error| crate::syntax::redact(&error.to_string(), [])).collect();
        for failure in failures.iter().filter(|failure| !self.failures.contains(failure)) {
            let params = json!({"type": 1, "message": format!("ekslint: {failure}")});
            self.send(Notification::new("window/logMessage".to_owned(), params));
        }
        self.failures = failures;
    }

    fn uri(&self, path: &std::path::Path) -> Option<lsp::Uri> {
        self.uris.get(path).cloned().or_else(|| lsp::Uri::from_file_path(path).ok())
    }
}
