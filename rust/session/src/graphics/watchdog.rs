//! Tells when a window has stopped drawing, or its renderer keeps failing.

/// A window has stopped drawing, or its renderer keeps failing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alarm {
    Silent,
    Failing,
}

/// Watches one window for an [`Alarm`]. Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    silence: f64,
    /// How long errors have gone on, and how long ago the last one was.
    failure: Option<(f64, f64)>,
    raised: [bool; 2],
}

impl Watch {
    /// Takes in what has happened in the last `seconds`. Each alarm is raised once at most: silence after `patience`, and
    /// errors after a third of that.
    pub fn after(
        &mut self,
        seconds: f64,
        patience: f64,
        [is_visible, has_drawn, has_failed]: [bool; 3],
    ) -> Option<Alarm> {
        // A longer wait means that the whole machine slept.
        let seconds = if is_visible { seconds.min(1.0) } else { 0.0 };
        self.silence = if has_drawn { 0.0 } else { self.silence + seconds };
        self.failure = match (self.failure, has_failed) {
            (failure, true) => Some((failure.map_or(0.0, |(lasted, since)| lasted + since + seconds), 0.0)),
            (failure, false) => {
                failure.map(|(lasted, since)| (lasted, since + seconds)).filter(|(_, since)| *since < patience / 6.0)
            }
        };
        let is_failing = self.failure.is_some_and(|(lasted, _)| lasted >= patience / 3.0);
        let due = [(Alarm::Silent, self.silence >= patience), (Alarm::Failing, is_failing)]
            .into_iter()
            .filter(|(_, is_due)| *is_due);
        due.map(|(alarm, _)| alarm).find(|&alarm| !std::mem::replace(&mut self.raised[alarm as usize], true))
    }
}
