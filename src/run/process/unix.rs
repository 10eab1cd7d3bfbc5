//! Pipes that never block for longer than asked, and a process group to end as one.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

pub(super) struct Pipes {
    input: Option<ChildStdin>,
    output: ChildStdout,
    block: Box<[u8]>,
}

impl Pipes {
    pub fn new(input: ChildStdin, output: ChildStdout) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        Ok(Self { input: Some(input), output, block: vec![0; 1 << 16].into() })
    }

    /// Writes some of `bytes`, or fails with `WouldBlock` after `timeout`.
    pub fn write(&mut self, bytes: &[u8], timeout: Duration) -> io::Result<usize> {
        let input = self.input.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        match input.write(bytes) {
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                wait(&*input, PollFlags::OUT, timeout)?;
                input.write(bytes)
            }
            written => written,
        }
    }

    /// Appends what has come to `buffer`, or fails with `WouldBlock` after `timeout`.
    pub fn read(&mut self, buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
        if !timeout.is_zero() {
            wait(&self.output, PollFlags::IN, timeout)?;
        }
        let count = self.output.read(&mut self.block)?;
        buffer.extend_from_slice(&self.block[..count]);
        Ok(count)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }
}

fn wait(pipe: &impl AsFd, event: PollFlags, timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    poll(&mut [PollFd::new(pipe, event)], Some(&timeout))?;
    Ok(())
}

/// Gives the child a group of its own, which its descendants inherit and Ctrl-C does not reach.
pub(super) fn isolate(command: &mut Command) {
    command.process_group(0);
}

pub(super) fn ask_to_end(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::TERM);
}

pub(super) fn has_descendants(child: &Child) -> bool {
    test_kill_process_group(Pid::from_child(child)).is_ok()
}

pub(super) fn kill(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    // It may have moved to another group.
    let _ = child.kill();
}
