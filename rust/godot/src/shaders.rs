//! The addon's shaders. They are built in, so that an export cannot leave them out.

use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;
use std::cell::RefCell;
use std::collections::BTreeMap;

macro_rules! sources {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../addons/surefoot/shaders/", $name)))),*]
    };
}

const SOURCES: [(&str, &str); 8] = sources![
    "grid.gdshader",
    "crate.gdshader",
    "sky.gdshader",
    "water_surface.gdshader",
    "underwater.gdshader",
    "waves.gdshaderinc",
    "water.gdshaderinc",
    "iridescence.gdshaderinc"
];

thread_local! {
    static LIVING: RefCell<BTreeMap<String, InstanceId>> = const { RefCell::new(BTreeMap::new()) };
}

/// The resource of this name if something is still using it, and otherwise a new one.
pub fn shared<T: Inherits<Resource>>(name: &str, make: impl FnOnce() -> Gd<T>) -> Gd<T> {
    let living = LIVING.with_borrow(|living| Gd::try_from_instance_id(*living.get(name)?).ok());
    let resource = living.unwrap_or_else(make);
    LIVING.with_borrow_mut(|living| {
        if living.insert(name.into(), resource.instance_id()).is_none() && living.len().is_power_of_two() {
            living.retain(|_, id| id.lookup_validity());
        }
    });
    resource
}

pub fn material(file: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shared(file, || {
        let include = |code: String, (name, text): &(&str, &str)| code.replace(&format!("#include \"{name}\""), text);
        let (mut shader, source) = (Shader::new_gd(), SOURCES.iter().find(|(name, _)| *name == file));
        shader.set_code(&SOURCES.iter().fold(source.expect("it is built in").1.into(), include));
        shader
    }));
    material
}
