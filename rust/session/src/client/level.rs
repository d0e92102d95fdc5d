//! The client's copy of its place, kept equal to the server's.

use crate::PlaceId;
use crate::common::Common;
use crate::maps::MapNews;
use crate::protocol::{Manifest, SeenProp, Shapes};
use crate::trail::Trail;
use std::collections::{BTreeMap, VecDeque};
use surefoot_sim::Tick;
use surefoot_sim::collision::Place;
use surefoot_sim::level::{ColliderId, Edit, ShapeId, SharedShape, Simulator};
use surefoot_sim::props::Solver;
use surefoot_wire::WireError;

/// With more batches than this waiting for their snapshots, the oldest takes effect at once.
const MAX_WAITING_BATCHES: usize = 256;

struct Batch {
    tick: Tick,
    shapes: Shapes,
    edits: Vec<Edit<ShapeId>>,
    maps: Vec<MapNews>,
}

pub(super) struct Level {
    pub name: String,
    pub id: PlaceId,
    pub place: Place,
    pub solver: Solver,
    pub trails: BTreeMap<ColliderId, Trail<SeenProp>>,
    /// The colliders of the manifest that the server has yet to answer, in its order.
    listed: Vec<ColliderId>,
    /// Shapes that came for the next batch.
    pub shapes: Shapes,
    waiting: VecDeque<Batch>,
}

impl Level {
    pub fn new(name: String, place: Place) -> Self {
        let mut solver = Solver::new(Simulator::Client);
        solver.follow(&place, &Vec::from_iter(place.props().map(|prop| prop.id)));
        Self {
            id: PlaceId::named(&name),
            name,
            place,
            solver,
            trails: BTreeMap::new(),
            listed: Vec::new(),
            shapes: Shapes::default(),
            waiting: VecDeque::new(),
        }
    }

    pub fn manifest(&mut self, visit: u8, common: &Common) -> Manifest {
        self.waiting.clear();
        self.listed = self.place.colliders().map(|collider| collider.id).collect();
        let colliders = self.place.colliders().map(|collider| collider.digest()).collect();
        Manifest {
            visit,
            colliders,
            maps: common.maps.digests(self.id),
            shapes: self.place.shapes().map(SharedShape::id).collect(),
        }
    }

    /// Takes the answer to the manifest.
    pub fn correct(
        &mut self,
        stale: &[u32],
        edits: Vec<Edit<ShapeId>>,
        maps: Vec<MapNews>,
        common: &mut Common,
    ) -> Result<(), WireError> {
        let listed = std::mem::take(&mut self.listed);
        let removals = stale.iter().filter_map(|&index| listed.get(index as usize)).map(|&id| Edit::Remove(id));
        self.queue(Tick(0), removals.chain(edits).collect(), maps);
        self.catch_up(Tick(0), common)
    }

    pub fn queue(&mut self, tick: Tick, edits: Vec<Edit<ShapeId>>, maps: Vec<MapNews>) {
        self.waiting.push_back(Batch { tick, shapes: std::mem::take(&mut self.shapes), edits, maps });
    }

    /// Applies the edits that `tick` sees. A replay starts after the newest snapshot, so it never needs an older level.
    pub fn catch_up(&mut self, tick: Tick, common: &mut Common) -> Result<(), WireError> {
        loop {
            let is_full = self.waiting.len() > MAX_WAITING_BATCHES;
            let Some(batch) = self.waiting.pop_front_if(|batch| is_full || batch.tick <= tick) else { return Ok(()) };
            let edits = batch.shapes.resolve(batch.edits, &self.place)?;
            self.apply(edits, batch.tick);
            batch.maps.iter().try_for_each(|news| common.follow_map(self.id, news))?;
        }
    }

    /// What is refused here was refused by the server too.
    pub fn apply(&mut self, edits: Vec<Edit>, tick: Tick) {
        self.place.apply(edits.into_iter(), tick);
        let edited = self.place.take_edited();
        self.solver.follow(&self.place, &edited);
        edited.iter().for_each(|id| _ = self.trails.remove(id));
    }
}
