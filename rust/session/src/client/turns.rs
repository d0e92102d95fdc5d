//! Replaying and predicting ticks, each after the game's turn.

use super::Client;
use super::predictor::{Predictor, Scene};
use crate::game::{Acting, Effect, GameError, GameState, News, SharedState, Turn};
use crate::{Appearance, PawnId, PlaceId};
use surefoot_sim::Tick;
use surefoot_sim::mover::{Input, PawnState};

impl Client {
    pub(super) fn predicting(&mut self) -> Option<(&mut Predictor, Scene<'_>)> {
        let predictor = self.predictor.as_mut()?;
        let mask = self.pawns.get(&predictor.id)?.info.mask;
        let (place, smoothing) = (&self.level.place, &self.common.settings.smoothing);
        Some((
            predictor,
            Scene { place, crowd: &self.crowd, mask, rules: &self.rules, smoothing, candidates: &mut self.candidates },
        ))
    }

    pub(crate) fn next_turn(&mut self) -> Option<Turn> {
        if let Some((turn, input)) = self.turn.take() {
            if let Some((predictor, mut scene)) = self.predicting() {
                predictor.run(turn, input, &mut scene);
            }
            if !turn.is_replay {
                self.step_props(turn.tick);
                self.predictor.iter_mut().for_each(|it| it.body.announce_cues(it.id, &mut self.common.events));
            }
        }
        let replayed = self.predictor.as_mut().and_then(|predictor| predictor.next_replayed(&self.rules));
        let (tick, input) = replayed.or_else(|| self.next_predicted())?;
        Some(self.turn.insert((Turn { tick, is_replay: replayed.is_some(), is_last: false }, input)).0)
    }

    fn next_predicted(&mut self) -> Option<(Tick, Input)> {
        let timing = self.timing();
        let tick = self.clock.as_mut().filter(|_| !self.ended)?.poll_tick(timing)?;
        self.common.stats.ticks_run += 1;
        let (last, first_in_time) = self.frame_start;
        let missed = (tick < first_in_time).then_some(tick - last);
        let input =
            self.predictor.as_mut().map(|it| it.next_input(missed, tick.0 as f64 - self.seen_time, &self.rules));
        Some((tick, input.unwrap_or_default()))
    }

    fn own(&self, id: PawnId) -> Option<&Predictor> {
        self.predictor.as_ref().filter(|predictor| predictor.id == id)
    }

    fn own_in_turn(&mut self, id: PawnId) -> Option<&mut Predictor> {
        self.predictor.as_mut().filter(|predictor| predictor.id == id && self.turn.is_some())
    }

    pub(crate) fn acting(&self, id: PawnId) -> Option<Acting> {
        Some(self.own(id)?.body.acting(self.turn?.1, &self.rules))
    }

    pub(crate) fn game_state(&self, id: PawnId) -> Option<&SharedState> {
        self.own(id).map(|predictor| &predictor.body.game)
    }

    pub(crate) fn settled_game_state(&self) -> Option<&GameState> {
        self.predictor.as_ref().map(Predictor::settled_game_state)
    }

    pub(crate) fn set_game_state(&mut self, id: PawnId, state: SharedState) -> Result<(), GameError> {
        self.own_in_turn(id).ok_or(GameError::NotHere)?.body.game = state;
        Ok(())
    }

    pub(crate) fn change_state(&mut self, id: PawnId, change: impl FnOnce(&mut PawnState)) -> bool {
        self.own_in_turn(id).is_some_and(|predictor| predictor.change_state(change))
    }

    pub(crate) fn play_effect(&mut self, effect: Effect) -> Result<(), GameError> {
        let owner = effect.source.and_then(|source| self.own(source.owner?));
        let (turn, _) = owner.and(self.turn).ok_or(GameError::NotHere)?;
        effect.placement.validate()?;
        if self.played.predict(&effect, turn.tick) {
            self.common.news.push(News::Effect(effect.into()));
        }
        Ok(())
    }

    /// In a turn it is what the server will use, and otherwise what is drawn.
    pub(crate) fn view_time(&self, _viewer: Option<PawnId>) -> Option<f64> {
        let settings = &self.common.settings;
        let rewound = self.turn.filter(|(_, input)| input.view_lag > 0 && settings.longest_rewind() > 0.0);
        Some(rewound.map_or(self.remote_time(), |(turn, input)| settings.view_time(turn.tick, &input)))
    }

    pub(crate) fn posed_tick(&self) -> Tick {
        self.turn.map_or(self.tick(), |(turn, _)| turn.tick + -1)
    }

    pub(crate) fn visit_pawns(
        &self,
        _viewer: (PlaceId, Option<PawnId>),
        time: Option<f64>,
        mut visit: impl FnMut(PawnId, u32, Appearance),
    ) {
        for (&id, known) in &self.pawns {
            let past = || {
                known.remote.appearance(time?, self.posed_tick().0 as f64, &self.level.place, self.rules.tick_seconds)
            };
            let seen = self.own(id).map(|own| own.body.exactly(&self.rules)).or_else(past);
            seen.into_iter().for_each(|seen| visit(id, known.info.layers, seen));
        }
    }
}
