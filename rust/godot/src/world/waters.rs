//! Draws the water that the world has, which on a client is the server's.

use super::Runtime;
use crate::convert::{affine, dvec3};
use crate::water::Drawing;
use surefoot_session::WaterLook;
use surefoot_session::graphics::TIERS;

/// All that the drawing depends on.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shown {
    water_digest: u64,
    preferences_revision: u64,
    is_drawn: bool,
    has_effects: bool,
}

#[derive(Default)]
pub struct Waters {
    drawing: Drawing,
    shown: Shown,
    /// The places whose `WaterField` has asked to draw nothing.
    pub hidden: std::collections::BTreeSet<surefoot_session::PlaceId>,
}

impl Runtime {
    pub(super) fn draw_water(&self) {
        let (Some(world), Some(mut scenery)) = (self.world(), self.scenery()) else { return };
        let (Ok(session), Ok(mut waters)) = (self.session.try_borrow(), self.waters.try_borrow_mut()) else { return };
        let has_effects = TIERS[session.stats().graphics_tier].has_effects;
        let wanted = Shown {
            water_digest: session.place().water_digest(),
            preferences_revision: session.prefs().revision(),
            is_drawn: !waters.hidden.contains(&session.place_id()),
            has_effects,
        };
        if std::mem::replace(&mut waters.shown, wanted) != wanted {
            let own = &session.settings().water_look;
            waters.drawing.show(
                session.place().waters().filter(|_| wanted.is_drawn),
                &WaterLook { reflections: own.reflections && has_effects, ..own.clone() },
                &mut scenery,
            );
        }
        if wanted.water_digest != 0 {
            let camera = world.get_viewport().and_then(|viewport| viewport.get_camera_3d());
            let to_world = affine(world.get_global_transform()).inverse();
            let eye = camera.map(|camera| to_world.transform_point3(dvec3(camera.get_camera_transform().origin)));
            waters.drawing.animate(session.drawn_time(), eye.and_then(|eye| Some((eye, session.water_at(eye)?.0.id))));
        }
    }
}
