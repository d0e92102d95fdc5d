//! Running the ticks that are due, each after the game's turn.

use super::pawns::Pawn;
use super::{Server, Site, VIEWER};
use crate::game::{Acting, Turn};
use crate::limits::MAX_CATCH_UP_SECONDS;
use crate::{Cause, Event, PawnId};
use surefoot_sim::Tick;
use surefoot_sim::collision::Surroundings;
use surefoot_sim::level::Simulator;

impl Server {
    pub(crate) fn begin_frame(&mut self, seconds: f64) {
        // Frames of exactly one tick must not alternate between none and two through rounding.
        const ROUNDING: f64 = 1.0e-4;
        self.refresh();
        let due = self.accumulator.min(1.0 - 2.0 * ROUNDING)
            + seconds.min(MAX_CATCH_UP_SECONDS) * self.common.settings.pace();
        self.due = (due + ROUNDING) as u64;
        self.accumulator = due - self.due as f64;
    }

    /// Makes `ticks` due at once. After them, pawns are drawn exactly where they are.
    pub fn begin_steps(&mut self, ticks: u64) {
        self.refresh();
        (self.due, self.accumulator) = (ticks, 1.0);
    }

    /// Runs `ticks` at once, for a game that takes no turns.
    pub fn step(&mut self, ticks: u64) {
        self.begin_steps(ticks);
        while self.next_turn().is_some() {}
    }

    pub(crate) fn next_turn(&mut self) -> Option<Turn> {
        if std::mem::take(&mut self.in_turn) {
            self.run_tick();
        }
        self.due = self.due.checked_sub(1)?;
        let tick = self.tick + 1;
        self.pawns.iter_mut().for_each(|pawn| pawn.take_input(tick));
        self.in_turn = true;
        Some(Turn { tick, is_replay: false, is_last: self.due == 0 })
    }

    pub(crate) fn acting(&self, id: PawnId) -> Option<Acting> {
        self.pawn(id).filter(|_| self.in_turn).map(|pawn| pawn.body.acting(pawn.ran.0, &pawn.rules))
    }

    fn run_tick(&mut self) {
        self.record_changes();
        self.tick = self.tick + 1;
        self.common.stats.ticks_run += 1;
        self.step_props();
        let (tick, common) = (self.tick, &mut self.common);
        // A change that a client has yet to hear of is about this recent.
        let is_recent = |since: Tick| since > Tick(0) && (tick - since) as f64 <= common.settings.pace();
        let mut fallen = Vec::new();
        for (&place_id, Site { place, crowd, candidates, edited, solvers, .. }) in &mut self.sites {
            let is_here = |pawn: &Pawn| pawn.place == place_id;
            crowd.rebuild(self.pawns.iter().filter(|pawn| is_here(pawn)).map(Pawn::occupant));
            for (index, pawn) in self.pawns.iter_mut().filter(|pawn| is_here(pawn)).enumerate() {
                let input = pawn.ran.0;
                let surroundings =
                    Surroundings { place, crowd, own_index: Some(index as u32), mask: pawn.info.mask, tick };
                pawn.body.tick(&input, &pawn.rules, &common.settings.smoothing, surroundings, candidates);
                if self.replay.is_some() && pawn.info.player != Some(VIEWER) {
                    pawn.follow_claim();
                } else if pawn.inputs.claim().is_some() {
                    pawn.forgive(common.settings.server.forgiveness, surroundings, candidates);
                }
                let (occupant, ruled) = (pawn.occupant(), pawn.ruled);
                pawn.inputs.check_prediction(&pawn.body, || {
                    let near = occupant.capsule.bounds().grown(glam::DVec3::splat(4.0 * occupant.capsule.radius));
                    let is_crowded = crowd.within(near, Some(index as u32)).any(|(_, it)| it.layers != 0);
                    let mut is_near_prop = false;
                    place.near(near, |it| {
                        is_near_prop |= it.prop().is_some_and(|prop| prop.simulator == Simulator::Server)
                    });
                    let suspects = [
                        (is_recent(ruled), Cause::Rules),
                        (is_crowded || is_near_prop, Cause::Contact),
                        (is_recent(*edited), Cause::Level),
                        (!pawn.body.game.is_empty(), Cause::Script),
                    ];
                    suspects
                        .into_iter()
                        .find(|(is_likely, _)| *is_likely)
                        .map_or(Cause::Unexplained, |(_, cause)| cause)
                });
                if solvers.0.iter().any(|solver| solver.props().len() > 0)
                    && let Some(pusher) = pawn.body.pusher(&pawn.rules, &input)
                {
                    solvers.0.iter_mut().for_each(|solver| solver.shove(place, &pusher, &common.settings.pushing));
                }
                pawn.body.announce_cues(pawn.id, &mut common.events);
                crowd.update(index, occupant);
                if pawn.body.state.position.y < pawn.rules.values.kill_height && !pawn.body.state.noclip {
                    fallen.push(pawn.id);
                }
            }
        }
        self.tell_news();
        self.record_tick();
        if self.replay.is_some() {
            return self.replay_next();
        }
        fallen.into_iter().for_each(|id| self.recover_fallen(id));
        self.remove_lost_props();
        self.close_empty_places();
    }

    fn recover_fallen(&mut self, id: PawnId) {
        self.respawn(id, None);
        self.common.events.push_back(Event::Fell(id));
    }
}
