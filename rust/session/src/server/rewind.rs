//! The pawns as a player saw them, for lag compensation.

use super::Server;
use crate::{Appearance, PawnId};
use surefoot_sim::Tick;

impl Server {
    /// `None` for a viewer who sees the present.
    pub(crate) fn view_time(&self, viewer: Option<PawnId>) -> Option<f64> {
        let (input, settings) = (self.pawn(viewer?)?.ran.0, &self.common.settings);
        (input.view_lag > 0 && settings.longest_rewind() > 0.0).then(|| settings.view_time(self.acting_tick(), &input))
    }

    /// The tick of the turn that is open, or else the latest.
    pub(crate) fn acting_tick(&self) -> Tick {
        self.tick + i64::from(self.in_turn)
    }

    pub(crate) fn posed_tick(&self) -> Tick {
        self.tick
    }

    /// Calls `visit` with each pawn and its layers. The viewer's own is never rewound.
    pub(crate) fn visit_pawns(
        &self,
        viewer: Option<PawnId>,
        time: Option<f64>,
        mut visit: impl FnMut(PawnId, u32, Appearance),
    ) {
        for pawn in &self.pawns {
            let past = time.filter(|_| Some(pawn.id) != viewer).and_then(|time| {
                pawn.past.appearance(time, self.tick.0 as f64, &self.sites[&pawn.place].place, pawn.rules.tick_seconds)
            });
            visit(pawn.id, pawn.info.layers, past.unwrap_or_else(|| pawn.body.exactly(&pawn.rules)));
        }
    }
}
