//! A child process that answers a line with a line, and that never outlives its owner.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod platform;

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::Stop;
use platform::Pipes;

pub(super) const MAX_LINE: usize = 4 << 20;
/// How much of the end of its standard error is kept.
const KEPT_STDERR: usize = 4 << 10;
/// How often a wait looks at the child, and at the request to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Long enough for a process that is ending anyway to do so.
pub(super) const EXIT_DELAY: Duration = Duration::from_millis(200);

/// Why there is no answer.
pub(super) enum NoAnswer {
    Ended,
    TimedOut,
    LongLine,
    /// It printed this besides its answers.
    ExtraOutput(String),
    Stopped,
}

pub(super) struct Process {
    child: Child,
    pipes: Pipes,
    buffer: Vec<u8>,
    tail: Arc<Mutex<Vec<u8>>>,
    drain: JoinHandle<()>,
    ended: bool,
}

impl Process {
    /// With `echo`, the child's standard error also goes to ours.
    pub fn spawn(command: &mut Command, echo: bool) -> io::Result<Self> {
        platform::isolate(command);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let tail = Arc::<Mutex<Vec<u8>>>::default();
        let mut connect = || {
            let input = child.stdin.take().ok_or(ErrorKind::BrokenPipe)?;
            let output = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
            let errors = child.stderr.take().ok_or(ErrorKind::BrokenPipe)?;
            let tail = tail.clone();
            let drain = std::thread::Builder::new().spawn(move || drain(errors, &tail, echo))?;
            Ok((Pipes::new(input, output)?, drain))
        };
        match connect() {
            Ok((pipes, drain)) => Ok(Self { child, pipes, buffer: Vec::new(), tail, drain, ended: false }),
            Err(cause) => {
                platform::kill(&mut child);
                child.wait().and(Err(cause))
            }
        }
    }

    /// Sends a line, and returns the one line that comes back within `timeout`.
    pub fn exchange(&mut self, mut line: &[u8], timeout: Duration, stop: &Stop) -> Result<&[u8], NoAnswer> {
        let start = Instant::now();
        let is_first = self.buffer.is_empty();
        self.buffer.clear();
        // An adapter may greet before it has read the first line, but after that it only answers.
        if !is_first && self.pipes.read(&mut self.buffer, Duration::ZERO).is_ok_and(|count| count > 0) {
            return Err(NoAnswer::ExtraOutput(excerpt(&self.buffer)));
        }
        let mut searched = 0;
        let end = loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                break searched + at;
            }
            searched = self.buffer.len();
            let left = timeout.saturating_sub(start.elapsed());
            if searched > MAX_LINE {
                return Err(NoAnswer::LongLine);
            }
            if stop.is_due() {
                return Err(NoAnswer::Stopped);
            }
            if left.is_zero() {
                return Err(NoAnswer::TimedOut);
            }
            self.advance(&mut line, left.min(POLL_INTERVAL))?;
        };
        if end + 1 < self.buffer.len() {
            return Err(NoAnswer::ExtraOutput(excerpt(&self.buffer)));
        }
        Ok(&self.buffer[..end])
    }

    /// Writes what is `unsent`, or else reads.
    fn advance(&mut self, unsent: &mut &[u8], timeout: Duration) -> Result<(), NoAnswer> {
        let moved = if unsent.is_empty() {
            self.pipes.read(&mut self.buffer, timeout)
        } else {
            self.pipes.write(unsent, timeout).inspect(|&count| *unsent = &unsent[count..])
        };
        match moved.map_err(|cause| cause.kind()) {
            Ok(1..) | Err(ErrorKind::Interrupted) => Ok(()),
            // A descendant may hold the pipe open after the child has ended.
            Err(ErrorKind::WouldBlock) if self.status().is_none() => Ok(()),
            _ => Err(NoAnswer::Ended),
        }
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Closes the child's input and waits for `timeout`, then asks it to end and waits for
    /// `grace`, then kills what is left. Returns its status if it ended by itself.
    pub fn end(&mut self, timeout: Duration, grace: Duration) -> Option<ExitStatus> {
        self.pipes.close_input();
        self.wait(timeout, |process| process.status().is_some());
        let status = self.status();
        platform::ask_to_end(&mut self.child);
        self.wait(grace, |process| process.status().is_some());
        self.wait(grace.min(EXIT_DELAY), |process| !platform::has_descendants(&process.child));
        self.kill();
        self.wait(EXIT_DELAY, |process| process.drain.is_finished());
        status
    }

    fn wait(&mut self, timeout: Duration, done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) && start.elapsed() < timeout {
            // What it prints now is of no use, but a full pipe would keep it from ending.
            self.buffer.clear();
            let _ = self.pipes.read(&mut self.buffer, Duration::ZERO);
            std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_micros(200), POLL_INTERVAL));
        }
    }

    fn kill(&mut self) {
        if !std::mem::replace(&mut self.ended, true) {
            platform::kill(&mut self.child);
            let _ = self.child.wait();
        }
    }

    /// The end of what the child has written to its standard error.
    pub fn errors(&self) -> String {
        let tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(&tail).trim_end().to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn drain(mut errors: ChildStderr, tail: &Mutex<Vec<u8>>, echo: bool) {
    let mut block = [0; KEPT_STDERR];
    loop {
        let bytes = match errors.read(&mut block) {
            Ok(count @ 1..) => &block[..count],
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            _ => return,
        };
        if echo {
            let _ = io::stderr().write_all(bytes);
        }
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend_from_slice(bytes);
        let excess = tail.len().saturating_sub(KEPT_STDERR);
        tail.drain(..excess);
    }
}

/// The start of what a child printed, fit for one line of a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const SHOWN: usize = 120;
    let text = String::from_utf8_lossy(bytes[..bytes.len().min(SHOWN)].trim_ascii_end());
    let plain = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(plain).collect::<String>() + if bytes.len() > SHOWN { "..." } else { "" }
}
