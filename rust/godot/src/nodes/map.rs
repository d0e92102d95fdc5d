use super::in_editor;
use crate::convert::{affine, dvec3};
use crate::files::{MapSource, globalized, resolve};
use crate::maps::{Drawing, conversion, patches};
use crate::report::{self, Code};
use crate::world::Runtime;
use glam::{DVec3, Vec3Swizzles};
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{FileAccess, Material};
use godot::global::Error;
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_prefs::Value;
use surefoot_session::Server;
use surefoot_session::game::Viewer;
use surefoot_session::maps::{LiveMap, MapId, Redraw};
use surefoot_sim::map::{Entries, Entry, MAX_MODEL_BYTES, Map};
use surefoot_store::maps::write_whole;

/// Loads a RON map into its world.
///
/// The map's terrain, brushes and models are drawn and collide, and its spawn points are used. It shows in the editor
/// too. When its file is saved or it is patched, it changes for everyone in the running world.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct SurefootMap {
    /// The map's file. Setting it loads the map.
    #[export(file = "*.ron")]
    #[var(get = get_map_path, set = set_map_path)]
    path: GString,
    /// Replaces the grid that brushes are drawn with. A brush's colour arrives as the vertex colour.
    #[export]
    #[var(set = set_brush_material)]
    brush_material: Option<Gd<Material>>,
    /// Replaces the material of its terrain. The ground's colour arrives as the vertex colour, and UV is in metres.
    #[export]
    #[var(set = set_terrain_material)]
    terrain_material: Option<Gd<Material>>,
    /// The physics layers that the map's collision is on.
    #[export(flags_3d_physics)]
    #[var(set = set_collision_layer)]
    #[init(val = 1)]
    pub collision_layer: u32,
    /// Makes each edit a version, writes it to the file, and follows saves of the file. Turn it off if patches are part
    /// of the game, such as walls that break. Turning it on again loads the file afresh.
    #[export]
    #[var(set = set_save_edits)]
    #[init(val = true)]
    pub save_edits: bool,
    /// Of the last map that loaded.
    pub loaded_path: String,
    /// Rises with each load.
    pub revision: u64,
    /// The last map that loaded and its file's text, until a world takes them.
    news: Option<(String, Map)>,
    /// What the file at `path` holds, if whoever made the node has read it. Parsing is most of a load.
    read_ahead: Option<(String, Entries)>,
    /// The entries that it loaded without.
    broken: Vec<Entry>,
    error: GString,
    drawing: Option<Drawing>,
    modified: Option<std::time::SystemTime>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootMap {
    fn on_notification(&mut self, what: Node3DNotification) {
        const CHECK_EVERY_FRAMES: u64 = 20;
        match what {
            Node3DNotification::ENTER_TREE if self.revision == 0 => drop(self.load()),
            Node3DNotification::READY => self.base_mut().set_process_internal(in_editor()),
            Node3DNotification::INTERNAL_PROCESS
                if godot::classes::Engine::singleton().get_process_frames() % CHECK_EVERY_FRAMES == 0
                    && crate::files::modified(&self.path) != self.modified =>
            {
                self.load();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = if self.path.is_empty() { "Set path to a .ron map.".into() } else { self.error.clone() };
        Some(warning).filter(|warning| !warning.is_empty()).into_iter().collect()
    }
}

#[godot_api]
impl SurefootMap {
    /// On every peer: a patch, a save of the file or a revert has changed it.
    #[signal]
    fn edited();

    /// On the server: an edit is safely on disk, as this version.
    #[signal]
    fn version_saved(number: i64);

    /// Reads the file again. If that cannot be read or has a new fault, it returns `ERR_PARSE_ERROR`, `get_error` says
    /// why, and the map that was loaded stays.
    #[func]
    fn reload(&mut self) -> Error {
        if self.load() { Error::OK } else { Error::ERR_PARSE_ERROR }
    }

    /// Why the last load failed or left an entry out, as `file:line:column: path: cause`. It is empty if all went well.
    #[func]
    fn get_error(&self) -> GString {
        self.error.clone()
    }

    /// On the server: sets values by path, for everyone from the next tick on, as in
    /// `{"brushes.door.position": Vector3(0, 4, 0)}`. A dictionary is merged into an entry or adds one, and `null`
    /// removes. Returns a dictionary with `ok`, and in `text` the path and cause of a fault, in which case nothing has
    /// changed.
    #[func(gd_self)]
    fn patch(this: Gd<Self>, values: AnyDictionary) -> VarDictionary {
        Self::edit(&this, |server, id| server.patch(id, &patches(&values)?, None))
    }

    /// On the server: returns the map to a version, or with 0 leaves it as it is, and resets its place. The world's
    /// `reverted` follows. Returns a dictionary with `ok`, and in `text` the cause of a refusal.
    #[func(gd_self)]
    fn revert(this: Gd<Self>, #[opt(default = 0)] version: i64) -> VarDictionary {
        let number = u64::try_from(version).map_err(|_| "versions count from 1");
        Self::edit(&this, |server, id| server.revert(id, Some(number?).filter(|it| *it > 0), None))
    }

    /// The RON text at a path, as `patch` names it, or for a section the number of its entries. It is empty if there is
    /// no such path, or the map is not in a running world.
    #[func(gd_self)]
    fn read(this: Gd<Self>, path: String) -> String {
        Self::in_play(&this, |live| live.map.entries().read(&path).ok()).flatten().unwrap_or_default()
    }

    /// The global height of the terrain above or below a global point, or `NAN` where there is none. The map must not
    /// be tilted.
    #[func(gd_self)]
    fn get_ground_height(this: Gd<Self>, position: Vector3) -> f64 {
        let height = |frame: Transform3D, find: &dyn Fn(DVec3) -> Option<f64>| {
            let at = affine(frame).inverse().transform_point3(dvec3(position));
            Some(affine(frame).transform_point3(at.with_y(find(at)?)).y)
        };
        // A client has the server's collision even if it lacks the terrain's image.
        let found = match Self::place_in_world(&this).and_then(|(runtime, id)| Some((runtime.world()?, runtime, id))) {
            Some((world, runtime, id)) => height(world.get_global_transform(), &|at| {
                runtime.session.borrow().place_for(Viewer::Place(id.place)).ground_height(at)
            }),
            None => {
                let frame = if this.is_inside_tree() { this.get_global_transform() } else { this.get_transform() };
                height(frame, &|at| Some(this.bind().news.as_ref()?.1.land()?.field.ground_at(at.xz())?.0))
            }
        };
        found.unwrap_or(f64::NAN)
    }

    /// How the drawing of its terrain stands: `is_streaming`, how many `pieces` it has, `has_horizon`, the count of
    /// `horizon_builds`, and the `seconds` that the latest frame spent on it. It is empty while none is drawn.
    #[func]
    fn get_terrain_stats(&self) -> VarDictionary {
        self.drawing
            .as_ref()
            .and_then(|it| it.terrain.as_ref())
            .map(|(_, view)| view.bind().stats())
            .unwrap_or_default()
    }

    /// On the server: the `number`, `time` (in seconds since 1970) and `note` of each of its latest versions, oldest
    /// first. It is empty if the map is not in a running world.
    #[func(gd_self)]
    fn get_versions(this: Gd<Self>) -> Array<VarDictionary> {
        let list = |live: &LiveMap| {
            let versions = live.versions.iter();
            versions
                .map(|it| vdict! { "number" => it.number as i64, "time" => it.time as i64, "note" => it.note.as_str() })
                .collect()
        };
        Self::in_play(&this, list).unwrap_or_default()
    }

    /// Saves the collision, water, props and spawn points in and below `root` as a map, in place of any file at `path`.
    /// `root` has to be in the scene tree. Returns a dictionary with `ok`, in `text` the cause of a failure, and in
    /// `left_out` the nodes that a map cannot hold.
    #[func]
    fn from_scene(root: Gd<Node>, path: String) -> VarDictionary {
        let converted = conversion::to_map(&root);
        let left_out: PackedStringArray = converted.iter().flat_map(|(_, names)| names).map(GString::from).collect();
        let mut reply = outcome(converted.and_then(|(text, _)| {
            write_whole(&globalized(&path), text.as_bytes()).map_err(|cause| format!("cannot write {path}: {cause}"))
        }));
        reply.set("left_out", &left_out);
        reply
    }

    /// A new node that holds the map at `path` as ordinary bodies, meshes, water, props and spawn points, ready to be
    /// packed. A terrain is left out. It is `null` if the file cannot be read.
    #[func]
    fn to_scene(path: String) -> Option<Gd<Node3D>> {
        let read = build(&MapSource::Working, &path, None)
            .inspect_err(|cause| report::about(&path, Code::MapUnreadable, cause));
        let (_, map) = read.ok()?;
        report::list_for(None).follow_faults(&path, &map);
        Some(conversion::to_scene(&map, &path))
    }

    /// Returns `path`.
    #[func]
    fn get_map_path(&self) -> GString {
        self.path.clone()
    }

    /// Sets `path`.
    #[func]
    pub fn set_map_path(&mut self, path: GString) {
        (self.path, self.read_ahead) = (path, None);
        self.reload_if_loaded();
    }

    /// Sets `brush_material`.
    #[func]
    fn set_brush_material(&mut self, material: Option<Gd<Material>>) {
        self.brush_material = material;
        self.restyle();
    }

    /// Sets `terrain_material`.
    #[func]
    fn set_terrain_material(&mut self, material: Option<Gd<Material>>) {
        self.terrain_material = material;
        self.restyle();
    }

    /// Sets `save_edits`.
    #[func]
    fn set_save_edits(&mut self, saves: bool) {
        match (std::mem::replace(&mut self.save_edits, saves), saves) {
            (false, true) => self.reload_if_loaded(),
            _ => Runtime::flag(self.to_gd().upcast()),
        }
    }

    /// Sets `collision_layer`.
    #[func]
    fn set_collision_layer(&mut self, layers: u32) {
        self.collision_layer = layers;
        self.restyle();
    }
}

fn outcome(result: Result<(), String>) -> VarDictionary {
    vdict! { "ok" => result.is_ok(), "text" => result.err().unwrap_or_default() }
}

fn build(source: &MapSource, path: &str, read: Option<(String, Entries)>) -> Result<(String, Map), String> {
    let (text, entries) = read.or(path.is_empty().then(Default::default)).map_or_else(|| source.read_map(path), Ok)?;
    let map = Map::of(&entries, &mut |name| source.read(&resolve(path, name), MAX_MODEL_BYTES));
    Ok((text, map.map_err(|fault| fault.in_file(path))?))
}

impl SurefootMap {
    pub fn already_read(path: &str, read: (String, Entries)) -> Gd<Self> {
        let mut map = Self::new_alloc();
        map.bind_mut().path = path.into();
        map.bind_mut().read_ahead = Some(read);
        map
    }

    fn place_in_world(this: &Gd<Self>) -> Option<(std::rc::Rc<Runtime>, MapId)> {
        let runtime = Runtime::above(this.upcast_ref())?;
        runtime.catch_up_with_arrivals();
        runtime.map_id(this.instance_id_unchecked()).map(|id| (runtime, id))
    }

    fn in_play<T>(this: &Gd<Self>, read: impl FnOnce(&LiveMap) -> T) -> Option<T> {
        let (runtime, id) = Self::place_in_world(this)?;
        runtime.session.borrow().maps().get(&id).map(read)
    }

    fn edit(this: &Gd<Self>, edit: impl FnOnce(&mut Server, MapId) -> Result<(), String>) -> VarDictionary {
        let found = Self::place_in_world(this).ok_or("the map is not in a world that is ready".to_owned());
        outcome(found.and_then(|(runtime, id)| {
            edit(runtime.session.borrow_mut().server_mut().ok_or("only the server can edit a map")?, id)?;
            runtime.announce_edits();
            Ok(())
        }))
    }

    pub fn has_news(&self) -> bool {
        self.news.is_some()
    }

    pub fn take_news(&mut self) -> Option<(String, Map)> {
        self.news.take()
    }

    /// In the editor, where no world takes the map.
    pub fn settings(&self) -> BTreeMap<String, Value> {
        self.news.as_ref().map(|(_, map)| map.settings()).unwrap_or_default()
    }

    fn reload_if_loaded(&mut self) {
        if self.revision > 0 || self.base().is_inside_tree() {
            self.load();
        }
    }

    /// A map that is in play may have edits that its file lacks, so it is drawn again as it is.
    fn restyle(&mut self) {
        let runtime = Runtime::above(&self.base()).filter(|_| self.news.is_none());
        match runtime.and_then(|it| Some((it.map_id(self.to_gd().instance_id())?, it))) {
            Some((id, runtime)) => {
                runtime.session.borrow_mut().redraw_map(id);
                Runtime::flag(self.to_gd().upcast());
            }
            None => self.reload_if_loaded(),
        }
    }

    fn source(&self) -> MapSource {
        Runtime::above(&self.base()).map(|runtime| runtime.map_source()).unwrap_or_default()
    }

    /// Keeps nothing of the map that it had, whatever the file holds.
    pub fn load_anew(&mut self) {
        self.loaded_path.clear();
        if !self.load() {
            self.adopt(String::new(), Default::default());
        }
    }

    /// Returns whether it has a new map.
    pub fn load(&mut self) -> bool {
        let (path, source, diagnostics) = (self.path.to_string(), self.source(), report::list_for(Some(&self.base())));
        self.modified = crate::files::modified(&self.path).filter(|_| in_editor());
        let built = build(&source, &path, self.read_ahead.take()).and_then(|(text, map)| {
            let new_fault = map.faults().find(|(entry, _)| path == self.loaded_path && !self.broken.contains(entry));
            new_fault.map(|(_, fault)| fault.in_file(&path)).map_or(Ok((text, map)), Err)
        });
        let first_fault = |map: &Map| map.faults().next().map(|(_, fault)| fault.in_file(&path)).unwrap_or_default();
        self.error = GString::from(&built.as_ref().map_or_else(Clone::clone, |(_, map)| first_fault(map)));
        self.base_mut().update_configuration_warnings();
        let (code, subject) =
            source.locate(&path).map_or((Code::NotPublished, "server"), |_| (Code::MapUnreadable, &path));
        let Ok((text, map)) = built.inspect_err(|cause| diagnostics.report(code, subject, cause)) else { return false };
        diagnostics.resolve(|it| it.code == Code::MapUnreadable && it.subject == path);
        diagnostics.follow_faults(&path, &map);
        self.adopt(path, (text, map));
        true
    }

    fn adopt(&mut self, path: String, (text, map): (String, Map)) {
        let mut drawing = self.new_drawing(path.clone());
        drawing.put(map.parts().map(|part| (part.id, Some(&**part))));
        if in_editor() {
            drawing.preview(&map);
        }
        self.show(drawing);
        self.broken = map.faults().map(|(entry, _)| entry.clone()).collect();
        (self.loaded_path, self.news, self.revision) = (path, Some((text, map)), self.revision + 1);
        Runtime::flag(self.to_gd().upcast());
    }

    fn new_drawing(&self, path: String) -> Drawing {
        Drawing::new(
            path,
            self.source(),
            [self.brush_material.clone(), self.terrain_material.clone()],
            self.collision_layer,
        )
    }

    fn show(&mut self, drawing: Drawing) {
        self.base_mut().add_child_ex(&drawing.root).internal(InternalMode::BACK).done();
        if let Some(mut old) = self.drawing.replace(drawing).map(|old| old.root).filter(Gd::is_instance_valid) {
            self.base_mut().remove_child(&old);
            old.queue_free();
        }
    }

    /// `path` is that of the map in play, if there is one. On a client it becomes this node's, if the game has that file.
    pub fn redraw(&mut self, redraw: &Redraw, path: Option<String>) {
        let path = path.unwrap_or_default();
        let mut whole = redraw.is_whole.then(|| self.new_drawing(path.clone()));
        let Some(drawing) = whole.as_mut().or(self.drawing.as_mut()) else { return };
        drawing.put(redraw.parts.iter().map(|(&id, part)| (id, part.as_deref())));
        if let Some(whole) = whole {
            self.show(whole);
            if path.ends_with(".ron") && !path.contains("..") && FileAccess::file_exists(&path) {
                self.path = GString::from(&path);
            }
        }
    }
}
