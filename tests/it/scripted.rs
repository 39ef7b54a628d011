//! An HTTP server on a free loopback port that gives prepared replies in turn, and remembers what it was asked.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub(crate) struct Server {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The method and the path.
    pub(crate) line: String,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: Value,
}

/// `None` never answers.
#[derive(Clone)]
pub(crate) struct Reply(pub(crate) Option<String>);

impl Reply {
    /// Each of `headers` ends with CRLF.
    pub(crate) fn new(status: u16, headers: &str, body: impl ToString) -> Self {
        let body = body.to_string();
        Self(Some(format!(
            "HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )))
    }

    pub(crate) fn ollama(text: impl ToString) -> Self {
        Self::new(
            200,
            "",
            json!({"message": {"role": "assistant", "content": text.to_string()}, "done": true, "done_reason": "stop"}),
        )
    }

    /// Ollama's reply with a plan of one step.
    pub(crate) fn planning(summary: &str, mut step: Value) -> Self {
        step["id"] = json!("1");
        Self::ollama(json!({"summary": summary, "instructions": [step]}))
    }
}

impl Server {
    /// Each reply is drawn once its request has come.
    pub(crate) fn new(replies: impl IntoIterator<Item = Reply> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            let (mut replies, mut unanswered) = (replies.into_iter(), Vec::new());
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                requests.lock().unwrap().push(request);
                match replies.next().unwrap_or_else(|| Reply::new(418, "", "the script has ended")).0 {
                    Some(text) => _ = stream.write_all(text.as_bytes()),
                    None => unanswered.push(stream),
                }
            }
        });
        server
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    /// The last thing that the model is told.
    pub(crate) fn said(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let line = lines.next().unwrap_or_default().replace(" HTTP/1.1", "");
    let header =
        |it: String| it.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let length = headers.get("content-length").map_or(0, |it| it.parse().unwrap());
    Request { line, headers, body: serde_json::from_reader(reader.take(length)).unwrap_or_default() }
}
