//! When the disk is looked at while nothing else happens. Few editors report changes to files that are not open.

use std::time::{Duration, Instant};

const SHORTEST: Duration = Duration::from_secs(2);
const LONGEST: Duration = Duration::from_secs(60);
/// A pause is so many times as long as the last look took, so that a large tree costs no more than a small one.
const PAUSE_PER_LOOK: u32 = 200;
/// A pause grows to this part of the time for which nobody has worked.
const IDLE_PER_PAUSE: u32 = 10;

pub(super) struct Rest {
    last_work: Instant,
    last_look: Instant,
    cost: Duration,
}

impl Rest {
    pub(super) fn new() -> Self {
        Self { last_work: Instant::now(), last_look: Instant::now(), cost: Duration::ZERO }
    }

    /// The editor has said something, or a file has changed.
    pub(super) fn note_work(&mut self) {
        self.last_work = Instant::now();
    }

    pub(super) fn note_look(&mut self, started: Instant) {
        self.cost = started.elapsed();
        self.last_look = Instant::now();
    }

    /// How long it is until the next look.
    pub(super) fn left(&self) -> Duration {
        let idle = self.last_look.saturating_duration_since(self.last_work);
        pause(self.cost, idle).saturating_sub(self.last_look.elapsed())
    }
}

fn pause(cost: Duration, idle: Duration) -> Duration {
    (cost * PAUSE_PER_LOOK).max(idle / IDLE_PER_PAUSE).clamp(SHORTEST, LONGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_the_tree_and_with_idleness() {
        let seconds = |cost, idle| pause(Duration::from_millis(cost), Duration::from_secs(idle)).as_secs();
        assert_eq!([seconds(1, 0), seconds(50, 0), seconds(1, 100), seconds(1, 86_400)], [2, 10, 10, 60]);
    }
}
