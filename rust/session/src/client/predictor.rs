//! This player's pawn, run ahead of the server with the server's own step.

use crate::body::Body;
use crate::game::{GameState, SharedState, Turn};
use crate::limits::MAX_LEAD_TICKS;
use crate::protocol::{Record, stand_in};
use crate::{Appearance, PawnId};
use glam::DVec3;
use std::collections::VecDeque;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Place, Surroundings};
use surefoot_sim::mover::{self, Input, PawnState, Rules};
use surefoot_sim::view::StepSmoothing;

/// A correction is drawn as an offset that halves in this many seconds.
const CORRECTION_HALF_LIFE: f64 = 0.05;
/// One of more than this many hull heights is drawn at once.
const LONGEST_EASED_CORRECTION: f64 = 2.0;

/// What a predicted step needs.
pub(super) struct Scene<'a> {
    pub place: &'a Place,
    pub crowd: &'a Crowd,
    pub mask: u32,
    pub rules: &'a Rules,
    pub smoothing: &'a StepSmoothing,
    pub candidates: &'a mut Candidates,
}

impl<'a> Scene<'a> {
    fn surroundings(&self, tick: Tick) -> Surroundings<'a> {
        Surroundings { place: self.place, crowd: self.crowd, own_index: None, mask: self.mask, tick }
    }
}

/// A tick's input, and the state that it led to.
#[derive(Clone)]
struct Frame {
    input: Input,
    state: PawnState,
    game: SharedState,
}

struct Replay {
    /// The index of the frame that is to be worked out next.
    next: usize,
    /// The pawn as it was drawn.
    before: PawnState,
}

pub(super) struct Predictor {
    pub id: PawnId,
    pub body: Body,
    /// One for each tick from `first` to the present. It is never empty.
    frames: VecDeque<Frame>,
    first: Tick,
    replay: Option<Replay>,
    /// What is left to ease out of past corrections, in metres. It is separate from step smoothing.
    offset: DVec3,
}

impl Predictor {
    pub fn new(id: PawnId, tick: Tick, state: PawnState, game: SharedState) -> Self {
        let input = Input { yaw: state.yaw, pitch: state.pitch, ..Input::default() };
        let mut body = Body::new(state, true);
        body.game = game.clone();
        Self { id, body, replay: None, frames: [Frame { input, state, game }].into(), first: tick, offset: DVec3::ZERO }
    }

    fn present(&self) -> Tick {
        self.first + (self.frames.len() as i64 - 1)
    }

    /// `missed` counts the ticks in a row whose input cannot reach the server in time. The others are drawn `view_lag`
    /// ticks before the input's own.
    pub fn next_input(&mut self, missed: Option<i64>, view_lag: f64, rules: &Rules) -> Input {
        let last = &self.frames[self.frames.len() - 1].input;
        if let Some(ticks) = missed {
            return stand_in(last, ticks, rules);
        }
        // A pawn with no script to shoot is spared the bits.
        let view_lag = if self.body.game.is_empty() { 0 } else { (view_lag / Input::VIEW_LAG_STEP).round() as u16 };
        Input { view_lag, ..self.body.controls.as_mut().map(|controls| controls.sample()).unwrap_or_default() }
    }

    /// Runs the tick of a turn that has ended.
    pub fn run(&mut self, turn: Turn, input: Input, scene: &mut Scene) {
        let (body, surroundings) = (&mut self.body, scene.surroundings(turn.tick));
        if let Some(replay) = &mut self.replay {
            mover::step(&mut body.state, &input, scene.rules, surroundings, scene.candidates);
            self.frames[replay.next] = Frame { input, state: body.state, game: body.game.clone() };
            replay.next += 1;
            return;
        }
        body.tick(&input, scene.rules, scene.smoothing, surroundings, scene.candidates);
        if self.frames.len() > MAX_LEAD_TICKS {
            self.frames.pop_front();
            self.first = self.first + 1;
        }
        self.frames.push_back(Frame { input, state: body.state, game: body.game.clone() });
    }

    /// A teleport that is only replayed does not turn the view again.
    pub fn change_state(&mut self, change: impl FnOnce(&mut PawnState)) -> bool {
        let teleports = self.body.state.teleports;
        let is_valid = self.body.change_state(change);
        if self.body.state.teleports != teleports && self.replay.is_none() {
            self.body.arrive();
        }
        is_valid
    }

    /// For inputs that the server never got and that it is too late to send again.
    pub fn forget_inputs_after(&mut self, tick: Tick) {
        self.frames.truncate(usize::try_from(tick - self.first).map_or(usize::MAX, |index| index + 1));
    }

    /// Takes in a snapshot of `tick`, which has the true state unless the server saw that ours was right, and makes
    /// `present` the latest tick once any replay has run. Returns whether the prediction had been wrong.
    pub fn reconcile(
        &mut self,
        tick: Tick,
        truth: Option<(PawnState, SharedState)>,
        present: Tick,
        rules: &Rules,
    ) -> bool {
        let resized = present != self.present();
        // Inputs for ticks that were skipped come too late, so the server will have run its stand-ins.
        let (last, last_tick) = (self.frames[self.frames.len() - 1].clone(), self.present());
        let oldest = tick.max(present + -(MAX_LEAD_TICKS as i64));
        let skipped_to_past = (oldest - last_tick).max(0);
        if skipped_to_past > 0 {
            (self.first, self.frames) =
                (oldest, [Frame { input: stand_in(&last.input, skipped_to_past, rules), ..last.clone() }].into());
        }
        let known = self.frames.len();
        let fill =
            (self.present() - last_tick + 1..=present - last_tick).map(|ticks| stand_in(&last.input, ticks, rules));
        self.frames.extend(fill.map(|input| Frame { input, ..last.clone() }));
        self.frames.truncate((present - self.first + 1).max(1) as usize);

        let mut replay_from = known;
        let mut was_wrong = false;
        if let Some(index) = usize::try_from(tick - self.first).ok().filter(|&index| index < self.frames.len()) {
            self.frames.drain(..index);
            (self.first, replay_from) = (tick, known.saturating_sub(index));
            let predicted = &mut self.frames[0];
            if let Some(truth) = truth.filter(|(state, game)| {
                state.to_row() != predicted.state.to_row() || game.bytes != predicted.game.bytes
            }) {
                ((predicted.state, predicted.game), replay_from, was_wrong) = (truth, 1, true);
            }
        }
        if was_wrong || resized {
            self.replay = Some(Replay { next: replay_from.max(1), before: self.body.state });
        }
        was_wrong
    }

    /// The last tick that a replay which is about to run leaves as it was.
    pub fn replays_after(&self) -> Option<Tick> {
        self.replay.as_ref().map(|replay| self.first + (replay.next as i64 - 1))
    }

    /// Makes the pawn as it was before the next tick to replay, and returns that tick. After the last, it ends the replay.
    pub fn next_replayed(&mut self, rules: &Rules) -> Option<(Tick, Input)> {
        let Replay { next, before } = *self.replay.as_ref()?;
        let Some(frame) = self.frames.get(next) else {
            self.replay = None;
            self.show_replay(&before, rules);
            return None;
        };
        (self.body.state, self.body.game) = (self.frames[next - 1].state, self.frames[next - 1].game.clone());
        Some((self.first + next as i64, frame.input))
    }

    pub fn settled_game_state(&self) -> &GameState {
        &self.frames[0].game.state
    }

    /// Makes the replay's end the pawn's state, while the drawn pawn stays where it was.
    fn show_replay(&mut self, before: &PawnState, rules: &Rules) {
        let Frame { state, game, .. } = self.frames[self.frames.len() - 1].clone();
        self.body.game = game;
        let moved = state.position - before.position;
        self.body.state = state;
        self.body.previous.position += moved;
        self.offset -= moved;
        if state.teleports != before.teleports {
            self.body.arrive();
            self.offset = DVec3::ZERO;
        } else if self.offset.length() > LONGEST_EASED_CORRECTION * rules.hull(state.scale).stand_height {
            self.offset = DVec3::ZERO;
        }
    }

    pub fn fade_correction(&mut self, seconds: f64) {
        const GONE_METRES: f64 = 1.0e-5;
        self.offset *= 0.5f64.powf(seconds / CORRECTION_HALF_LIFE);
        if self.offset.length() < GONE_METRES {
            self.offset = DVec3::ZERO;
        }
    }

    /// Up to `count`, newest first.
    pub fn newest_inputs(&self, count: usize) -> Vec<Input> {
        self.frames.iter().rev().take(count).map(|frame| frame.input).collect()
    }

    pub fn state_at(&self, tick: Tick) -> &PawnState {
        usize::try_from(tick - self.first)
            .ok()
            .and_then(|index| self.frames.get(index))
            .map_or(&self.body.state, |frame| &frame.state)
    }

    pub fn appearance(&self, rules: &Rules, fraction: f64) -> Appearance {
        let appearance = self.body.appearance(rules, fraction);
        Appearance { position: appearance.position + self.offset, ..appearance }
    }
}
