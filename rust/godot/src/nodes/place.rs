use super::map::SurefootMap;
use super::{in_editor, needs_world};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ResourceLoader, ResourceUid};
use godot::prelude::*;
use std::rc::Weak;
use surefoot_session::PlaceId;

type Blueprint = Box<dyn FnOnce() -> Option<Gd<Node>>>;

/// Another place in its world, with its own collision, water and entities.
///
/// Make it a direct child of a `SurefootWorld`. The node's name is the place's, which `CharacterMover.travel` takes. It
/// is loaded when somebody travels there, and unloaded once it has been empty for `server.placeGrace`.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct SurefootPlace {
    /// The file that the place is loaded from: a scene, or a `.ron` map.
    #[export(file = "*.tscn,*.scn,*.glb,*.gltf,*.ron")]
    #[var(set = set_source)]
    source: GString,
    /// Used in place of `source`, for a scene that has no file. A live server keeps here the one that it started with.
    #[var]
    scene: Option<Gd<PackedScene>>,
    is_pinned: bool,
    runtime: Weak<Runtime>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SurefootPlace {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !in_editor() => {
                self.runtime = Runtime::weak_above(&self.base());
                self.runtime.upgrade().inspect(|runtime| runtime.note_place_node(self.to_gd()));
            }
            NodeNotification::EXIT_TREE | NodeNotification::PATH_RENAMED => {
                self.runtime.upgrade().inspect(|runtime| runtime.places.has_news.set(true));
            }
            NodeNotification::PREDELETE => {
                let (runtime, place) = (self.runtime.upgrade(), self.id());
                // Scripts hear of the move, and may well call this node.
                let _unbound = self.base_mut();
                runtime.inspect(|runtime| runtime.evacuate(place));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let (mut warnings, parent) = (needs_world(&self.base()), self.base().get_parent());
        let faults = [
            (self.source.is_empty(), "Set source to a scene or a .ron map."),
            (self.id() == PlaceId::DEFAULT, "\"main\" is the name of the default place. Rename this node."),
            (parent.is_some_and(|it| !it.is_class("SurefootWorld")), "Make this node a direct child of its world."),
        ];
        warnings.extend(faults.into_iter().filter(|(is_so, _)| *is_so).map(|(_, text)| GString::from(text)));
        warnings
    }
}

#[godot_api]
impl SurefootPlace {
    /// The root of its scene or its `SurefootMap`, or `null` while it is not loaded on this machine.
    #[func]
    fn get_contents(&self) -> Option<Gd<Node>> {
        self.runtime.upgrade()?.contents_of(self.id())
    }

    /// Sets `source`.
    #[func]
    fn set_source(&mut self, source: GString) {
        self.source = source;
        self.base_mut().update_configuration_warnings();
    }

    pub fn id(&self) -> PlaceId {
        PlaceId::named(&self.base().get_name().to_string())
    }

    fn path(&self) -> GString {
        ResourceUid::ensure_path(&self.source)
    }

    pub fn map_path(&self) -> Option<String> {
        Some(self.path().to_string()).filter(|path| self.scene.is_none() && path.to_lowercase().ends_with(".ron"))
    }

    /// The file of its scene, if a save of that is to be followed.
    pub fn scene_path(&self) -> Option<GString> {
        Some(self.path()).filter(|path| self.scene.is_none() && !path.is_empty() && self.map_path().is_none())
    }

    fn load_scene(&self) -> Option<Gd<PackedScene>> {
        let (path, mut loader) = (self.scene_path()?, ResourceLoader::singleton());
        // The file may have been saved since Godot cached it.
        loader.exists(&path).then(|| loader.load_ex(&path).cache_mode(CacheMode::IGNORE).done())??.try_cast().ok()
    }

    /// Has it keep its scene as that is now, whatever becomes of the file.
    pub fn pin(&mut self, pins: bool) {
        if pins && self.scene.is_none() {
            (self.scene, self.is_pinned) = (self.load_scene(), true);
        } else if !pins && std::mem::take(&mut self.is_pinned) {
            self.scene = None;
        }
    }

    /// What makes its contents. That runs scripts, so it is done once this node is no longer bound.
    pub fn blueprint(&self) -> Result<Blueprint, String> {
        if let Some(path) = self.map_path() {
            let read =
                self.runtime.upgrade().map(|runtime| runtime.map_source()).unwrap_or_default().read_map(&path)?;
            return Ok(Box::new(move || Some(SurefootMap::already_read(&path, read).upcast())));
        }
        let scene = self.scene.clone().or_else(|| self.load_scene());
        let scene = scene.ok_or_else(|| {
            format!("its source \"{}\" is missing or broken, or neither a scene nor a map", self.source)
        })?;
        Ok(Box::new(move || scene.instantiate()))
    }
}
