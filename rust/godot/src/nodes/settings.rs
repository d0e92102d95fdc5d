use super::{in_editor, needs_world};
use crate::convert::{self, describe};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use std::rc::{Rc, Weak};
use surefoot_prefs::{Access, Entry, Flags, Layer, PrefError, Registry, Value};

/// A world's preferences, in the inspector and in scripts. Make it a child of a `SurefootWorld`.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct WorldSettings {
    /// The values saved with the scene.
    #[init(val = surefoot_session::registry())]
    scene: Registry,
    runtime: Weak<Runtime>,
    base: Base<Node>,
}

/// `world.gravity` is the property `world/gravity`, which the inspector shows in a group.
fn preference_name(property: &StringName) -> Option<String> {
    Some(property.to_string()).filter(|name| name.contains('/')).map(|name| name.replace('/', "."))
}

fn property(entry: &Entry) -> PropertyInfo {
    let declaration = &entry.declaration;
    let step = if matches!(declaration.default, Value::Int(_)) { "1" } else { "0.0001" };
    let range = declaration.range.as_ref().map(|range| {
        let suffix = if declaration.unit.is_empty() { String::new() } else { format!(",suffix:{}", declaration.unit) };
        let hint_string = GString::from(&format!("{},{},{step}{suffix}", range.start(), range.end()));
        PropertyHintInfo { hint: PropertyHint::RANGE, hint_string }
    });
    PropertyInfo {
        variant_type: convert::variant(&declaration.default).get_type(),
        class_name: StringName::default(),
        property_name: StringName::from(&declaration.name.replace('.', "/")),
        hint_info: range.unwrap_or_else(PropertyHintInfo::none),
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
            NodeNotification::EXIT_TREE => {
                let id = self.base().instance_id();
                std::mem::take(&mut self.runtime)
                    .upgrade()
                    .inspect(|runtime| runtime.settings.borrow_mut().retain(|it| it.instance_id_unchecked() != id));
            }
            _ => {}
        }
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.scene.entries().iter().filter(|entry| !entry.has(Flags::CHEAT)).map(property).collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.read(&preference_name(&property)?).ok()
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(name) = preference_name(&property).filter(|name| self.scene.get(name).is_some()) else { return false };
        self.write(&name, &value);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        Some(convert::variant(&self.scene.find(&preference_name(&property)?).ok()?.declaration.default))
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
        self.read(&name.to_string()).unwrap_or_default()
    }

    /// Changes a preference, clamping it to its range. Returns `ERR_DOES_NOT_EXIST` for an unknown name,
    /// `ERR_INVALID_PARAMETER` for a value that does not fit, and `ERR_UNAUTHORIZED` where it may not be changed.
    #[func(gd_self)]
    fn set_value(mut this: Gd<Self>, name: GString, value: Variant) -> Error {
        let result = this.bind_mut().write(&name.to_string(), &value);
        let runtime = this.bind().runtime.upgrade();
        runtime.inspect(|runtime| runtime.announce());
        result
    }

    fn read(&self, name: &str) -> Result<Variant, PrefError> {
        let read = |prefs: &Registry| prefs.find(name).map(|entry| convert::variant(entry.value()));
        self.runtime.upgrade().map_or_else(|| read(&self.scene), |runtime| read(runtime.session.borrow().prefs()))
    }

    fn write(&mut self, name: &str, value: &Variant) -> Error {
        let Some(value) = convert::value(value) else { return Error::ERR_INVALID_PARAMETER };
        let result = match self.runtime.upgrade() {
            Some(runtime) => runtime.session.borrow_mut().set_preference(name, value, Layer::Live),
            None => self.scene.set(name, value, Layer::Scene, Access::Offline).map(drop),
        };
        match result {
            Ok(()) => Error::OK,
            Err(PrefError::Unknown { .. }) => Error::ERR_DOES_NOT_EXIST,
            Err(PrefError::Value(..)) => Error::ERR_INVALID_PARAMETER,
            Err(_) => Error::ERR_UNAUTHORIZED,
        }
    }

    fn attach(&mut self) {
        let Some(runtime) = Runtime::above(&self.base()) else { return };
        let values =
            self.scene.entries().iter().filter_map(|entry| Some((&entry.declaration.name, entry.layer(Layer::Scene)?)));
        for (name, value) in values {
            let result = runtime.session.borrow_mut().set_preference(name, value.clone(), Layer::Scene);
            if let Err(cause) = result {
                tracing::warn!("{}: {cause}", describe(&self.base()));
            }
        }
        // The scene's own values are no news to it.
        if runtime.settings.borrow().is_empty() {
            runtime.session.borrow_mut().take_changed_preferences().for_each(drop);
        }
        runtime.settings.borrow_mut().push(self.to_gd());
        self.runtime = Rc::downgrade(&runtime);
    }
}
