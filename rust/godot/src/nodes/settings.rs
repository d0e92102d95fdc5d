use super::map::SurefootMap;
use super::{in_editor, needs_world};
use crate::convert;
use crate::listings::{self, is_kept_in_scenes};
use crate::look::Presenter;
use crate::report::{self, Code};
use crate::signals::Connection;
use crate::world::{Runtime, new_session};
use godot::classes::RenderingServer;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use std::rc::{Rc, Weak};
use surefoot_prefs::{Entry, Layer, PrefError, Value};
use surefoot_session::Session;

/// A world's preferences, in the inspector and in scripts.
///
/// Make it a child of a `SurefootWorld`. Each preference is a property under its own name, such as `world.gravity`, and
/// those that you change in the inspector are saved with the scene.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct WorldSettings {
    /// Holds the values that are saved with the scene. It never runs.
    #[init(val = new_session())]
    scene: Session,
    runtime: Weak<Runtime>,
    preview: Preview,
    base: Base<Node>,
}

/// Shows the look in the editor.
#[derive(Default)]
struct Preview {
    presenter: Presenter,
    /// Of the node's preferences and of its map, as the presenter has them.
    revisions: (u64, u64),
    drawing: Option<Connection>,
}

fn property(entry: &Entry) -> PropertyInfo {
    let declaration = &entry.declaration;
    let step = if matches!(declaration.default, Value::Int(_)) { "1" } else { "0.0001" };
    let range = declaration.range.as_ref().map(|range| {
        let suffix = if declaration.unit.is_empty() { String::new() } else { format!(",suffix:{}", declaration.unit) };
        let hint_string = GString::from(&format!("{},{},{step}{suffix}", range.start(), range.end()));
        PropertyHintInfo { hint: PropertyHint::RANGE, hint_string }
    });
    let choices = (!declaration.choices.is_empty()).then(|| PropertyHintInfo {
        hint: PropertyHint::ENUM,
        hint_string: GString::from(&declaration.choices.join(",")),
    });
    PropertyInfo {
        variant_type: convert::variant(&declaration.default).get_type(),
        class_name: StringName::default(),
        property_name: StringName::from(&declaration.name),
        hint_info: range.or(choices).unwrap_or_else(PropertyHintInfo::none),
        // Only what differs is saved, so that a scene follows our defaults otherwise.
        usage: if *entry.baseline() == declaration.default {
            PropertyUsageFlags::EDITOR
        } else {
            PropertyUsageFlags::DEFAULT
        },
    }
}

#[godot_api]
impl INode for WorldSettings {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !in_editor() => self.attach(),
            NodeNotification::ENTER_TREE => {
                let mut this = self.to_gd();
                let draw = move |_: &[&Variant]| this.bind_mut().preview_look();
                self.preview.drawing = Some(Connection::new(&RenderingServer::singleton(), "frame_pre_draw", draw));
            }
            NodeNotification::EXIT_TREE => {
                self.preview = Preview::default();
                let (id, runtime) = (self.base().instance_id(), std::mem::take(&mut self.runtime).upgrade());
                if let Some(runtime) = runtime {
                    let (mut others, session) = (runtime.settings.borrow_mut(), &mut runtime.session.borrow_mut());
                    others.retain(|it| it.instance_id_unchecked() != id);
                    session.clear_scene_preferences();
                    others.iter().for_each(|other| other.bind().copy_values(session, Layer::Scene));
                }
            }
            _ => {}
        }
    }

    // Each preference is a property under its own name. A group hides the prefix that all its names share.
    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let entries: Vec<_> = self.scene.prefs().entries().iter().filter(|entry| is_kept_in_scenes(entry)).collect();
        let sections = entries.chunk_by(|a, b| a.declaration.section == b.declaration.section).flat_map(|section| {
            let first = &section[0].declaration;
            let mut prefixes = first.name.rmatch_indices('.').map(|(dot, _)| &first.name[..=dot]);
            let shared = prefixes.find(|prefix| section.iter().all(|it| it.declaration.name.starts_with(prefix)));
            let group = PropertyInfo::new_group(&first.section, shared.unwrap_or_default());
            [group].into_iter().chain(section.iter().map(|entry| property(entry)))
        });
        sections.collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.with_session(|session| session.prefs().get(&property.to_string()).map(convert::variant))
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        self.on_get(property.clone()).map(|_| self.write(&property.to_string(), &value)).is_some()
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        let name = property.to_string();
        self.scene
            .prefs()
            .get(&name)
            .and_then(|_| self.scene.prefs().find(&name).ok())
            .map(|it| convert::variant(&it.declaration.default))
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        needs_world(&self.base())
    }
}

#[godot_api]
impl WorldSettings {
    /// A preference has a new value, whoever changed it: a script, the console or the server.
    #[signal]
    fn value_changed(name: GString, value: Variant);

    /// The value of a preference such as `"world.gravity"`, or `null` if there is none of that name.
    #[func]
    fn get_value(&self, name: GString) -> Variant {
        self.on_get(StringName::from(&name)).unwrap_or_default()
    }

    /// Changes a preference, clamping it to its range. The change is not saved. Returns `ERR_DOES_NOT_EXIST` for an
    /// unknown name, `ERR_INVALID_PARAMETER` for a value that does not fit, and `ERR_UNAUTHORIZED` where it may not
    /// change.
    #[func(gd_self)]
    fn set_value(mut this: Gd<Self>, name: GString, value: Variant) -> Error {
        let result = this.bind_mut().write(&name.to_string(), &value);
        let runtime = this.bind().runtime.upgrade();
        runtime.inspect(|runtime| runtime.announce());
        result
    }

    /// For the editor's dock: as `SurefootWorld.get_preferences`, with `changed` meaning that the scene sets it.
    #[func]
    fn _list(&self) -> Array<VarDictionary> {
        listings::preferences(&self.scratch())
    }

    /// For the editor's dock: as `SurefootWorld.complete`.
    #[func]
    fn _complete(&self, line: GString) -> Array<VarDictionary> {
        listings::completions(&self.scene, &line)
    }

    /// For the editor's dock: runs a line on a copy, and adds the `changes` that it would make to the reply.
    #[func]
    fn _preview(&self, line: GString) -> VarDictionary {
        let mut scratch = self.scratch();
        let (mut reply, mut changes) = (scratch.execute(&line.to_string()), VarDictionary::new());
        for (old, new) in self
            .scene
            .prefs()
            .entries()
            .iter()
            .zip(scratch.prefs().entries())
            .filter(|(old, new)| old.value() != new.value())
        {
            if is_kept_in_scenes(old) {
                changes.set(old.declaration.name.as_str(), &convert::variant(new.value()));
            } else {
                let refusal = format!("{} is never kept in a scene: set it in a running game", old.declaration.name);
                let is_other =
                    |part: &Result<String, _>| !part.as_ref().is_ok_and(|it| it.starts_with(&old.declaration.name));
                reply = reply.parts.into_iter().filter(is_other).chain([Err(refusal)]).collect();
            }
        }
        let as_scene = |text: String| text.replace(Layer::Script.source(), Layer::Scene.source());
        let mut result = listings::reply(&reply.parts.into_iter().map(|part| part.map(as_scene)).collect());
        result.set("changes", &changes);
        result
    }

    /// A session in which the scene's values are changes, so that a reset goes back to our default.
    fn scratch(&self) -> Session {
        let mut scratch = new_session();
        self.copy_values(&mut scratch, Layer::Script);
        scratch
    }

    fn copy_values(&self, session: &mut Session, layer: Layer) {
        for entry in self.scene.prefs().entries() {
            if let Some(Err(cause)) =
                entry.layer(Layer::Scene).map(|it| session.set_preference(&entry.declaration.name, it.clone(), layer))
            {
                report::on_node(
                    &self.base(),
                    Code::SettingSkipped,
                    format!("has a value that was passed over: {cause}"),
                );
            }
        }
    }

    fn with_session<T>(&self, read: impl Fn(&Session) -> T) -> T {
        self.runtime.upgrade().map_or_else(|| read(&self.scene), |runtime| read(&runtime.session.borrow()))
    }

    fn write(&mut self, name: &str, value: &Variant) -> Error {
        let Some(value) = convert::value(value) else { return Error::ERR_INVALID_PARAMETER };
        let result = match self.runtime.upgrade() {
            Some(runtime) => runtime.session.borrow_mut().set_preference(name, value, Layer::Script),
            None => self.scene.set_preference(name, value, Layer::Scene),
        };
        match result {
            Ok(()) => Error::OK,
            Err(PrefError::Unknown { .. }) => Error::ERR_DOES_NOT_EXIST,
            Err(PrefError::Value(..)) => Error::ERR_INVALID_PARAMETER,
            Err(_) => Error::ERR_UNAUTHORIZED,
        }
    }

    fn preview_look(&mut self) {
        let siblings = self.base().get_parent().map(|parent| parent.get_children()).unwrap_or_default();
        let map = siblings.iter_shared().find_map(|node| node.try_cast::<SurefootMap>().ok());
        let revisions = (self.scene.prefs().revision(), map.as_ref().map_or(0, |map| map.bind().revision));
        if std::mem::replace(&mut self.preview.revisions, revisions) != revisions {
            let mut scratch = new_session();
            self.copy_values(&mut scratch, Layer::Scene);
            map.inspect(|map| scratch.set_map("", &map.bind().loaded_path, &map.bind().settings()));
            self.preview.presenter.look = scratch.look();
        }
        self.base().get_viewport().into_iter().for_each(|viewport| self.preview.presenter.show(&viewport));
    }

    fn attach(&mut self) {
        let Some(runtime) = Runtime::above(&self.base()) else { return };
        self.copy_values(&mut runtime.session.borrow_mut(), Layer::Scene);
        // The scene's own values are no news to it.
        if runtime.settings.borrow().is_empty() {
            runtime.session.borrow_mut().take_changed_preferences().for_each(drop);
        }
        runtime.settings.borrow_mut().push(self.to_gd());
        self.runtime = Rc::downgrade(&runtime);
    }
}
