//! Keeps Godot's own synchronizers from speaking to peers that are in another place, and so lack their nodes.

use super::stage::is_scenery;
use super::{place_of, root_above};
use crate::world::Runtime;
use godot::classes::MultiplayerSynchronizer;
use godot::prelude::*;
use surefoot_session::{PlaceId, PlayerId};

const MARK: &str = "_surefoot_filtered";

impl Runtime {
    /// A world without places leaves them alone.
    pub fn filter_synchronizers(&self) {
        let arrivals = self.changes.take_synchronizers(!self.places.nodes.borrow().is_empty());
        for mut node in
            arrivals.into_iter().filter_map(|id| Gd::<MultiplayerSynchronizer>::try_from_instance_id(id).ok())
        {
            if node.has_meta(MARK) || Runtime::above(&node).is_none_or(|it| it.world != self.world) {
                continue;
            }
            let (runtime, own) = (self.weak.clone(), node.clone().upcast::<Node>());
            node.set_meta(MARK, &true.to_variant());
            node.add_visibility_filter(&Callable::from_fn("is_in_place", move |arguments| {
                let peer = arguments.first().and_then(|peer| peer.try_to().ok()).map(PlayerId);
                runtime.upgrade().zip(peer).and_then(|(runtime, peer)| runtime.shares_place(&own, peer)).unwrap_or(true)
            }));
            node.update_visibility();
        }
    }

    /// `None` where that makes no difference.
    fn shares_place(&self, node: &Gd<Node>, peer: PlayerId) -> Option<bool> {
        let is_put_away = root_above(node).is_some() && place_of(node) == PlaceId::DEFAULT;
        let mut line = std::iter::successors(Some(node.clone()), |it| it.get_parent());
        let top = line.find(|it| it.get_parent().is_some_and(|parent| parent.instance_id() == self.world))?;
        (root_above(node).is_some() || is_scenery(&top)).then_some(())?;
        // Godot asks about peer 0 to learn whether all may hear. A place that is put away has other paths than on its clients.
        Some(peer.0 != 0 && !is_put_away && self.session.try_borrow().ok()?.server()?.has_arrived(peer, place_of(node)))
    }
}
