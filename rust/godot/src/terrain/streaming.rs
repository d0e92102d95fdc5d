//! Keeps the nodes of a terrain's pieces in step with what is wanted, within a share of each frame.

use super::horizon::Outline;
use crate::worker::Worker;
use glam::DVec3;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};
use surefoot_sim::terrain::{Content, Land, Piece, View};

/// No further piece is added or freed in a frame that has spent this long.
const BUDGET: Duration = Duration::from_micros(500);
/// Likewise while the ground still has holes.
const FIRST_BUDGET: Duration = Duration::from_micros(1300);
/// How many pieces the worker may be ahead.
const BACKLOG: usize = 32;

#[derive(Clone)]
pub struct Order {
    pub land: Arc<Land>,
    pub view: View,
    pub ring: Option<Outline>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Piece(Piece),
    Ring(u64),
}

/// With the point in the map that its content is measured from.
pub struct Made {
    pub origin: DVec3,
    pub content: Content,
    pub is_ring: bool,
}

impl Order {
    /// `slack` is how far an eye may have moved, in metres.
    pub fn serves_for(&self, new: &Self, slack: f64) -> bool {
        let facts = |it: &Self| {
            (
                Arc::as_ptr(&it.land),
                it.view.eyes.len(),
                it.view.reach,
                it.view.detail,
                it.ring.as_ref().map(|it| it.key),
            )
        };
        facts(self) == facts(new)
            && self.view.eyes.iter().zip(&new.view.eyes).all(|(old, new)| old.distance(*new) < slack)
    }

    /// Sends what is not `known`, and returns all that is wanted.
    fn fulfil(&self, known: &FxHashSet<Key>, made: &SyncSender<(Key, Made)>) -> FxHashSet<Key> {
        let pieces = self.land.pieces(&self.view).into_iter().map(Key::Piece);
        let wanted: Vec<_> = pieces.chain(self.ring.iter().map(|it| Key::Ring(it.key))).collect();
        // It stops as soon as nobody is listening.
        _ = wanted.iter().filter(|key| !known.contains(key)).try_for_each(|&key| {
            let (origin, content) = match (key, &self.ring) {
                (Key::Piece(piece), _) => self.land.make(piece),
                (_, Some(it)) => (it.ring.centre, Content::Ground(it.ring.skin(&it.land.field))),
                (_, None) => return Ok(()),
            };
            made.send((key, Made { origin, content, is_ring: matches!(key, Key::Ring(_)) })).map_err(drop)
        });
        wanted.into_iter().collect()
    }
}

#[derive(Default)]
pub struct Stream {
    latest: Option<Order>,
    is_due: bool,
    /// Dropping it stops the worker.
    results: Option<Receiver<(Key, Made)>>,
    worker: Option<Worker<FxHashSet<Key>>>,
    /// `None` for a piece with nothing in it.
    nodes: FxHashMap<Key, Option<Gd<Node3D>>>,
    unshown: Vec<Gd<Node3D>>,
    /// Hidden, and yet to be freed.
    spent: Vec<Gd<Node3D>>,
    has_shown: bool,
}

impl Stream {
    pub fn latest(&self) -> Option<&Order> {
        self.latest.as_ref()
    }

    pub fn is_busy(&self) -> bool {
        self.latest.is_none() || self.is_due || self.worker.is_some()
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn ask(&mut self, order: Order) {
        (self.latest, self.is_due) = (Some(order), true);
    }

    pub fn clear(&mut self) {
        let mut old = std::mem::take(self);
        old.nodes.drain().filter_map(|(_, node)| node).chain(old.spent.drain(..)).for_each(Gd::free);
    }

    /// `add` puts a piece in the tree.
    pub fn advance(&mut self, start: Instant, mut add: impl FnMut(Made) -> Option<Gd<Node3D>>) {
        let budget = if self.has_shown { BUDGET } else { FIRST_BUDGET };
        // One always goes, so that a frame that starts late still gets somewhere.
        for turn in (0..).take_while(|&turn| turn == 0 || start.elapsed() < budget) {
            let freed = self.spent.pop().map(Gd::free);
            match self.results.as_ref().map_or(Err(TryRecvError::Empty), Receiver::try_recv) {
                Ok((key, made)) => {
                    let node = add(made);
                    // The first pieces replace nothing, so they need not wait for the rest.
                    self.unshown.extend(node.clone().filter(|_| self.has_shown).inspect(|node| node.clone().hide()));
                    self.nodes.insert(key, node);
                }
                Err(TryRecvError::Disconnected) if turn == 0 => return self.swap(),
                Err(_) if freed.is_none() => break,
                Err(_) => {}
            }
        }
        if let Some(order) = self.latest.clone().filter(|_| self.is_due && self.worker.is_none()) {
            let ((sender, results), known) = (sync_channel(BACKLOG), self.nodes.keys().copied().collect());
            self.worker = Some(Worker::spawn(move || order.fulfil(&known, &sender)));
            (self.results, self.is_due) = (Some(results), false);
        }
    }

    fn swap(&mut self) {
        self.results = None;
        let wanted = self.worker.take().and_then(Worker::join).unwrap_or_default();
        let gone = self.nodes.extract_if(|key, _| !wanted.contains(key)).filter_map(|(_, node)| node);
        self.spent.extend(gone.inspect(|node| node.clone().hide()));
        self.unshown.drain(..).for_each(|mut node| node.show());
        self.has_shown = !self.nodes.is_empty();
    }
}
