use godot::classes::IResource;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use surefoot_sim::water::{PRESETS, WaterSpec};

/// A water preset, and whatever differs from it.
///
/// Choose a `preset`, then change any of its values in the inspector, such as `density` in kg/m³, `wave_height`,
/// `wave_length` and `clarity` in metres, or `color`. Only what differs is saved. A `WaterVolume` or a
/// `SurefootMaterial` uses it.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct WaterMaterial {
    pub spec: WaterSpec,
    base: Base<Resource>,
}

pub fn preset_property(usage: PropertyUsageFlags) -> PropertyInfo {
    let hint_string = GString::from(&PRESETS.map(|(name, _)| name).join(","));
    PropertyInfo {
        usage,
        hint_info: PropertyHintInfo { hint: PropertyHint::ENUM, hint_string },
        ..PropertyInfo::new_export::<GString>("preset")
    }
}

/// A property's value in `spec`, which may be the preset's.
fn read(spec: &WaterSpec, name: &str) -> Option<Variant> {
    let base = WaterSpec { preset: spec.preset.clone(), ..WaterSpec::default() }.resolve().unwrap_or(PRESETS[0].1);
    let color = |own: Option<[f32; 3]>, base: glam::Vec3| {
        let [red, green, blue] = own.unwrap_or(base.to_array());
        Color::from_rgb(red, green, blue).to_variant()
    };
    match name {
        "preset" => Some(spec.preset.as_deref().unwrap_or(PRESETS[0].0).to_variant()),
        "color" => Some(color(spec.color, base.color)),
        "tint" => Some(color(spec.tint, base.tint)),
        _ => spec
            .clone()
            .number_mut(name)?
            .or(base.numbers().find(|it| it.0 == name).map(|it| it.1))
            .map(|it| it.to_variant()),
    }
}

#[godot_api]
impl IResource for WaterMaterial {
    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut numbers: Vec<_> = PRESETS[0].1.numbers().collect();
        numbers.dedup_by_key(|(name, ..)| *name);
        let property = |(name, _, min, max)| {
            let is_own = read(&self.spec, name) != self.on_property_get_revert(StringName::from(name));
            let (property, hint, hint_string) = match name {
                "color" | "tint" => {
                    (PropertyInfo::new_export::<Color>(name), PropertyHint::COLOR_NO_ALPHA, String::new())
                }
                _ => (PropertyInfo::new_export::<f32>(name), PropertyHint::RANGE, format!("{min},{max},0.001")),
            };
            let usage = if is_own { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR };
            PropertyInfo {
                usage,
                hint_info: PropertyHintInfo { hint, hint_string: GString::from(&hint_string) },
                ..property
            }
        };
        [preset_property(PropertyUsageFlags::DEFAULT)].into_iter().chain(numbers.into_iter().map(property)).collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        read(&self.spec, &property.to_string())
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        let preset = self.spec.preset.clone().filter(|_| property != "preset");
        read(&WaterSpec { preset, ..WaterSpec::default() }, &property.to_string())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let color = value.try_to::<Color>().ok().map(|color| [color.r, color.g, color.b]);
        match property.to_string().as_str() {
            "preset" => self.spec.preset = Some(value.to_string()),
            "color" => self.spec.color = color,
            "tint" => self.spec.tint = color,
            name => match self.spec.number_mut(name) {
                Some(number) => *number = value.try_to_relaxed().ok(),
                None => return false,
            },
        }
        self.base_mut().emit_changed();
        true
    }
}
