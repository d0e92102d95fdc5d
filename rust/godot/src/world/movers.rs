//! Which node stands for which pawn, and what passes between them on each frame.

use crate::convert::transform;
use crate::devices::Reading;
use crate::nodes::camera::follow_eyes;
use crate::nodes::mover::CharacterMover;
use crate::nodes::mover_link::SharedLink;
use glam::{DAffine3, Mat3};
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_prefs::Layer;
use surefoot_session::{Appearance, PawnId, PawnInfo, PawnSource, PlayerId, Session};

pub struct Bound {
    pub node: Gd<CharacterMover>,
    pub link: SharedLink,
    pub info: PawnInfo,
    /// What the devices last told it.
    reading: Reading,
    name: String,
}

impl Bound {
    pub fn is_present(&self) -> bool {
        self.link.borrow().in_tree
    }

    fn place(&self, appearance: Appearance, to_global: &DAffine3) -> Placement {
        let mut link = self.link.borrow_mut();
        let resized = (appearance.radius, appearance.height) != (link.appearance.radius, link.appearance.height);
        let leapt = appearance.position.distance(link.appearance.position) > appearance.height;
        (link.appearance, link.world_to_global) = (appearance, *to_global);
        // A node's rotation holds no more than f32.
        let turn = Mat3::from_rotation_y(appearance.yaw as f32).as_dmat3();
        let transform = transform(*to_global * DAffine3::from_mat3_translation(turn, appearance.position));
        Placement { node: self.node.clone(), link: self.link.clone(), transform, resized, leapt, is_for_turn: false }
    }
}

/// A change to a node, to be made once nothing is borrowed.
pub struct Placement {
    node: Gd<CharacterMover>,
    link: SharedLink,
    pub transform: Transform3D,
    resized: bool,
    /// It went too far in one frame to have walked there.
    leapt: bool,
    /// It is for a script to read, and will not be drawn.
    is_for_turn: bool,
}

impl Placement {
    pub fn apply(mut self) {
        if self.link.borrow().in_tree {
            self.node.set_global_transform(self.transform);
            self.link.borrow_mut().placed = Some(self.node.get_transform());
            if self.leapt {
                CharacterMover::skip_physics_motion(&self.node);
            }
            if self.resized {
                self.node.bind_mut().fit_capsule();
            }
            follow_eyes(&self.link, self.is_for_turn);
        }
    }
}

#[derive(Default)]
pub struct Movers {
    pub bound: BTreeMap<PawnId, Bound>,
    /// Movers that the game has put in the level and that stand for no pawn yet.
    pub unbound: Vec<Gd<CharacterMover>>,
    /// Pawns of such movers that a client has no node for yet.
    pub without_nodes: BTreeMap<PawnId, PawnInfo>,
    /// The field of view that was chosen, as of this revision of the preferences.
    field_of_view: (u64, Option<f32>),
    in_turn: bool,
}

impl Movers {
    pub fn node(&self, pawn: PawnId) -> Option<Gd<CharacterMover>> {
        self.bound.get(&pawn).filter(|bound| bound.is_present()).map(|bound| bound.node.clone())
    }

    pub fn nodes(&self) -> impl Iterator<Item = Gd<CharacterMover>> {
        self.pawns_and_nodes().map(|(_, node)| node)
    }

    pub fn pawns_and_nodes(&self) -> impl Iterator<Item = (PawnId, Gd<CharacterMover>)> {
        self.bound.iter().filter(|(_, bound)| bound.is_present()).map(|(&pawn, bound)| (pawn, bound.node.clone()))
    }

    pub fn info(&self, pawn: PawnId) -> Option<&PawnInfo> {
        self.bound.get(&pawn).map(|bound| &bound.info)
    }

    pub fn pawn_of(&self, player: PlayerId) -> Option<PawnId> {
        self.bound.iter().find(|(_, bound)| bound.info.player == Some(player)).map(|(&pawn, _)| pawn)
    }

    pub fn note_placed(&mut self, movers: Vec<Gd<CharacterMover>>) {
        if !movers.is_empty() {
            let known = self.bound.values().map(|bound| &bound.node).chain(&self.unbound);
            let mut known: rustc_hash::FxHashSet<_> = known.map(Gd::instance_id_unchecked).collect();
            self.unbound.extend(movers.into_iter().filter(|mover| known.insert(mover.instance_id())));
        }
    }

    pub fn bind(
        &mut self,
        pawn: PawnId,
        node: Gd<CharacterMover>,
        info: PawnInfo,
        session: &Session,
        to_global: &DAffine3,
    ) -> Option<Placement> {
        let link = node.bind().link.clone();
        link.borrow_mut().on_client = session.client().is_some();
        let mut bound = Bound { node, link, info, reading: Reading::default(), name: String::new() };
        let placement = Self::follow(pawn, &mut bound, session, to_global, self.field_of_view.1);
        let mut link = bound.link.borrow_mut();
        (link.facing, link.in_turn) = (link.appearance.yaw, self.in_turn);
        drop(link);
        self.bound.insert(pawn, bound);
        placement.map(|placement| Placement { resized: true, leapt: true, ..placement })
    }

    pub fn unbind(&mut self, pawn: PawnId) -> Option<Bound> {
        self.without_nodes.remove(&pawn);
        let bound = self.bound.remove(&pawn)?;
        let mut link = bound.link.borrow_mut();
        (link.is_local, link.on_client) = (false, false);
        drop(link);
        Some(bound)
    }

    pub fn change_info(&mut self, pawn: PawnId, info: PawnInfo, session: &Session) {
        if let Some(bound) = self.bound.get_mut(&pawn) {
            bound.info = info;
            Self::identify(pawn, bound, session);
        }
    }

    /// The pawns whose nodes the game has freed or taken out of the world.
    pub fn abandoned(&self, world: &Gd<Node3D>) -> Vec<PawnId> {
        let is_gone = |bound: &Bound| {
            let reentered = std::mem::take(&mut bound.link.borrow_mut().entered_tree);
            !bound.is_present() || (reentered && !world.is_ancestor_of(&bound.node))
        };
        self.bound.iter().filter(|(_, bound)| is_gone(bound)).map(|(&pawn, _)| pawn).collect()
    }

    /// The placed mover that a host without a player scene takes as their own.
    pub fn first_placed(&self) -> Option<PawnId> {
        let placed = || self.bound.iter().filter(|(_, bound)| matches!(bound.info.source, PawnSource::Placed(_)));
        placed().find(|(_, bound)| bound.link.borrow().reads_devices).or(placed().next()).map(|(&pawn, _)| pawn)
    }

    pub fn any_reads_devices(&self) -> bool {
        let is_steered_here = |bound: &Bound| bound.link.borrow().is_local || bound.info.player.is_none();
        self.bound.values().any(|bound| {
            (bound.link.borrow().reads_devices && is_steered_here(bound)) || bound.reading != Reading::default()
        })
    }

    pub fn read_devices(&mut self, reading: Reading, session: &mut Session) {
        for (&pawn, bound) in &mut self.bound {
            // A mover that stops reading them lets go of what they held.
            if let Some(controls) = session.controls_mut(pawn) {
                let link = bound.link.borrow();
                let reading = if link.reads_devices { reading.for_mover(&link) } else { Reading::default() };
                reading.apply(&std::mem::replace(&mut bound.reading, reading), controls);
            }
        }
    }

    /// Brings each link up to date, and returns the nodes that have to move.
    pub fn update(&mut self, session: &Session, to_global: &DAffine3, seconds: f64) -> Vec<Placement> {
        if self.field_of_view.0 != session.prefs().revision() {
            let is_chosen =
                session.prefs().find("client.view.fov").is_ok_and(|entry| entry.winner().0 != Layer::Default);
            self.field_of_view =
                (session.prefs().revision(), is_chosen.then_some(session.settings().client.field_of_view as f32));
        }
        let mut placements = Vec::with_capacity(self.bound.len());
        let present = self.bound.iter_mut().filter(|(_, bound)| bound.is_present());
        placements.extend(
            present.filter_map(|(&pawn, bound)| Self::follow(pawn, bound, session, to_global, self.field_of_view.1)),
        );
        self.bound.values().for_each(|bound| bound.link.borrow_mut().turn(seconds));
        placements
    }

    /// Returns the nodes of the simulated pawns, to be put exactly where those are.
    pub fn begin_turn(&mut self, session: &Session, to_global: &DAffine3) -> Vec<Placement> {
        self.set_in_turn(true);
        let acting = self
            .bound
            .iter()
            .filter(|(_, bound)| bound.is_present())
            .filter_map(|(&pawn, bound)| Some((bound, session.acting(pawn)?.appearance)));
        acting
            .map(|(bound, appearance)| Placement { is_for_turn: true, ..bound.place(appearance, to_global) })
            .collect()
    }

    pub fn end_turn(&mut self) {
        self.set_in_turn(false);
    }

    fn set_in_turn(&mut self, in_turn: bool) {
        self.in_turn = in_turn;
        self.bound.values().for_each(|bound| bound.link.borrow_mut().in_turn = in_turn);
    }

    fn identify(pawn: PawnId, bound: &mut Bound, session: &Session) {
        let mut link = bound.link.borrow_mut();
        link.player_id = bound.info.player.map_or(0, |player| player.0);
        link.is_local = bound.info.player.is_some() && session.local_pawn() == Some(pawn);
        let name = bound.info.player.and_then(|player| session.player_name(player)).unwrap_or_default();
        if bound.name != name {
            (bound.name, link.player_name) = (name.into(), name.into());
        }
    }

    fn follow(
        pawn: PawnId,
        bound: &mut Bound,
        session: &Session,
        to_global: &DAffine3,
        field_of_view: Option<f32>,
    ) -> Option<Placement> {
        Self::identify(pawn, bound, session);
        bound.link.borrow_mut().field_of_view = field_of_view;
        Some(bound.place(session.appearance(pawn)?, to_global))
    }
}
