//! Where pipes cannot be polled, two threads do the blocking reads and writes.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Builder;
use std::time::Duration;

pub(super) struct Pipes {
    input: Option<Sender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
}

impl Pipes {
    pub fn new(mut input: ChildStdin, mut output: ChildStdout) -> io::Result<Self> {
        let (writes, written) = mpsc::channel::<Vec<u8>>();
        Builder::new().spawn(move || written.iter().try_for_each(|bytes| input.write_all(&bytes)))?;
        let (reads, read) = mpsc::sync_channel(1);
        Builder::new().spawn(move || {
            let mut block = vec![0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut block)
                && reads.send(block[..count].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { input: Some(writes), output: read })
    }

    /// Queues all of `bytes`.
    pub fn write(&mut self, bytes: &[u8], _timeout: Duration) -> io::Result<usize> {
        let sent = self.input.as_ref().and_then(|input| input.send(bytes.to_vec()).ok());
        sent.map(|()| bytes.len()).ok_or(ErrorKind::BrokenPipe.into())
    }

    /// Appends what has come to `buffer`, or fails with `WouldBlock` after `timeout`.
    pub fn read(&mut self, buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
        match self.output.recv_timeout(timeout) {
            Ok(bytes) => buffer.write(&bytes),
            Err(RecvTimeoutError::Timeout) => Err(ErrorKind::WouldBlock.into()),
            Err(RecvTimeoutError::Disconnected) => Ok(0),
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }
}

pub(super) fn isolate(_command: &mut Command) {}

/// The closed input is the only request to end that there is.
pub(super) fn ask_to_end(_child: &mut Child) {}

pub(super) fn has_descendants(_child: &Child) -> bool {
    false
}

pub(super) fn kill(child: &mut Child) {
    if let Ok(None) = child.try_wait() {
        let mut tree = Command::new("taskkill");
        tree.args(["/T", "/F", "/PID", &child.id().to_string()]);
        let _ = tree.stdout(Stdio::null()).stderr(Stdio::null()).status();
        let _ = child.kill();
    }
}
