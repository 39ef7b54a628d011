//! A small editor: it keeps buffers, talks to the real server, and applies edits as the protocol says.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_types::Url;
use serde_json::{Value, json};

use crate::support::{Project, files_below};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) type Texts = BTreeMap<String, String>;

pub(super) struct Client {
    /// The root as this editor spells it.
    pub(super) root: PathBuf,
    pub(super) capabilities: Value,
    /// The answer to `workspace/configuration`.
    pub(super) settings: Value,
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    buffers: BTreeMap<String, (i64, String)>,
    shown: Vec<String>,
    last_id: i64,
}

/// The parameters of `initialize` for an editor that can do everything.
pub(super) fn full_editor(root: &Path) -> Value {
    json!({
        "workspaceFolders": [{"uri": uri(root), "name": "project"}],
        "capabilities": {
            "workspace": {"workspaceEdit": {
                "documentChanges": true,
                "resourceOperations": ["create", "rename", "delete"],
                "changeAnnotationSupport": {},
            }},
            "textDocument": {
                "rename": {"honorsChangeAnnotations": true},
                "codeAction": {"dataSupport": true, "disabledSupport": true, "resolveSupport": {"properties": ["edit"]}},
            },
        },
    })
}

pub(super) fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

pub(super) fn frame(body: impl ToString) -> String {
    let body = body.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

pub(super) fn texts<const N: usize>(files: [(&str, &str); N]) -> Texts {
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
}

impl Client {
    pub(super) fn new(project: &Project) -> Self {
        Self::with(project, |_| {})
    }

    /// `adjust` changes the parameters of [`full_editor`].
    pub(super) fn with(project: &Project, adjust: impl FnOnce(&mut Value)) -> Self {
        let (mut client, mut params) = (Self::uninitialized(project), full_editor(&project.root()));
        adjust(&mut params);
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// With a plug-in that announces `flags`. Nothing that it asks is given up for want of time.
    pub(super) fn with_plugin(project: &Project, flags: &[&str]) -> Self {
        Self::with(project, |params| {
            let flags: serde_json::Map<_, _> =
                flags.iter().map(|flag| (flag.to_string(), json!(true))).collect();
            params["capabilities"]["experimental"] = json!({"resect": flags});
            params["capabilities"]["window"] = json!({"showDocument": {"support": true}});
            params["initializationOptions"] = json!({"checkWithinMs": PATIENCE.as_millis() as u64});
        })
    }

    pub(super) fn uninitialized(project: &Project) -> Self {
        Self::started(project, &mut project.resect(&["lsp"]))
    }

    pub(super) fn pid(&self) -> u32 {
        self.server.id()
    }

    pub(super) fn started(project: &Project, command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, output)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_frame(&mut stdout)).try_for_each(|it| sender.send(it))
        });
        Self {
            root: project.root(),
            capabilities: Value::Null,
            settings: Value::Null,
            input: server.stdin.take(),
            server,
            output,
            buffers: BTreeMap::new(),
            shown: Vec::new(),
            last_id: 0,
        }
    }

    pub(super) fn send_raw(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.as_ref().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(frame(json!({"jsonrpc": "2.0", "method": method, "params": params})));
    }

    /// Gives the request's id.
    pub(super) fn send(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send_raw(frame(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        ));
        self.last_id
    }

    /// The next message that is `wanted`. Requests are answered on the way.
    pub(super) fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.output.recv_timeout(PATIENCE).expect("a message from the server");
            if message["method"] == "window/showMessage" {
                self.shown.push(message["params"]["message"].as_str().unwrap().to_owned());
            } else if message["method"].is_string() && !message["id"].is_null() {
                let result = match message["method"].as_str() {
                    Some("workspace/configuration") => json!([self.settings]),
                    Some("workspace/applyEdit") => json!({"applied": true}),
                    Some("window/showDocument") => json!({"success": true}),
                    _ => Value::Null,
                };
                self.send_raw(frame(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})));
            }
            if wanted(&message) {
                return message;
            }
        }
    }

    pub(super) fn response(&mut self, id: i64) -> Value {
        self.receive(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    /// What the server sends until it has answered the command, by method.
    pub(super) fn command(&mut self, name: &str, arguments: Value) -> BTreeMap<String, Value> {
        let id = self.send("workspace/executeCommand", json!({"command": name, "arguments": arguments}));
        let mut sent = BTreeMap::new();
        // A notification may trail the answer that it belongs to, but not the next one.
        for id in [Some(id), None] {
            let id = id.unwrap_or_else(|| self.send("nothing", json!({})));
            loop {
                let mut message =
                    self.receive(|message| message["method"].is_string() || message["id"] == id);
                let Some(method) = message["method"].as_str().map(str::to_owned) else { break };
                sent.insert(method, message["params"].take());
            }
        }
        sent
    }

    /// What the user has been told since the last call.
    pub(super) fn messages(&mut self) -> Vec<String> {
        // A message may trail the answer that it belongs to, but not the next one.
        let id = self.send("nothing", json!({}));
        self.response(id);
        std::mem::take(&mut self.shown)
    }

    #[track_caller]
    pub(super) fn assert_told(&mut self, part: &str) {
        let messages = self.messages();
        assert!(
            matches!(&messages[..], [only] if only.contains(part) && !only.contains('\n')),
            "{messages:?}"
        );
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    pub(super) fn exit_status(&mut self) -> Option<i32> {
        while self
            .output
            .recv_timeout(PATIENCE)
            .inspect_err(|it| assert_ne!(*it, mpsc::RecvTimeoutError::Timeout))
            .is_ok()
        {}
        self.server.wait().unwrap().code()
    }

    pub(super) fn uri(&self, path: &str) -> String {
        uri(&self.root.join(path))
    }

    pub(super) fn open(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.to_owned(), (1, text.to_owned()));
        let item = json!({"uri": self.uri(path), "languageId": "python", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// Types `new` over the first `old`.
    pub(super) fn replace(&mut self, path: &str, old: &str, new: &str) {
        let change = json!({"range": self.range(path, old), "text": new});
        let (version, text) = self.buffers.get_mut(path).unwrap();
        (*version, *text) = (*version + 1, text.replacen(old, new, 1));
        let document = json!({"version": *version, "uri": self.uri(path)});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    pub(super) fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// Of the first `part` in the file.
    pub(super) fn range(&self, path: &str, part: &str) -> Value {
        let text = &self.texts()[path];
        let start = text.find(part).unwrap();
        let position = |at: usize| {
            let line = text[..at].rsplit('\n').next().unwrap();
            let character: usize = line.chars().map(|it| self.width(it)).sum();
            json!({"line": text[..at].matches('\n').count(), "character": character})
        };
        json!({"start": position(start), "end": position(start + part.len())})
    }

    /// The parameters that point at the start of the first `part` in the file.
    pub(super) fn at(&self, path: &str, part: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(path)}, "position": self.range(path, part)["start"]})
    }

    pub(super) fn send_rename(&mut self, path: &str, part: &str, new_name: &str) -> i64 {
        let mut params = self.at(path, part);
        params["newName"] = new_name.into();
        self.send("textDocument/rename", params)
    }

    pub(super) fn rename(&mut self, path: &str, part: &str, new_name: &str) -> Value {
        let id = self.send_rename(path, part, new_name);
        self.response(id)["result"].take()
    }

    /// The files that a rename changes, as they would be.
    #[track_caller]
    pub(super) fn renamed(&mut self, path: &str, part: &str, new_name: &str) -> Texts {
        let edit = self.rename(path, part, new_name);
        let changed = self.changed_by(&edit);
        assert!(!changed.is_empty(), "{:?}", self.messages());
        changed
    }

    /// The files that `edit` changes or makes, as they would be. The buffers stay as they are.
    pub(super) fn changed_by(&self, edit: &Value) -> Texts {
        let (before, mut files) = (self.texts(), self.texts());
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.apply(files.get_mut(&self.path(uri)).unwrap(), edits);
        }
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            let path = |key| self.path(change.pointer(key).unwrap().as_str().unwrap());
            match change["kind"].as_str() {
                Some("create") => assert_eq!(files.insert(path("/uri"), String::new()), None),
                Some("rename") => {
                    let text = files.remove(&path("/oldUri")).unwrap();
                    assert!(
                        files.insert(path("/newUri"), text).is_none()
                            || change["options"]["overwrite"] == true
                    );
                }
                Some(other) => panic!("unexpected operation {other}"),
                None => {
                    let (path, version) = (path("/textDocument/uri"), &change["textDocument"]["version"]);
                    assert!(version.is_null() || *version == self.buffers[&path].0);
                    self.apply(files.get_mut(&path).unwrap(), &change["edits"]);
                }
            }
        }
        files.retain(|path, text| before.get(path) != Some(text));
        files
    }

    fn apply(&self, text: &mut String, edits: &Value) {
        let offset = |position: &Value| {
            let mut lines = text.split_inclusive('\n');
            let start: usize =
                lines.by_ref().take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
            let mut column = 0;
            let before = lines.next().unwrap_or_default().chars().take_while(|&it| {
                column += self.width(it) as u64;
                column <= position["character"].as_u64().unwrap()
            });
            start + before.map(char::len_utf8).sum::<usize>()
        };
        let edits = edits.as_array().unwrap().iter();
        let edits: Vec<_> =
            edits.map(|it| (offset(&it["range"]["start"])..offset(&it["range"]["end"]), it)).collect();
        for (range, edit) in edits.into_iter().rev() {
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
    }

    /// The buffers over the disk. As in any editor, a byte order mark on disk is not part of the text.
    fn texts(&self) -> Texts {
        let decode = |bytes| String::from_utf8(bytes).unwrap().trim_start_matches('\u{feff}').to_owned();
        let on_disk = files_below(&self.root).into_iter().map(|(path, bytes)| (path, decode(bytes)));
        on_disk.chain(self.buffers.iter().map(|(path, (_, text))| (path.clone(), text.clone()))).collect()
    }

    fn path(&self, uri: &str) -> String {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub(super) fn width(&self, character: char) -> usize {
        match self.capabilities["positionEncoding"].as_str() {
            Some("utf-8") => character.len_utf8(),
            Some("utf-32") => 1,
            _ => character.len_utf16(),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

fn read_frame(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).last()?;
    let length = header.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    serde_json::from_reader(output.take(length)).ok()
}
