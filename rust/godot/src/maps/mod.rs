//! Passes a world's maps between their nodes, the session and the disk.

mod bodies;
mod boxes;
pub mod conversion;
mod drawing;
pub mod meshes;
mod models;
mod publishing;
mod values;

pub use drawing::Drawing;
pub use publishing::Publishing;
pub use values::patches;

use crate::convert::{alive, transform};
use crate::files::{MapSource, USER_FOLDER, globalized, is_development};
use crate::nodes::map::SurefootMap;
use crate::report::{self, Code};
use crate::signals::emit;
use crate::world::Runtime;
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_session::PlaceId;
use surefoot_session::limits::MAX_MAPS;
use surefoot_session::maps::{MapId, MapJob, Mount};
use surefoot_store::maps::{History, Keeper, history_name};

/// A map's node, and what looks after its file.
pub struct Shown {
    node: Gd<SurefootMap>,
    /// The server has the map, and this game has no node for it.
    is_stand_in: bool,
    /// The file's path and text as it was loaded, until a keeper takes them.
    unkept: Option<(String, String)>,
    keeper: Option<Keeper>,
}

pub type Maps = BTreeMap<MapId, Shown>;

fn is_writable(path: &str) -> bool {
    is_development() || !path.starts_with("res://")
}

fn history_folder(path: &str) -> std::path::PathBuf {
    globalized(&format!("{USER_FOLDER}/maps/{}", history_name(path)))
}

impl Shown {
    fn keeper(&mut self) -> Option<&Keeper> {
        if let Some((name, text)) = self.unkept.take() {
            let (folder, file) = (history_folder(&name), is_writable(&name).then(|| globalized(&name)));
            self.keeper = Some(Keeper::start(move || match file {
                Some(file) => History::new(name, file, folder, text),
                None => History::of_copy(name, folder, text),
            }));
        }
        self.keeper.as_ref()
    }
}

impl Runtime {
    pub fn map_id(&self, node: InstanceId) -> Option<MapId> {
        self.maps.borrow().iter().find(|(_, shown)| shown.node.instance_id_unchecked() == node).map(|(&id, _)| id)
    }

    pub fn map_node(&self, id: MapId) -> Option<Gd<SurefootMap>> {
        alive(&self.maps.borrow().get(&id)?.node)
    }

    /// The one that the `map` command loads into, and whose rules apply.
    pub fn main_map(&self) -> Option<(MapId, Gd<SurefootMap>)> {
        let id = *self.maps.borrow().keys().next().filter(|id| id.place == PlaceId::DEFAULT)?;
        Some((id, self.map_node(id)?))
    }

    /// Takes in a map node that has come, changed or, with `None`, gone.
    pub fn follow_map_node(&self, node: InstanceId, stand: Option<(PlaceId, Mount)>) {
        let known = self.map_id(node);
        let Some(((place, mount), mut node)) = stand.zip(Gd::<SurefootMap>::try_from_instance_id(node).ok()) else {
            known.inspect(|id| drop(self.maps.borrow_mut().remove(id)));
            return known.into_iter().for_each(|id| self.session.borrow_mut().load_map(id, None));
        };
        let mut free =
            (0..MAX_MAPS).map(|number| MapId { place, number }).filter(|id| !self.maps.borrow().contains_key(id));
        let Some(id) = known.or_else(|| free.next()) else {
            return report::on_node(
                &node,
                Code::NodeMisplaced,
                format!("is over the limit of {MAX_MAPS} maps in a place"),
            );
        };
        if !node.bind().has_news() && !self.session.borrow().maps().contains_key(&id) {
            node.bind_mut().load();
        }
        let Some((text, map)) = node.bind_mut().take_news() else {
            let (saves, new) =
                (node.bind().save_edits, Shown { node: node.clone(), is_stand_in: false, unkept: None, keeper: None });
            if !saves {
                self.exchange_versions();
                self.maps.borrow_mut().remove(&id);
            }
            self.maps.borrow_mut().entry(id).or_insert(new);
            return self.session.borrow_mut().server_mut().map_or((), |server| server.mount_map(id, mount));
        };
        // The old keeper finishes first.
        self.exchange_versions();
        self.maps.borrow_mut().remove(&id);
        let (path, saves) = (node.bind().loaded_path.clone(), node.bind().save_edits);
        let unkept = (saves && !path.is_empty()).then(|| (path.clone(), text));
        self.maps.borrow_mut().insert(id, Shown { node, is_stand_in: false, unkept, keeper: None });
        self.session.borrow_mut().load_map(id, Some((path, map, mount)));
    }

    /// Lets go of the files and stand-ins of a role or a place that the world no longer has.
    pub fn release_maps(&self) {
        self.maps.borrow_mut().retain(|_, shown| {
            (shown.unkept, shown.keeper) = (None, None);
            alive(&shown.node).filter(|_| shown.is_stand_in).inspect(|node| node.clone().queue_free());
            !shown.is_stand_in
        });
    }

    /// Passes edits to the keepers, and what those have found to the server.
    pub fn exchange_versions(&self) {
        let (mut session, mut maps) = (self.session.borrow_mut(), self.maps.borrow_mut());
        let is_live = session.settings().server.live;
        let Some(server) = session.server_mut().filter(|_| !is_live) else { return };
        for (&id, shown) in maps.iter_mut() {
            // A file that nobody can save needs no keeper before its first edit.
            if shown.unkept.as_ref().is_none_or(|(path, _)| is_writable(path)) {
                let keeper = shown.keeper();
                std::iter::from_fn(|| keeper?.poll()).for_each(|done| server.handle_map_done(id, done));
            }
        }
        while let Some((id, job)) = session.poll_map_job() {
            match (maps.get_mut(&id).and_then(Shown::keeper), job) {
                (Some(keeper), job) => keeper.send(job),
                (None, MapJob::Revert { .. }) => self.diagnostics.report(
                    Code::CallRefused,
                    "revert",
                    "a map has no versions without a path and save_edits",
                ),
                (None, _) => {}
            }
        }
    }

    pub fn draw_maps(&self) {
        let redraws = self.session.borrow_mut().take_redraws();
        for (id, redraw) in redraws {
            let live = self.session.borrow().maps().get(&id).map(|live| (live.path.clone(), live.mount.placement));
            let stand_in = || {
                let ((_, placement), mut holder) = live.as_ref().zip(self.holders(id.place).map(|it| it.stand_ins))?;
                let mut node = SurefootMap::new_alloc();
                node.set_transform(transform(*placement));
                holder.add_child(&node);
                self.maps
                    .borrow_mut()
                    .insert(id, Shown { node: node.clone(), is_stand_in: true, unkept: None, keeper: None });
                Some(node)
            };
            if let Some(mut node) = self.map_node(id).or_else(stand_in) {
                node.bind_mut().redraw(&redraw, live.map(|(path, _)| path));
                emit(&node, "edited", &[]);
            }
        }
    }

    pub fn map_source(&self) -> MapSource {
        self.publishing.borrow().source.clone()
    }
}
