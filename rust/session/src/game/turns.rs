//! A frame in phases, so that the game can act in the middle of each tick without the session being borrowed.

use super::{Effect, EntityId, GameState, News, Placement, Replica, SharedState};
use crate::limits::{
    MAX_ANCHOR_DEPTH, MAX_ENTITIES, MAX_GAME_STATE_BYTES, MAX_PREDICTED_SPAWNS, MAX_VALUE_BYTES, MAX_VALUE_DEPTH,
    MAX_VALUES,
};
use crate::session::either;
use crate::{Appearance, PawnId, PlaceId, Session};
use std::sync::Arc;
use surefoot_sim::Tick;
use surefoot_sim::level::WORLD_EXTENT;
use surefoot_sim::mover::{Input, PawnState};

/// The game's chance to act before a tick runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    /// The tick that runs when the turn ends.
    pub tick: Tick,
    /// A client has run this tick before, or had to skip it.
    pub is_replay: bool,
    /// No other follows in this frame. Only a server knows.
    pub is_last: bool,
}

/// A pawn as a turn finds it.
pub struct Acting {
    pub input: Input,
    /// Exactly as simulated, and looking where the input does.
    pub appearance: Appearance,
    pub teleports: u8,
}

/// Why a change to an entity, an effect or a [`GameState`] was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GameError {
    #[error("the place has its limit of {MAX_ENTITIES} entities")]
    TooManyEntities,
    #[error("it has more than {MAX_VALUES} shared variables")]
    TooManyValues,
    #[error("a value takes more than {MAX_VALUE_BYTES} bytes, or is nested more than {MAX_VALUE_DEPTH} deep")]
    ValueTooLarge,
    #[error(
        "its variables, spawns and triggers are over the limit of {MAX_GAME_STATE_BYTES} bytes or {MAX_PREDICTED_SPAWNS} \
         spawns, or a value is nested more than {MAX_VALUE_DEPTH} deep"
    )]
    StateTooLarge,
    #[error("a transform is not finite, or is more than {WORLD_EXTENT} m from the origin")]
    OutOfRange,
    #[error("it would be attached to itself, or below more than {MAX_ANCHOR_DEPTH} others")]
    Loop,
    #[error("it is not an entity of this world")]
    Unknown,
    #[error("only the server can do that, or a mover's own tick")]
    NotHere,
    #[error("its place is not loaded")]
    NoPlace,
    #[error("its target is in another place")]
    Elsewhere,
}

impl Session {
    /// Lets `seconds` of real time pass, for a game that takes no turns.
    pub fn advance(&mut self, seconds: f64) {
        self.begin_frame(seconds);
        while self.next_turn().is_some() {}
        self.end_frame();
    }

    /// Lets `seconds` of real time pass. Call [`next_turn`](Self::next_turn) until it has none, and then
    /// [`end_frame`](Self::end_frame).
    pub fn begin_frame(&mut self, seconds: f64) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let now = self.common().now + seconds;
        (self.common_mut().now, self.common_mut().frame_seconds) = (now, seconds);
        self.receive_held(now);
        either!(self, role => role.begin_frame(seconds));
    }

    /// Runs the tick of the turn that is open, and opens the next that is due.
    pub fn next_turn(&mut self) -> Option<Turn> {
        either!(self, role => role.next_turn())
    }

    /// Queues the packets that follow from the frame.
    pub fn end_frame(&mut self) {
        either!(self, role => role.end_frame());
        self.advance_avatars();
        let common = self.common_mut();
        let (now, seconds) = (common.now, common.frame_seconds);
        common.outbox.extend(std::iter::from_fn(|| common.fake.outgoing.poll(now)));
        self.advance_playback(seconds);
        self.sample_figures();
    }

    /// `None` outside a turn, and for a pawn that is not simulated here.
    pub fn acting(&self, pawn: PawnId) -> Option<Acting> {
        either!(self, role => role.acting(pawn))
    }

    /// As the game last gave it, unless a correction has replaced that. `None` for a pawn that is not simulated here.
    pub fn game_state(&self, pawn: PawnId) -> Option<&Arc<GameState>> {
        either!(self, role => role.game_state(pawn)).map(|shared| &shared.state)
    }

    /// The oldest that a correction may yet go back to.
    pub fn settled_game_state(&self) -> Option<&GameState> {
        self.client()?.settled_game_state()
    }

    pub fn set_game_state(&mut self, pawn: PawnId, state: Arc<GameState>) -> Result<(), GameError> {
        let state = SharedState::new(state)?;
        either!(self, role => role.set_game_state(pawn, state))
    }

    /// As [`Server::change_state`](crate::Server::change_state). A client may do it to its own pawn, in a turn.
    pub fn change_state(&mut self, pawn: PawnId, change: impl FnOnce(&mut PawnState)) -> bool {
        either!(self, role => role.change_state(pawn, change))
    }

    /// It comes back as [`News::Effect`], once, on every peer in `place`. A client may do it for its own pawn, in a turn.
    pub fn play_effect(&mut self, place: PlaceId, effect: Effect) -> Result<(), GameError> {
        match self {
            Session::Server(server) => server.play_effect(place, effect),
            Session::Client(client) => client.play_effect(effect),
        }
    }

    /// The one that has this entity, if any does.
    pub fn replica_of(&self, id: EntityId) -> &Replica {
        match self {
            Session::Server(server) => server.replica(server.place_of(id).unwrap_or(PlaceId::DEFAULT)),
            Session::Client(client) => client.replica(),
        }
    }

    /// A client takes all that it knows of to be in its own place.
    pub fn place_of(&self, id: EntityId) -> Option<PlaceId> {
        self.server().map_or(Some(self.place_id()), |server| server.place_of(id))
    }

    /// What the game has yet to show. On a server that is only effects.
    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.common_mut().news)
    }

    /// On a client, calls `draw` with where each entity that has ever moved is on this frame.
    pub fn draw_entities(&self, draw: impl FnMut(EntityId, Placement)) {
        if let Some(client) = self.client() {
            client.draw_entities(draw);
        }
    }
}
