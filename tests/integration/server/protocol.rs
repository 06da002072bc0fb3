//! The language server, over its protocol.

use std::io::BufReader;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::samples::*;
use crate::tree::{Tree, tree};

struct Editor<'t> {
    tree: &'t Tree,
    server: Child,
    messages: Receiver<Value>,
}

impl<'t> Editor<'t> {
    fn start(tree: &'t Tree, folders: &[&str], options: &Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ekslint"));
        let mut server = command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while Message::read(&mut output).is_ok_and(|read| read.is_some_and(|said| sender.send(json!(said)).is_ok()))
            {
            }
        });
        let mut editor = Self { tree, server, messages };
        let folders: Value = folders.iter().map(|name| json!({"uri": editor.uri(name), "name": name})).collect();
        editor.ask(
            "initialize",
            json!({"capabilities": {}, "workspaceFolders": folders, "initializationOptions": options}),
        );
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.tree.path(name)).unwrap().into()
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    #[track_caller]
    fn wait(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.messages.recv_timeout(Duration::from_secs(60)).unwrap()).find(is_wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        self.wait(|message| message["id"] == 1)
    }

    fn open(&mut self, name: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "yaml", "version": 1, "text": self.tree.read(name)});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn change(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "version": 2});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
    }

    /// Waits until a file shows so many diagnostics.
    #[track_caller]
    fn shows(&self, name: &str, count: usize) -> Value {
        let is_wanted = |message: &Value| {
            message["params"]["uri"] == self.uri(name)
                && message["params"]["diagnostics"].as_array().unwrap().len() == count
        };
        self.wait(is_wanted)["params"]["diagnostics"].take()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        drop(self.server.kill().and_then(|()| self.server.wait()));
    }
}

#[test]
fn a_finding_comes_with_its_page_and_its_repairs_in_utf16() {
    let tree = tree(&format!("-- é a.yaml --\n{}", late().replace("{name: api", "{name: api, annotations: {a: 😀}")));
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    editor.open("é a.yaml");
    let shown = editor.shows("é a.yaml", 1)[0].take();
    assert_eq!(shown["range"]["start"], json!({"line": 2, "character": 55}));
    assert_eq!(shown["relatedInformation"][0]["location"]["range"]["start"]["line"], 6);
    let document = json!({"uri": editor.uri("é a.yaml")});
    let hover =
        editor.ask("textDocument/hover", json!({"textDocument": document, "position": shown["range"]["start"]}));
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().starts_with("# namespace-before-use"));
    let params = json!({"textDocument": document, "range": shown["range"], "context": {"diagnostics": []}});
    let actions = editor.ask("textDocument/codeAction", params)["result"].take();
    assert!(actions[0]["title"].as_str().unwrap().starts_with("Move Namespace"));
    let ignore = &actions[1]["edit"]["changes"][editor.uri("é a.yaml")][0];
    assert_eq!(ignore["newText"], "# ekslint: ignore[namespace-before-use]\n");
    editor.change("é a.yaml", &in_time());
    editor.shows("é a.yaml", 0);

    assert_eq!(editor.ask("textDocument/unheard", json!({}))["error"]["code"], -32601);
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn an_unchecked_object_has_a_hint() {
    let tree = tree("-- a.yaml --\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}");
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    editor.open("a.yaml");
    let hint = editor.shows("a.yaml", 1)[0].take();
    assert_eq!((&hint["severity"], &hint["range"]["start"]["line"]), (&json!(4), &json!(1)));
    assert!(hint["message"].as_str().unwrap().starts_with("unchecked: no schema for Widget"));
}

#[test]
fn another_file_bears_on_it_whether_it_is_open_or_on_disk() {
    let tree = tree(&format!("-- one/a.yaml --\n{ACCOUNT}-- one/0.yaml --\n-- two/a.yaml --\n{NAMESPACE}"));
    let mut editor = Editor::start(&tree, &["one", "two"], &Value::Null);
    editor.open("two/a.yaml");
    editor.open("one/0.yaml");
    editor.open("one/a.yaml");
    assert_eq!(editor.shows("one/a.yaml", 1)[0]["code"], "namespace-undeclared");
    editor.change("one/0.yaml", NAMESPACE);
    editor.shows("one/a.yaml", 0);
    editor.change("one/0.yaml", "");
    editor.shows("one/a.yaml", 1);
    tree.write("one/new/a.yaml", NAMESPACE);
    editor.shows("one/a.yaml", 0);
    std::fs::remove_file(tree.path("one/new/a.yaml")).unwrap();
    editor.tell("workspace/didChangeWatchedFiles", json!({"changes": []}));
    editor.shows("one/a.yaml", 1);
}

#[test]
fn a_half_typed_file_or_configuration_is_shown_and_outlived() {
    let tree = tree(&format!("-- .ekslint.yaml --\nregion: us-west-2\n-- a.yaml --\n{}", pod(OREGON_CNI)));
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    editor.open(".ekslint.yaml");
    editor.open("a.yaml");
    editor.change(".ekslint.yaml", "\nregi: cn-north-1");
    assert_eq!(editor.shows(".ekslint.yaml", 1)[0]["range"]["start"]["line"], 1);
    editor.change(".ekslint.yaml", "region: cn-north-1");
    assert_eq!(editor.shows("a.yaml", 1)[0]["code"], "image-region-mismatch");
    editor.change("a.yaml", "apiVersion: v1\nkind: [");
    assert_eq!(editor.shows("a.yaml", 1)[0]["code"], "syntax");
}

#[test]
fn a_chart_is_rendered_as_one_types() {
    let config = "region: cn-north-1\nclusters: [{name: a, releases: [{chart: api}]}]";
    let chart = "apiVersion: v2\nname: api\nversion: 1.0.0";
    let tree = tree(&format!(
        "-- .ekslint.yaml --\n{config}\n-- api/Chart.yaml --\n{chart}\n-- api/templates/a.yaml --\n{}",
        pod(OREGON_CNI)
    ));
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    editor.open("api/templates/a.yaml");
    editor.shows("api/templates/a.yaml", 1);
    editor.change("api/templates/a.yaml", &pod("a"));
    editor.shows("api/templates/a.yaml", 0);
    editor.change("api/templates/a.yaml", "{{ if true }}");
    assert_eq!(editor.shows("api/templates/a.yaml", 1)[0]["code"], "syntax");
}

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_a_finding_after_a_save_and_loses_it_after_the_repair() {
    let script = r#"
vim.lsp.enable("ekslint")
vim.cmd("filetype on | edit a.yaml")
local function shows(count) assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end)) end
vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.fn.readfile("late.txt"))
vim.cmd.write()
shows(1)
vim.api.nvim_win_set_cursor(0, {3, 0})
vim.lsp.buf.code_action({apply = true, filter = function(action) return action.isPreferred end})
shows(0)
vim.cmd.write()"#;
    let tree = tree(&format!("-- a.yaml --\n-- late.txt --\n{}-- script.lua --{script}", late()));
    let mut nvim = assert_cmd::Command::new("nvim");
    nvim.current_dir(tree.root()).env("PATH", path_with_ekslint()).env("XDG_STATE_HOME", tree.root());
    let runtime = concat!("set runtimepath+=", env!("CARGO_MANIFEST_DIR"), "/editors/neovim");
    nvim.args(["--clean", "--headless", "--cmd", runtime, "-l", "script.lua"]).assert().success();
    assert_eq!(tree.read("a.yaml"), in_time());
}

#[test]
fn text_that_is_no_unicode_does_not_end_the_server() {
    let tree = tree(&format!("-- a.yaml --\n{}", in_time()));
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    let document =
        json!({"uri": editor.uri("a.yaml"), "languageId": "yaml", "version": 1, "text": late() + "# HERE\n"});
    let message = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}).to_string();
    let (before, after) = message.split_once("HERE").unwrap();
    let faulty = [before.as_bytes(), b"\\ud83d \\ud83d\\ude00 \\\\ud83d \xE9", after.as_bytes()].concat();
    for body in [&b"{not JSON"[..], &faulty] {
        let head = format!("Content-Length: {}\r\n\r\n", body.len());
        std::io::Write::write_all(editor.server.stdin.as_mut().unwrap(), &[head.as_bytes(), body].concat()).unwrap();
    }
    assert_eq!(editor.shows("a.yaml", 1)[0]["code"], "namespace-before-use");
}

#[test]
fn a_file_that_git_ignores_is_watched_once_something_refers_to_it() {
    let kustomization = "resources: [made/a.yaml]\npatches: [{path: patch.yaml}]\n";
    let other = ACCOUNT.replace("api,", "other,");
    let files =
        format!("-- kustomization.yaml --\n{kustomization}-- patch.yaml --\n{ACCOUNT}-- made/a.yaml --\n{other}");
    let tree = tree(&format!("{files}-- .gitignore --\nmade/"));
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    editor.open("kustomization.yaml");
    editor.shows("kustomization.yaml", 1);
    tree.write("made/a.yaml", format!("{NAMESPACE}---\n{ACCOUNT}"));
    editor.shows("kustomization.yaml", 0);
}

#[test]
fn a_name_leads_to_its_definition_in_any_tool() {
    let tree = tree(
        r#"-- app/kustomization.yaml --
namespace: shop
resources: [pod.yaml]
configMapGenerator: [{name: settings, literals: [a=b]}]
-- app/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  containers:
    - envFrom: [{prefix: 😀, configMapRef: {name: settings}}, {secretRef: {name: unknown}}]
      env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: token}}}]
-- infra/main.tf --
resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "shop"
  }
  data = { token = "x" }
}"#,
    );
    let mut editor = Editor::start(&tree, &[""], &Value::Null);
    let mut target = |file: &str, word: &str| {
        editor.open(file);
        let text = tree.read(file);
        let before = &text[..text.find(word).unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        let params = json!({"textDocument": {"uri": editor.uri(file)}, "position": position});
        let found = editor.ask("textDocument/definition", params)["result"][0].clone();
        let name = found["uri"].as_str()?.rsplit('/').next()?;
        Some(format!("{name}:{}", found["range"]["start"]["line"].as_u64()? + 1))
    };
    assert_eq!(target("app/pod.yaml", "settings").unwrap(), "kustomization.yaml:3");
    assert_eq!(target("app/pod.yaml", "login").unwrap(), "main.tf:3");
    assert_eq!(target("app/pod.yaml", "token").unwrap(), "main.tf:6");
    assert_eq!(target("app/kustomization.yaml", "pod.yaml").unwrap(), "pod.yaml:1");
    assert_eq!(target("app/pod.yaml", "unknown"), None);
}
