//! `resect web`: its API over a socket, and its page in Chromium.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use super::*;
use crate::editors::{BILLS, DRAWING, pictures};
use crate::support::repository;
use crate::verify::children::{await_child, endless};

struct Console {
    process: Child,
    url: String,
}

impl Console {
    fn start(project: &Project, flags: &[&str]) -> Self {
        let mut process = project
            .resect(&["web", "--port=0", "--no-open"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { process, url }
    }

    /// `headers` come first, and so take the place of the usual ones.
    fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (address, token) = self.url["http://".len()..].split_once("/#token=").unwrap();
        let (bearer, length) = (format!("Bearer {token}"), body.len().to_string());
        let usual = [
            ("Host", address),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
            ("Connection", "close"),
        ];
        let all = headers.iter().chain(usual.iter().filter(|it| headers.iter().all(|own| own.0 != it.0)));
        let head: String = all.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(address).unwrap();
        // A server that refuses the size does not read on.
        let _ = write!(stream, "{line} HTTP/1.1\r\n{head}\r\n{body}");
        stream
    }

    #[track_caller]
    fn post(&self, route: &str, body: &Value, status: u16) -> Value {
        let text = answer(self.send(&format!("POST /api/{route}"), &[], &body.to_string()));
        assert!(text.starts_with(&format!("HTTP/1.1 {status}")), "{text}");
        serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn answer(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn it_answers_only_its_own_page_with_the_token() {
    let project = Project::new([("a.py", "x = 1\n")]);
    let console = Console::start(&project, &[]);
    let large = json!({"intent": "x".repeat(1 << 20)}).to_string();
    for (headers, body, status) in [
        (&[][..], "{}", 200),
        (&[("Host", "localhost:1"), ("Origin", "http://localhost:1")], "{}", 200),
        (&[("Authorization", "")], "{}", 401),
        (&[("Authorization", "Bearer guess")], "{}", 401),
        (&[("Host", "rebound.invalid")], "{}", 403),
        (&[("Origin", "http://other.invalid")], "{}", 403),
        (&[("Origin", "null")], "{}", 403),
        (&[("Content-Type", "text/plain")], "{}", 415),
        (&[], "{", 400),
        (&[], &large, 413),
    ] {
        let text = answer(console.send("POST /api/cancel", headers, body));
        assert!(text.starts_with(&format!("HTTP/1.1 {status}")), "{headers:?}: {text}");
    }
    assert!(answer(console.send("GET /", &[("Authorization", "")], "")).contains("default-src 'none'"));
    let outside =
        console.post("refactor", &json!({"repo_path": "../scratch", "intent": "rename x to y"}), 422);
    assert_eq!(outside["refusal"]["code"], "outside_project");
    project
        .call(&format!("web --no-open --port {}", console.url.split([':', '/']).nth(4).unwrap()))
        .ended(2, "another `--port`");
}

#[test]
fn only_a_second_request_writes_and_only_what_was_shown() {
    let project = Project::new([("a.py", "x = 1\n")]);
    let (console, request) =
        (Console::start(&project, &[]), json!({"intent": "rename x to y", "verify": false}));
    let stale = console.post("refactor", &request, 200)["preview"].take();
    project.write("b.py", "from a import x\n");
    assert_eq!(console.post("apply", &json!({"preview": stale}), 422)["refusal"]["code"], "file_changed");

    let shown = console.post("refactor", &request, 200);
    assert_eq!(
        (project.read("a.py").as_str(), &shown["files"][0]["changed_nodes"]),
        ("x = 1\n", &json!(["x", "y"]))
    );
    console.post("apply", &json!({"preview": stale}), 422);
    assert_eq!(console.post("apply", &json!({"preview": shown["preview"]}), 200)["written"], true);
    assert_eq!(project.read("b.py"), "from a import y\n");
    console.post("apply", &json!({"preview": shown["preview"]}), 422);
    project.call("undo").ended(0, "2 files");
}

#[test]
fn undo_takes_back_the_consoles_own_write_and_loses_no_later_edit() {
    let project = Project::new([("a.py", "x = 1\n"), ("b.py", "from a import x\n"), ("c.py", "size = 1\n")]);
    let (console, mut before) = (Console::start(&project, &[]), project.files());
    let shown = console.post("refactor", &json!({"intent": "move a.py to lib/d.py", "verify": false}), 200);
    let request = json!({"preview": shown["preview"]});
    console.post("apply", &request, 200);
    project.call("rename c.py size width --write").ended(0, "Changed");

    let written = project.read("b.py");
    project.write("b.py", format!("{written}print(x)\n"));
    assert_eq!(console.post("undo", &request, 422)["refusal"]["code"], "file_changed");
    project.write("b.py", written);
    console.post("undo", &request, 200);
    before.insert("c.py".to_owned(), "width = 1\n".into());
    assert_eq!(project.files(), before);
    assert_eq!(console.post("undo", &request, 422)["refusal"]["code"], "nothing_to_undo");
}

#[test]
fn a_project_has_one_run_which_ends_by_cancel_by_leaving_and_with_the_server() {
    let project = Project::new([("a.py", "x = 1\n")]);
    project.write("resect.toml", format!("test-cmd = {:?}\n", endless(&project)));
    let (mut console, request) = (Console::start(&project, &[]), json!({"intent": "rename x to y"}));
    let events = console.send("POST /api/refactor/events", &[], &request.to_string());
    await_child(&project, true);
    assert_eq!(console.post("refactor", &request, 409)["refusal"]["code"], "busy");
    assert_eq!(console.post("cancel", &json!({}), 200)["cancelled"], true);
    let text = answer(events);
    let names: Vec<_> =
        text.lines().filter_map(|it| it.strip_prefix("event: ")).filter(|it| *it != "progress").collect();
    assert_eq!(names, ["plan", "edits", "gate", "gate", "gate", "done"]);
    assert!(text.contains(r#""code":"cancelled""#), "{text}");

    let events = console.send("POST /api/refactor/events", &[], &request.to_string());
    await_child(&project, true);
    drop(events);
    await_child(&project, false);
    while console.post("cancel", &json!({}), 200)["cancelled"] == true {}

    let _events = console.send("POST /api/refactor", &[], &request.to_string());
    await_child(&project, true);
    run(project.command("sh").args(["-c", &format!("kill {}", console.process.id())]), "").ended(0, "");
    assert!(console.process.wait().unwrap().success());
    await_child(&project, false);
    assert_eq!(std::fs::read_dir(project.scratch()).unwrap().count(), 0);
}

#[test]
fn the_page_previews_applies_and_shows_text_as_text() {
    let markup = "<img src=x onerror=\"document.title='owned'\">";
    let deep = "other/a_folder_with_a_long_name/and_another_below_it/and_a_third_one_for_good_measure";
    let project = shop(&[
        ("pyproject.toml", ""),
        ("other/package.json", "{}"),
        (
            &format!("{deep}/bills.py"),
            &format!("{BILLS}\n\ndef close(item):\n    return item.pay(), item.pay\n"),
        ),
        ("shop/pen.py", DRAWING),
    ]);
    project.edit("shop/cart.py", "text.upper()", &format!("text.upper()  # {markup}"));
    let step = json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total", "new_name": "amount_due"});
    let decided = json!({"action": "rename_symbol", "target_file": "shop/pen.py", "old_name": "draw_line", "new_name": "stroke", "exclude_sites": ["shop/pen.py:6:48"]});
    let model = Server::new([
        Reply::ollama(json!({"instructions": [], "question": markup})),
        Reply(None),
        Reply::planning(markup, step),
        Reply::planning("Name the stroke", decided),
    ]);
    let console = Console::start(&project, &["--base-url", &model.url]);
    let mut node = project.command("node");
    run(node.arg(repository("tests/it/services/console.mjs")).arg(&console.url).arg(pictures()), "")
        .ended(0, "");
    assert!(project.read("tests/test_cart.py").contains("amount_due([1, 2])"));
    assert_eq!(model.requests().len(), 4);
}
