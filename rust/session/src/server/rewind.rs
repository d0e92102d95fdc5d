//! The pawns as a player saw them, for lag compensation.

use super::Server;
use crate::{Appearance, PawnId, PlaceId};
use surefoot_sim::Tick;

impl Server {
    /// `None` for a viewer who sees the present.
    pub(crate) fn view_time(&self, viewer: Option<PawnId>) -> Option<f64> {
        /// How far behind the newest snapshot a client on a good link draws the others.
        const USUAL_DELAY_TICKS: f64 = 1.5;
        let (pawn, settings) = (self.pawn(viewer?)?, &self.common.settings);
        let round_trip = self.round_trip(pawn.info.player?).filter(|_| settings.longest_rewind() > 0.0)?;
        Some(match self.in_turn && pawn.ran.0.view_lag > 0 {
            true => settings.view_time(self.acting_tick(), &pawn.ran.0),
            // As for a shot that an RPC has just asked for.
            false => {
                self.tick.0 as f64 - (round_trip * settings.pace() + USUAL_DELAY_TICKS).min(settings.longest_rewind())
            }
        })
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
        (place, viewer): (PlaceId, Option<PawnId>),
        time: Option<f64>,
        mut visit: impl FnMut(PawnId, u32, Appearance),
    ) {
        for pawn in self.pawns.iter().filter(|pawn| pawn.place == place) {
            let past = time.filter(|_| Some(pawn.id) != viewer).and_then(|time| {
                pawn.past.appearance(time, self.tick.0 as f64, &self.sites[&pawn.place].place, pawn.rules.tick_seconds)
            });
            visit(pawn.id, pawn.info.layers, past.unwrap_or_else(|| pawn.body.exactly(&pawn.rules)));
        }
    }
}
