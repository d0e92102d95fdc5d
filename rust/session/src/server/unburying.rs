//! Keeps pawns and props on a terrain that rises.

use crate::{Code, PawnId, PlaceId, Server};
use glam::DVec3;
use surefoot_sim::level::{ColliderId, Pose};
use surefoot_sim::props::PropChange;

/// Something this near the ground, in metres, may be resting on it.
const RESTING_REACH: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Pawn(PawnId),
    Prop(ColliderId),
}

impl Server {
    /// Each with where it is, and the terrain's height there.
    fn things(&self, place: PlaceId) -> std::collections::BTreeMap<Thing, (DVec3, Option<f64>)> {
        let Some(site) = self.sites.get(&place) else { return Default::default() };
        let pawns =
            self.pawns.iter().filter(|it| it.place == place).map(|it| (Thing::Pawn(it.id), it.body.state.position));
        let props = site
            .place
            .props()
            .filter_map(|it| Some((Thing::Prop(it.id), site.place.transform_at(it.id, 0.0)?.translation)));
        pawns.chain(props).map(|(thing, at)| (thing, (at, site.place.ground_height(at)))).collect()
    }

    /// What was above the terrain keeps its height over it, if `edit` would bury it.
    pub(crate) fn keeping_above_ground(&mut self, place: PlaceId, edit: impl FnOnce(&mut Self)) {
        let before = self.things(place);
        edit(self);
        for (thing, (at, height)) in self.things(place) {
            let (was, site) = (before.get(&thing).and_then(|it| it.1), &self.sites[&place].place);
            let lifted = match (was.map(|was| at.y - was), height) {
                (Some(above), Some(height))
                    if above > -0.1 && Some(height) > was && height > at.y - above.min(RESTING_REACH) =>
                {
                    at.with_y(height + above.max(0.0))
                }
                (None, _) => site.above_ground(at),
                _ => at,
            };
            match thing {
                _ if lifted == at => {}
                Thing::Pawn(id) => _ = self.teleport(id, lifted, None),
                Thing::Prop(_) if was.is_none() => {
                    let cause =
                        format!("a prop at {at:.1} is under the terrain, whose height there is {:.1}", lifted.y);
                    self.common.diagnostics.report(Code::PropBuried, &format!("{at:.1}"), cause);
                }
                Thing::Prop(id) => {
                    let pose =
                        site.transform_at(id, 0.0).map(|it| Pose { position: lifted.as_vec3(), ..Pose::of(&it) });
                    pose.into_iter().for_each(|pose| _ = self.change_prop(id, PropChange::Teleport(pose)));
                }
            }
        }
    }
}
