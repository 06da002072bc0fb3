//! Putting off Ctrl-C while temporary files exist, so that none is left behind.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

struct Signals {
    /// A signal ends the process at once.
    is_free: Arc<AtomicBool>,
    /// The one that has come, or 0.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { is_free: Arc::new(AtomicBool::new(true)), pending: Arc::default() };
    #[cfg(unix)]
    let hang_up = [signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let hang_up = [];
    for &signal in TERM_SIGNALS.iter().chain(&hang_up) {
        // If this fails, the signal acts as it did.
        if flag::register_conditional_default(signal, Arc::clone(&signals.is_free)).is_ok() {
            drop(flag::register_usize(signal, Arc::clone(&signals.pending), signal as usize));
        }
    }
    signals
});

/// Runs `work`, and only then lets a signal that came meanwhile end the process. `work` can ask whether one has.
pub(super) fn put_off<T>(work: impl FnOnce(&dyn Fn() -> bool) -> T) -> T {
    let pending = || SIGNALS.pending.load(Ordering::SeqCst);
    SIGNALS.is_free.store(false, Ordering::SeqCst);
    let outcome = work(&|| pending() != 0);
    SIGNALS.is_free.store(true, Ordering::SeqCst);
    if pending() != 0 {
        drop(low_level::emulate_default_handler(pending() as i32));
    }
    outcome
}
