//! Shows progress, and ends work that overruns its timeout without noticing.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::context::{Context, Status};
use crate::limits::STACK_BYTES;
use crate::text::grouped;
use crate::{Error, Limit, Result};

const BEAT: Duration = Duration::from_millis(200);
/// Work that ends sooner than this needs no progress line.
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs `command` on a thread with a deep stack, and watches it from this one.
pub(super) fn supervise(
    context: Context,
    command: impl FnOnce(&mut Context) -> Result<Status> + Send + 'static,
) -> Status {
    super::signals::survive_resource_limits();
    let (done, outcome) = mpsc::channel();
    let mut own = context.clone();
    let worker =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || done.send(command(&mut own)));
    if let Err(cause) = worker {
        return context.fail(&Limit::Threads.reached().with_detail(cause));
    }
    let (start, mut overrun) = (Instant::now(), None);
    loop {
        match outcome.recv_timeout(BEAT) {
            Ok(result) => return result.unwrap_or_else(|error| context.fail(&error)),
            Err(RecvTimeoutError::Disconnected) => {
                return context.fail(&Error::internal("refam stopped on an internal error"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let mut shared = context.shared();
        if shared.unsupervised {
            continue;
        }
        if let Some(error) = overrun {
            // Holding the state keeps the command from printing a late answer.
            std::process::exit(context.detached(&mut shared).fail(&error) as i32);
        }
        overrun = context.limits.check().err();
        if start.elapsed() >= PATIENCE && std::io::stderr().is_terminal() {
            let (seconds, steps) = (start.elapsed().as_secs(), grouped(context.limits.progress()));
            let _ = write!(std::io::stderr(), "\r\x1b[Kworking: {seconds} s, {steps} steps");
            shared.shows_progress = true;
        }
    }
}
