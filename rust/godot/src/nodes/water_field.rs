use super::needs_world;
use crate::convert::{affine, dvec3, vector3};
use crate::places::place_of;
use crate::world::Runtime;
use glam::{DAffine3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use std::rc::Weak;
use surefoot_session::PlaceId;
use surefoot_session::game::Viewer;
use surefoot_sim::collision::Place;
use surefoot_sim::water::{Swell, WaterBody};

/// Answers questions about all the water of the place that it is in.
///
/// That is every `WaterVolume`, and all collision and map brushes with a water material. Positions are global. Its
/// answers are for the waves as they are drawn on this frame.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterField {
    /// Whether the world draws this place's water. Turn it off to draw that yourself.
    #[export]
    #[var(set = set_draw_water)]
    #[init(val = true)]
    draw_water: bool,
    runtime: Weak<Runtime>,
    #[init(val = PlaceId::DEFAULT)]
    place: PlaceId,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterField {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.runtime = Runtime::weak_above(&self.base());
                self.place = place_of(&self.base());
                self.set_draw_water(self.draw_water);
            }
            Node3DNotification::EXIT_TREE => {
                std::mem::take(&mut self.runtime)
                    .upgrade()
                    .inspect(|it| _ = it.waters.borrow_mut().hidden.remove(&self.place));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        needs_world(&self.base())
    }
}

#[godot_api]
impl WaterField {
    /// The global height of the surface of the water that `position` is in or above, or `NAN` where there is none.
    #[func(gd_self)]
    fn get_surface_height(this: Gd<Self>, position: Vector3) -> f64 {
        let height = |_: (&_, &_), swell: Swell, point: DVec3, to_global: &DAffine3| {
            to_global.transform_point3(point.with_y(swell.height)).y
        };
        Self::ask(&this, position, height).unwrap_or(f64::NAN)
    }

    /// The normal of the surface of the water that `position` is in or above, or zero where there is none.
    #[func(gd_self)]
    fn get_surface_normal(this: Gd<Self>, position: Vector3) -> Vector3 {
        let normal = |_: (&_, &_), Swell { slope, .. }, _, to_global: &DAffine3| {
            to_global.transform_vector3(DVec3::new(-slope.x, 1.0, -slope.y))
        };
        vector3(Self::ask(&this, position, normal).unwrap_or_default().normalize_or_zero())
    }

    /// The density of the water at `position` in kg/m³, or 0 if that is not under water.
    #[func(gd_self)]
    fn get_density(this: Gd<Self>, position: Vector3) -> f64 {
        let density = |(place, body): (&Place, &_), swell: Swell, point: DVec3, _: &_| {
            (point.y < swell.height).then(|| place.density_at(point, body))
        };
        Self::ask(&this, position, density).flatten().unwrap_or(0.0)
    }

    /// Sets `draw_water`.
    #[func]
    fn set_draw_water(&mut self, draws: bool) {
        self.draw_water = draws;
        if let Some(runtime) = self.runtime.upgrade() {
            let hidden = &mut runtime.waters.borrow_mut().hidden;
            if draws {
                hidden.remove(&self.place)
            } else {
                hidden.insert(self.place)
            };
        }
    }

    fn ask<T>(
        this: &Gd<Self>,
        position: Vector3,
        answer: impl FnOnce((&Place, &WaterBody), Swell, DVec3, &DAffine3) -> T,
    ) -> Option<T> {
        let runtime = this.bind().runtime.upgrade()?;
        if runtime.changes.has_news() {
            runtime.catch_up();
        }
        let to_global = affine(runtime.world()?.get_global_transform());
        let (point, session) = (to_global.inverse().transform_point3(dvec3(position)), runtime.session.borrow());
        let place = session.place_for(Viewer::Place(this.bind().place));
        let (body, swell) = place.water_at(Some(point).filter(|point| point.is_finite())?, session.drawn_time())?;
        Some(answer((place, body), swell, point, &to_global))
    }
}
