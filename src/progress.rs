//! How far a run is, shown on a terminal once it has lasted a second.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const DELAY: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// What is being done, and to how many things. A process has one terminal, so it has one of these.
static STAGE: Mutex<(&str, usize)> = Mutex::new(("listing files", 0));
static DONE: AtomicUsize = AtomicUsize::new(0);

/// `total` is 0 for work that is not counted.
pub(crate) fn begin(stage: &'static str, total: usize) {
    *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = (stage, total);
    DONE.store(0, Ordering::Relaxed);
}

pub(crate) fn advance() {
    DONE.fetch_add(1, Ordering::Relaxed);
}

/// Shows the progress of `work` on standard error, and clears the line before it returns.
pub(crate) fn shown<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return work();
    }
    std::thread::scope(|threads| {
        let (_working, ended) = mpsc::channel::<()>();
        threads.spawn(move || display(|wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout), io::stderr()));
        work()
    })
}

fn display(mut goes_on_after: impl FnMut(Duration) -> bool, mut out: impl Write) -> io::Result<()> {
    if !goes_on_after(DELAY) {
        return Ok(());
    }
    loop {
        let (stage, total) = *STAGE.lock().unwrap_or_else(PoisonError::into_inner);
        let count =
            if total == 0 { String::new() } else { format!(" {}/{total}", DONE.load(Ordering::Relaxed).min(total)) };
        out.write_all(format!("{CLEAR_LINE}ekslint: {stage}{count}").as_bytes())?;
        if !goes_on_after(REFRESH) {
            return out.write_all(CLEAR_LINE.as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown_for(mut left: Duration) -> String {
        let mut out = Vec::new();
        display(|wait| left.checked_sub(wait).map(|rest| left = rest).is_some(), &mut out).expect("memory takes it");
        String::from_utf8_lossy(&out).into_owned()
    }

    #[test]
    fn only_a_long_run_shows_a_line_and_then_clears_it() {
        begin("reading files", 3);
        advance();
        assert_eq!(shown_for(Duration::from_millis(990)), "");
        assert_eq!(shown_for(Duration::from_millis(1050)), "\r\x1b[Kekslint: reading files 1/3\r\x1b[K");
    }
}
