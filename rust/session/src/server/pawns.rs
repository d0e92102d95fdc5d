//! Making, changing and removing pawns.

use super::Server;
use super::inputs::InputBuffer;
use crate::allowance::Allowance;
use crate::body::Body;
use crate::game::Names;
use crate::limits::MAX_PAWNS;
use crate::protocol::{FromServer, Record};
use crate::remote::Remote;
use crate::{Appearance, Cause, Controls, Event, PawnId, PawnInfo, PawnSource, PlaceId, PlayerId};
use glam::DVec3;
use std::sync::Arc;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Nearby, Occupant, Surroundings};
use surefoot_sim::map::Spawn;
use surefoot_sim::mover::{Angle, Input, PawnState, Rules};

pub(super) struct Pawn {
    pub id: PawnId,
    pub info: PawnInfo,
    pub place: PlaceId,
    pub body: Body,
    pub rules: Arc<Rules>,
    pub inputs: InputBuffer,
    /// How far it has been let off, in metres.
    forgiven: Allowance,
    /// Before the server's limits.
    pub requested_scale: f64,
    /// Where a pawn that was placed in the level respawns, while it is in that place.
    pub home: Option<(PlaceId, Spawn)>,
    /// When its rules last changed.
    pub ruled: Tick,
    /// What its latest tick ran on: the input, and where it was let off to.
    pub ran: (Input, Option<DVec3>),
    /// As the latest snapshots have shown it.
    pub past: Remote,
    names: Option<Names>,
}

impl Pawn {
    pub fn occupant(&self) -> Occupant {
        self.body.occupant(&self.rules, self.info.layers)
    }

    /// Moves it to where its client says it is, if `radius` metres a second cover that and nothing is in the way.
    pub fn forgive(&mut self, radius: f64, surroundings: Surroundings, candidates: &mut Candidates) {
        let (capsule, state) = (self.occupant().capsule, self.body.state);
        let Some(claim) = self.inputs.claim().filter(|claim| claim.distance(state.position) <= radius && !state.frozen)
        else {
            return;
        };
        let (error, now) = (claim - state.position, surroundings.tick.0 as f64 * self.rules.tick_seconds);
        let mut nearby = Nearby::new(surroundings, self.rules.tick_seconds, candidates);
        if nearby.sweep_with_skin(capsule, self.rules.hull(state.scale).skin(), error).is_none()
            && self.forgiven.take(error.length(), now, (radius, radius))
        {
            self.follow_claim();
        }
    }

    pub fn follow_claim(&mut self) {
        let (state, claim) = (&mut self.body.state, self.inputs.claim());
        if let Some(claim) = claim {
            state.ground.iter_mut().for_each(|ground| ground.height += claim.y - state.position.y);
            state.position = claim;
        }
        self.ran.1 = claim;
    }

    pub fn take_input(&mut self, tick: Tick) {
        let input = match &mut self.body.controls {
            Some(controls) => controls.sample(),
            None => self.inputs.take(tick, &self.rules),
        };
        self.ran = (input, None);
    }
}

/// Why a pawn was not added.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpawnError {
    #[error("the world has its limit of {MAX_PAWNS} pawns")]
    TooMany,
    #[error("player {0} is not in this world, or has a pawn already")]
    NoVacancy(u32),
    #[error("its position is not a finite point within the world")]
    OutOfRange,
}

impl Server {
    /// Adds a pawn in its player's place, near `wanted`, or else near a spawn point, where it overlaps no other.
    pub fn spawn(&mut self, info: PawnInfo, wanted: Option<Spawn>) -> Result<PawnId, SpawnError> {
        let place = info.player.map_or(PlaceId::DEFAULT, |player| self.place_of_player(player));
        let id = self.place_pawn(info, place, wanted.unwrap_or(Spawn { position: DVec3::ZERO, yaw: 0.0 }))?;
        self.respawn(id, wanted);
        Ok(id)
    }

    /// Adds a pawn exactly at `home`. One that was placed in the level also respawns there.
    pub fn place_pawn(&mut self, info: PawnInfo, place: PlaceId, home: Spawn) -> Result<PawnId, SpawnError> {
        let id = PawnId(self.next_pawn);
        self.add_pawn(id, info, place, home)?;
        self.next_pawn += 1;
        Ok(id)
    }

    /// No pawn may have `id` already.
    pub(super) fn add_pawn(
        &mut self,
        id: PawnId,
        info: PawnInfo,
        place: PlaceId,
        home: Spawn,
    ) -> Result<(), SpawnError> {
        self.refresh();
        let state = PawnState { yaw: Angle::from_radians(home.yaw), ..PawnState::at(home.position) };
        if self.pawns.len() >= MAX_PAWNS {
            return Err(SpawnError::TooMany);
        } else if !state.is_valid() || !self.sites.contains_key(&place) {
            return Err(SpawnError::OutOfRange);
        }
        let mut requested_scale = 1.0;
        if let Some(player_id) = info.player {
            let player = self.players.get_mut(&player_id).filter(|player| player.pawn.is_none());
            let player = player.ok_or(SpawnError::NoVacancy(player_id.0))?;
            (player.pawn, player.place, requested_scale) = (Some(id), place, player.requested_scale);
        }
        let hasher = info.player.and_then(|player| self.guest(player)).map(|guest| guest.hasher);
        let index = self.pawns.partition_point(|pawn| pawn.id < id);
        self.broadcast(Some(place), &FromServer::Pawn(id, info.clone()));
        self.common.events.push_back(Event::PawnAdded(id, info.clone()));
        self.pawns.insert(
            index,
            Pawn {
                id,
                home: matches!(info.source, PawnSource::Placed(_)).then_some((place, home)),
                place,
                body: Body::new(
                    state,
                    self.replay.is_none() && info.player.is_none_or(|player| player == PlayerId::HOST),
                ),
                info,
                rules: self.common.settings.rules.clone(),
                inputs: InputBuffer::new(
                    Input { yaw: state.yaw, ..Input::default() },
                    self.tick,
                    hasher.unwrap_or_default(),
                ),
                forgiven: Allowance::FULL,
                requested_scale,
                ruled: Tick(0),
                ran: (Input { yaw: state.yaw, ..Input::default() }, None),
                past: Remote::default(),
                names: None,
            },
        );
        self.enforce_rules_on(index);
        Ok(())
    }

    pub fn despawn(&mut self, id: PawnId) {
        let Some(index) = self.pawn_index(id) else { return };
        self.clear_game_state(id);
        let pawn = self.pawns.remove(index);
        if let Some(player) = pawn.info.player.and_then(|player| self.players.get_mut(&player)) {
            player.pawn = None;
        }
        // A player on the way to a place hears nothing of it yet, but has brought their pawn along.
        let traveller = pawn.info.player.filter(|&player| self.guest(player).is_some_and(|guest| !guest.arrived));
        traveller.into_iter().for_each(|player| self.tell(player, &FromServer::PawnGone(id)));
        self.broadcast(Some(pawn.place), &FromServer::PawnGone(id));
        self.common.events.push_back(Event::PawnRemoved(id));
    }

    /// Puts a pawn at rest near `wanted`, its home or a spawn point, in that order.
    pub fn respawn(&mut self, id: PawnId, wanted: Option<Spawn>) {
        let Some(index) = self.pawn_index(id) else { return };
        let home = self.pawns[index].home.filter(|(place, _)| *place == self.pawns[index].place);
        let spawn = self.free_spawn(index, wanted.or(home.map(|(_, home)| home)));
        self.teleport(id, spawn.position, Some(spawn.yaw));
    }

    /// `facing` is a yaw in radians. Returns false, and changes nothing, for a position outside the world.
    pub fn teleport(&mut self, id: PawnId, position: DVec3, facing: Option<f64>) -> bool {
        self.change_state(id, |state| state.teleport(position, facing.map(Angle::from_radians)))
    }

    /// Lets `change` edit a pawn's state. Returns false, and changes nothing, if the result is not valid.
    pub fn change_state(&mut self, id: PawnId, change: impl FnOnce(&mut PawnState)) -> bool {
        // What a turn does, the client may have done too. Its hash will tell.
        let in_turn = self.in_turn;
        let Some(pawn) = self.pawn_mut(id) else { return false };
        let before = pawn.body.state;
        let is_valid = pawn.body.change_state(change);
        if pawn.body.state != before && !in_turn {
            pawn.inputs.dispute = Some(Cause::Server);
        }
        if pawn.body.state.teleports != before.teleports {
            pawn.body.arrive();
        }
        is_valid
    }

    /// Asks for a scale. Returns the one that the server's limits grant.
    pub fn request_scale(&mut self, id: PawnId, scale: f64) -> f64 {
        if let Some(index) = self.pawn_index(id) {
            self.pawns[index].requested_scale = scale;
            if let Some(player) = self.pawns[index].info.player.and_then(|player| self.players.get_mut(&player)) {
                player.requested_scale = scale;
            }
            self.enforce_rules_on(index);
        }
        self.common.settings.server.granted_scale(scale)
    }

    pub fn set_layers(&mut self, id: PawnId, layers: u32, mask: u32) {
        let Some(pawn) = self.pawn_mut(id).filter(|pawn| (pawn.info.layers, pawn.info.mask) != (layers, mask)) else {
            return;
        };
        (pawn.info.layers, pawn.info.mask) = (layers, mask);
        self.announce_change(id);
    }

    /// Makes a pawn that belongs to nobody the host's own, if the host has none.
    pub fn give_to_host(&mut self, id: PawnId) {
        let Some(index) = self.pawn_index(id).filter(|&index| self.pawns[index].info.player.is_none()) else { return };
        let Some(host) = self.players.get_mut(&PlayerId::HOST).filter(|host| host.pawn.is_none()) else { return };
        (host.pawn, host.place) = (Some(id), self.pawns[index].place);
        self.pawns[index].info.player = Some(PlayerId::HOST);
        if host.requested_scale != 1.0 {
            self.pawns[index].requested_scale = host.requested_scale;
        }
        self.enforce_rules_on(index);
        self.announce_change(id);
    }

    fn announce_change(&mut self, id: PawnId) {
        let Some((place, info)) = self.pawn(id).map(|pawn| (pawn.place, pawn.info.clone())) else { return };
        self.broadcast(Some(place), &FromServer::Pawn(id, info.clone()));
        self.common.events.push_back(Event::PawnChanged(id, info));
    }

    /// A hash of every pawn's exact state. Two runs that have not diverged have the same.
    pub fn state_hash(&self) -> u64 {
        let rows = self.pawns.iter().map(|pawn| pawn.body.state.to_row().map(u64::to_le_bytes));
        rows.fold(0, |hash, row| xxhash_rust::xxh3::xxh3_64_with_seed(row.as_flattened(), hash))
    }

    pub fn state(&self, id: PawnId) -> Option<&PawnState> {
        self.pawn(id).map(|pawn| &pawn.body.state)
    }

    pub(crate) fn controls_mut(&mut self, id: PawnId) -> Option<&mut Controls> {
        self.pawn_mut(id)?.body.controls.as_mut()
    }

    pub(crate) fn appearance(&self, id: PawnId) -> Option<Appearance> {
        self.pawn(id).map(|pawn| pawn.body.appearance(&pawn.rules, self.fraction()))
    }

    pub(crate) fn pawn_ids(&self) -> impl Iterator<Item = PawnId> {
        self.pawns.iter().map(|pawn| pawn.id)
    }

    pub(super) fn pawn_index(&self, id: PawnId) -> Option<usize> {
        self.pawns.binary_search_by_key(&id, |pawn| pawn.id).ok()
    }

    pub(crate) fn set_names(&mut self, id: PawnId, names: Names) {
        self.pawn_mut(id).into_iter().for_each(|pawn| pawn.names = Some(names.clone()));
    }

    pub(super) fn check_names(&mut self, player: PlayerId, id: PawnId, theirs: &Names) {
        let ours = self.pawn(id).filter(|pawn| pawn.info.player == Some(player)).and_then(|pawn| pawn.names.as_ref());
        if let Some(kind) = ours.and_then(|ours| ours.conflict(theirs)) {
            let reason =
                format!("This game's player has other {kind} than the server's. Use the same version of the game.");
            self.dismiss(player, reason);
        }
    }

    pub(super) fn pawn(&self, id: PawnId) -> Option<&Pawn> {
        self.pawn_index(id).map(|index| &self.pawns[index])
    }

    pub(super) fn pawn_mut(&mut self, id: PawnId) -> Option<&mut Pawn> {
        self.pawn_index(id).map(|index| &mut self.pawns[index])
    }
}
