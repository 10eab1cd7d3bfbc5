//! What Ctrl-C and the system's limits do to the process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Requests to end. Until this is first used, they end the process as they do any other.
static REQUESTS: LazyLock<Requests> = LazyLock::new(|| {
    let requests =
        Requests { are_fatal: Arc::new(true.into()), has_come: Arc::default(), last: Arc::default() };
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        // The system refuses only signals that cannot be caught.
        let _ = flag::register_conditional_default(signal, requests.are_fatal.clone());
        let _ = flag::register_usize(signal, requests.last.clone(), signal as usize);
        let _ = flag::register(signal, requests.has_come.clone());
    }
    requests
});

struct Requests {
    are_fatal: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
    last: Arc<AtomicUsize>,
}

/// The signal that the terminal has gone, unless the process is to outlast that, as under `nohup`.
fn hangup() -> Option<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    (cfg!(unix) && mask.is_none_or(|ignored| ignored >> (SIGHUP - 1) & 1 == 0)).then_some(SIGHUP)
}

/// Lets `work` finish before a request to end takes effect.
pub(super) fn postponed<T>(work: impl FnOnce() -> T) -> T {
    let were_fatal = REQUESTS.are_fatal.swap(false, SeqCst);
    let result = work();
    REQUESTS.are_fatal.store(were_fatal, SeqCst);
    if were_fatal && let signal @ 1.. = REQUESTS.last.load(SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    result
}

/// A flag that is set when the process is asked to end, which from now on it does by itself.
pub(super) fn interruption() -> Arc<AtomicBool> {
    REQUESTS.are_fatal.store(false, SeqCst);
    REQUESTS.has_come.clone()
}

/// Turns the two signals by which a cap on memory or on file size would end the process into a status.
pub(super) fn survive_resource_limits() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGABRT, SIGXFSZ};

        // When memory runs out, the runtime says so and aborts.
        let status = super::context::Status::NoVerdict as i32;
        let _ = flag::register_conditional_shutdown(SIGABRT, status, Arc::new(true.into()));
        // Once this is caught, the write fails as on a full disk.
        let _ = flag::register(SIGXFSZ, Arc::default());
    }
}
