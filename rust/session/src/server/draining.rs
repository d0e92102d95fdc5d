//! Closing a server gently: nobody new may join, and those who are there get time to finish.

use super::Server;
use crate::{Code, Event, PlayerId};

pub(super) const FAREWELL: &str = "The server is restarting for an update. Join again in a moment.";

impl Server {
    /// Ends with [`Event::Quit`], after `server.drainSeconds` or once every guest has left.
    pub fn drain(&mut self, cause: &str) {
        self.refresh();
        let seconds = self.common.settings.server.drain_seconds;
        if self.closes_at.is_some() {
            return;
        }
        self.closes_at = Some(self.common.now + seconds);
        self.common.diagnostics.report(Code::Draining, "server", format!("the server is closing, because {cause}"));
        let notice = format!("The game has been updated. This server restarts within {seconds:.0} seconds.");
        Vec::from_iter(self.players.keys().copied()).into_iter().for_each(|id| self.notify(id, notice.clone()));
    }

    pub(super) fn finish_draining(&mut self) {
        let Some(time) = self.closes_at.filter(|time| time.is_finite()) else { return };
        if self.common.now >= time || self.players.keys().all(|id| *id == PlayerId::HOST) {
            self.closes_at = Some(f64::INFINITY);
            self.dismiss_all(FAREWELL);
            self.common.events.push_back(Event::Quit);
        }
    }
}
