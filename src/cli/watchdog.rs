//! Shows progress, and ends work that overruns its time or its memory without noticing.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::context::{Context, Status};
use crate::limits::STACK_BYTES;
use crate::text::{counted, megabytes};
use crate::{Error, Limit, Progress, Result};

/// The time between two looks at the command.
const INTERVAL: Duration = Duration::from_millis(50);
/// How long after its timeout a command may still end by itself.
const GRACE: Duration = Duration::from_millis(300);
/// Work that ends sooner than this needs no progress line.
const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const BETWEEN_PROGRESS: Duration = Duration::from_millis(200);

/// Runs `command` on a thread with a deep stack, and watches it from this one.
pub(super) fn supervise(
    context: Context,
    command: impl FnOnce(&mut Context) -> Result<Status> + Send + 'static,
) -> Status {
    super::signals::survive_resource_limits();
    // The first measurement tells the memory of the work from that of the program.
    if let Err(limit) = context.limits.check_memory_overrun() {
        return context.fail(&limit);
    }
    let (done, outcome) = mpsc::channel();
    let mut own = context.clone();
    let worker =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || done.send(command(&mut own)));
    if let Err(cause) = worker {
        return context.fail(&Limit::Threads.reached().with_detail(cause));
    }
    let start = Instant::now();
    let (mut last_in_time, mut next_progress) = (start, FIRST_PROGRESS);
    loop {
        match outcome.recv_timeout(INTERVAL) {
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
        if !context.limits.expired() {
            last_in_time = Instant::now();
        }
        let time = if last_in_time.elapsed() < GRACE { Ok(()) } else { context.limits.check_time() };
        if let Err(limit) = time.and(context.limits.check_memory_overrun()) {
            // Holding the state keeps the command from printing a late answer.
            std::process::exit(context.detached(&mut shared).fail(&limit) as i32);
        }
        if start.elapsed() >= next_progress && std::io::stderr().is_terminal() {
            let line = progress_line(context.limits.progress(), start.elapsed());
            let _ = write!(std::io::stderr(), "\r\x1b[K{line}");
            shared.shows_progress = true;
            next_progress = start.elapsed() + BETWEEN_PROGRESS;
        }
    }
}

/// As in `exploring: 1,200,000 states, 310 MB, 4 s`. Work that stores no states shows its steps.
fn progress_line(progress: Progress, elapsed: Duration) -> String {
    let mut parts = Vec::new();
    if progress.states > 0 {
        parts.push(counted(progress.states, "state"));
    } else if progress.steps > 0 {
        parts.push(counted(progress.steps, "step"));
    }
    parts.extend(progress.memory.map(megabytes));
    parts.push(format!("{} s", elapsed.as_secs()));
    format!("{}: {}", progress.phase, parts.join(", "))
}
