//! Standard input and output. tower-lsp stops at a frame that it cannot decode and does not stop at `exit`,
//! so a thread reads the frames first and passes on those that are sound.

use std::io::{self, BufRead, Read, Write};
use std::pin::Pin;
use std::process::ExitCode;
use std::task::{Context, Poll};

use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// Room for the largest file, with its escapes.
const MOST_BYTES: u64 = 64 << 20;
const LONGEST_HEADER: u64 = 4096;
/// Tells the server that it has missed a message, which may have been an edit.
pub(super) const MISSED: &str = "resect/missedMessage";

/// The sound frames, and the exit status once there are no more.
pub(super) fn input() -> (DuplexStream, oneshot::Receiver<ExitCode>) {
    // Unbounded, so that an editor which writes without reading cannot block both sides.
    let (frames, mut sink) = tokio::io::duplex(usize::MAX);
    let (end, ended) = oneshot::channel();
    let runtime = Handle::current();
    std::thread::spawn(move || {
        let stdin = io::BufReader::with_capacity(1 << 16, io::stdin().lock());
        end.send(pump(
            stdin,
            |body| runtime.block_on(sink.write_all(&framed(body))),
            |body| write(&framed(body)),
        ))
    });
    (frames, ended)
}

/// Writes at once, where tokio's standard output would go through another thread.
pub(super) struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, frames: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(write(frames).map(|()| frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

fn write(frames: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(frames)?;
    stdout.flush()
}

fn framed(body: &str) -> Vec<u8> {
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// `forward` gets the sound messages, and `answer` the errors for the others.
pub(crate) fn pump(
    mut input: impl BufRead,
    mut forward: impl FnMut(&str) -> io::Result<()>,
    answer: impl Fn(&str) -> io::Result<()>,
) -> ExitCode {
    let mut status = ExitCode::FAILURE;
    while let Some(mut body) = read_frame(&mut input) {
        let message = serde_json::from_str::<Request>(&body).or_else(|_| {
            body = without_lone_surrogates(&body);
            serde_json::from_str(&body)
        });
        let passed = match message {
            Ok(message) if message.method() == "exit" => break,
            Ok(message) if message.method() == "shutdown" => {
                status = ExitCode::SUCCESS;
                // tower-lsp refuses `"params": null`, which some editors send.
                let id = message.id().cloned().unwrap_or(Id::Null);
                forward(&Request::build("shutdown").id(id).finish().to_string())
            }
            Ok(message) if message.method() == "textDocument/codeAction" => {
                forward(&without_diagnostics(&body).unwrap_or(body))
            }
            Ok(_) => forward(&body),
            Err(error) => answer(&rejection(&body, &error)),
        };
        if passed.is_err() {
            break;
        }
    }
    status
}

/// `None` at the end of the input. Whatever stands before a `Content-Length` header is skipped.
fn read_frame(input: &mut impl BufRead) -> Option<String> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            (None, _) => {}
        }
    };
    if length > MOST_BYTES {
        return io::copy(&mut input.take(length), &mut io::sink())
            .ok()
            .map(|_| Request::build(MISSED).finish().to_string());
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&count| count as u64 == length)?;
    Some(String::from_utf8(body).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()))
}

fn rejection(body: &str, cause: &serde_json::Error) -> String {
    tracing::warn!("skipped a message: {cause}");
    let response = match serde_json::from_str::<Value>(body) {
        Ok(message) => {
            let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
            Response::from_error(id, Error::invalid_request())
        }
        Err(_) => Response::from_error(Id::Null, Error::parse_error()),
    };
    serde_json::json!(response).to_string()
}

/// They are other servers', and of no use here. One that does not decode would fail the whole request.
fn without_diagnostics(request: &str) -> Option<String> {
    let mut request: Value = serde_json::from_str(request).ok()?;
    let context = request.pointer_mut("/params/context")?.as_object_mut()?;
    context.insert("diagnostics".to_owned(), Value::Array(Vec::new()));
    Some(request.to_string())
}

/// An editor that counts in UTF-16 can hold half a character, which no Rust string can. U+FFFD is as wide,
/// so the buffer stays in step.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(escape) = rest.find('\\') {
        repaired.push_str(&rest[..escape]);
        rest = &rest[escape..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\\ufffd")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        repaired.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(
            without_lone_surrogates(r"\ud83d \ud83d\ude42 \ude42\n \\ud83d \é \"),
            r"\ufffd \ud83d\ude42 \ufffd\n \\ud83d \é \"
        );
    }
}
