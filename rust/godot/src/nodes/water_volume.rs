use super::water_material::{WaterMaterial, preset_property};
use super::{in_editor, needs_world};
use crate::convert::{affine, vec3};
use crate::water::Drawing;
use crate::world::Runtime;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use surefoot_sim::level::{Collider, ColliderId, LevelError, Shape, SharedShape, Surface};
use surefoot_sim::water::{WaterBody, WaterSpec};

/// A box of water, centred on its origin, with the surface on top.
///
/// The water also fills whatever is open below the box, so a thin one is enough for a basin.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterVolume {
    /// The size of the box, in metres.
    #[export]
    #[var(set = set_size)]
    #[init(val = Vector3::new(8.0, 2.0, 8.0))]
    size: Vector3,
    /// The kind of water, such as "lake", which sets its density, waves and look.
    #[export]
    #[var(set = set_preset)]
    #[init(val = "lake".into())]
    preset: GString,
    /// From the lowest trough to the highest crest, in metres. Below 0, the preset's or the material's applies.
    #[export(range = (-1.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[var(set = set_wave_height)]
    #[init(val = -1.0)]
    wave_height: f32,
    /// If set, it is used in place of `preset`.
    #[export]
    #[var(set = set_material)]
    pub material: Option<Gd<WaterMaterial>>,
    /// In the editor, where no world runs and waves stand still: its drawing, the node that holds that, and the digest of what is drawn.
    preview: Option<(Drawing, Gd<Node3D>, u64)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterVolume {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY => self.base_mut().set_process_internal(in_editor()),
            Node3DNotification::INTERNAL_PROCESS => self.draw_preview(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "preset" {
            *property = preset_property(property.usage);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = needs_world(&self.base());
        warnings
            .extend(self.contents().err().map(|cause| GString::from(&format!("This is no water, because {cause}."))));
        warnings
    }
}

#[godot_api]
impl WaterVolume {
    /// Sets `size`.
    #[func]
    fn set_size(&mut self, size: Vector3) {
        self.size = size;
        self.announce();
    }

    /// Sets `preset`.
    #[func]
    fn set_preset(&mut self, preset: GString) {
        self.preset = preset;
        self.announce();
    }

    /// Sets `wave_height`.
    #[func]
    fn set_wave_height(&mut self, height: f32) {
        self.wave_height = height;
        self.announce();
    }

    /// Sets `material`.
    #[func]
    fn set_material(&mut self, material: Option<Gd<WaterMaterial>>) {
        self.material = material;
        self.announce();
    }

    fn announce(&mut self) {
        Runtime::flag(self.to_gd().upcast());
        self.base_mut().update_gizmos();
        self.base_mut().update_configuration_warnings();
    }

    pub fn contents(&self) -> Result<(SharedShape, Surface), LevelError> {
        let spec = self.material.as_ref().map_or(WaterSpec::of(&self.preset.to_string()), |it| it.bind().spec.clone());
        let wave_height =
            Some(self.wave_height).filter(|height| *height >= 0.0 || height.is_nan()).or(spec.wave_height);
        let water = Some(WaterSpec { wave_height, ..spec }.resolve()?.into());
        Ok((Shape::Box { size: vec3(self.size) }.share()?, Surface { water, ..Surface::DEFAULT }))
    }

    fn draw_preview(&mut self) {
        let (mut drawing, mut holder, shown) = self.preview.take().unwrap_or_else(|| {
            let mut holder = Node3D::new_alloc();
            holder.set_as_top_level(true);
            self.base_mut().add_child_ex(&holder).internal(InternalMode::BACK).done();
            (Drawing::default(), holder, 0)
        });
        let placed = |(shape, surface)| Collider {
            surfaces: vec![surface],
            ..Collider::new(ColliderId::NONE, shape, affine(self.base().get_global_transform()))
        };
        let collider = self.contents().ok().map(placed).filter(|collider| collider.validate().is_ok());
        let digest = collider.as_ref().map_or(0, Collider::digest);
        if digest != shown {
            drawing.show(collider.as_ref().and_then(WaterBody::of).iter(), &Default::default(), &mut holder);
        }
        self.preview = Some((drawing, holder, digest));
    }
}
