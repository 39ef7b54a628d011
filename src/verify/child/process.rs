//! Starts a process in a group of its own, gathers its output, and leaves nothing of the group running.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::text::last_characters;

/// How much of the start of the output is kept, and how much of its end.
const HEAD_BYTES: usize = 4 << 20;
const TAIL_BYTES: usize = 16 << 10;
/// How much of the end is shown to a person.
const SHOWN_CHARACTERS: usize = 2000;

#[derive(Clone)]
pub(in crate::verify) struct Finished {
    pub(in crate::verify) ending: Ending,
    /// Both streams, as they came.
    pub(in crate::verify) output: String,
    pub(in crate::verify) is_cut: bool,
    pub(in crate::verify) time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::verify) enum Ending {
    Status(i32),
    Signal,
    TimedOut,
    NotStarted,
}

#[derive(Default)]
struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    is_cut: bool,
}

pub(super) fn run(command: Command, timeout: Duration, is_cancelled: &dyn Fn() -> bool) -> Finished {
    let (started, output, program) =
        (Instant::now(), Arc::<Mutex<Output>>::default(), command.get_program().to_owned());
    let ending = supervise(command, &output, &|| is_cancelled() || started.elapsed() > timeout);
    let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
    let bytes = [output.head.clone(), output.tail.make_contiguous().to_vec()].concat();
    let (ending, text) = match ending {
        Ok(ending) => (ending, anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()),
        Err(error) => (Ending::NotStarted, format!("cannot start {}: {error}", program.display())),
    };
    Finished { ending, output: text, is_cut: output.is_cut, time: started.elapsed() }
}

impl Finished {
    pub(in crate::verify) fn succeeded(&self) -> bool {
        self.ending == Ending::Status(0)
    }

    /// How it ended, and the last that it said.
    pub(in crate::verify) fn summary(&self) -> String {
        let text = self.output.trim();
        let ending = match self.ending {
            Ending::Status(status) => format!("exit status {status}"),
            Ending::Signal => "it was killed".to_owned(),
            Ending::TimedOut => format!("it did not end in {} s, the time limit", self.time.as_secs()),
            Ending::NotStarted => return text.to_owned(),
        };
        format!("{ending}\n{}", last_characters(text, SHOWN_CHARACTERS)).trim_end().to_owned()
    }
}

fn supervise(
    mut command: Command,
    output: &Arc<Mutex<Output>>,
    must_end: &dyn Fn() -> bool,
) -> io::Result<Ending> {
    let (mut reader, writer) = io::pipe()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut group = Group(command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?);
    #[cfg(unix)]
    let _watchdog = watchdog(&group.0)?;
    // It holds the pipe open.
    drop(command);
    let (output, (reading, read)) = (output.clone(), mpsc::channel::<()>());
    thread::Builder::new().spawn(move || {
        let (_until_the_end, mut buffer) = (reading, [0; 1 << 14]);
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            output.lock().unwrap_or_else(PoisonError::into_inner).add(&buffer[..count]);
        }
    })?;
    let ending = loop {
        match group.0.try_wait()? {
            Some(status) => break status.code().map_or(Ending::Signal, Ending::Status),
            None if must_end() => break Ending::TimedOut,
            None => thread::sleep(Duration::from_millis(4)),
        }
    };
    drop(group);
    // A process that has left the group may keep the pipe open for ever.
    read.recv_timeout(Duration::from_secs(1)).ok();
    Ok(ending)
}

/// Kills the group of `child` if we are killed first, which closes the pipe that it waits on.
#[cfg(unix)]
fn watchdog(child: &Child) -> io::Result<Group> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"read -r _; kill -s KILL -- "-$0""#, &child.id().to_string()]);
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Group)
}

/// Kills what has left its group, as a daemon does: each process that works in `folder`, or was told of it.
pub(super) fn end_strays(folder: &Path) {
    #[cfg(target_os = "linux")]
    for process in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let id = process.file_name().to_str().and_then(|it| rustix::process::Pid::from_raw(it.parse().ok()?));
        let was_told = || {
            let variables = std::fs::read(process.path().join("environ")).unwrap_or_default();
            memchr::memmem::find(&variables, folder.as_os_str().as_encoded_bytes()).is_some()
        };
        // One with a terminal is a person who looks around.
        let is_inside = || {
            let link = |name| process.path().join(name).read_link().unwrap_or_default();
            link("cwd").starts_with(folder) && !link("fd/0").starts_with("/dev/pts")
        };
        if let Some(id) = id.filter(|_| was_told() || is_inside()) {
            rustix::process::kill_process(id, rustix::process::Signal::KILL).ok();
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = folder;
}

/// Dropping it kills the process and all that it has started.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        )
        .ok();
        #[cfg(windows)]
        Command::new("taskkill").args(["/F", "/T", "/PID", &self.0.id().to_string()]).output().ok();
        self.0.wait().ok();
    }
}

impl Output {
    fn add(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.is_cut |= excess > 0;
    }
}
