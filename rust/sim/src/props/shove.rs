//! What pawns do to props. They are not in the solver, so that nothing a client cannot predict moves them.

use super::Solver;
use crate::collision::{Capsule, Place};
use crate::level::ColliderId;
use glam::{DVec3, Vec3};
use rapier3d::parry::{query, shape};
use rapier3d::prelude::Pose;

surefoot_prefs::preferences! {
    /// How pawns push props and weigh on them.
    pub struct PushRules {
        "Props" =>
        /// How hard a pawn pushes a prop. It grows with the cube of the pawn's scale.
        force: f64 = 1500.0, "world.prop.pushForce" [0.0..=1.0e6, "N"] REPLICATED | PERSISTED;
        /// The speed that a pawn pushes a prop up to.
        speed: f64 = 2.5, "world.prop.pushSpeed" [0.0..=100.0, "m/s"] REPLICATED | PERSISTED;
        /// What a pawn weighs on a prop that floats. It grows with the cube of the pawn's scale.
        weight: f64 = 80.0, "world.prop.pushWeight" [0.0..=1.0e4, "kg"] REPLICATED | PERSISTED;
    }
}

/// A pawn, as props meet it.
pub struct Pusher {
    pub capsule: Capsule,
    /// Where it is trying to go, up to 1 long.
    pub wish: DVec3,
    pub velocity: DVec3,
    pub scale: f64,
    pub ground: Option<ColliderId>,
}

impl Solver {
    /// Has the next step push the props that a pawn touches, and load the one that it stands on.
    pub fn shove(&mut self, place: &Place, pusher: &Pusher, rules: &PushRules) {
        if self.props.is_empty() {
            return;
        }
        let Pusher { capsule, scale, .. } = *pusher;
        let (bulk, reach, seconds) =
            (scale * scale * scale, capsule.radius / 8.0, self.world.integration_parameters.dt);
        let hull = shape::Capsule::new(Vec3::ZERO, Vec3::Y * capsule.spine as f32, capsule.radius as f32);
        place.near(capsule.bounds().grown(DVec3::splat(reach)), |near| {
            let Some(live) = self.props.get_mut(&near.id) else { return };
            if pusher.ground == Some(near.id) {
                return live.load += rules.weight * bulk;
            }
            let body = &self.world.bodies[live.handle];
            let (at, other) =
                (Pose::from_translation(capsule.base.as_vec3()), self.world.colliders[body.colliders()[0]].shape());
            let Ok(Some(contact)) = query::contact(&at, &hull, body.position(), other, reach as f32) else { return };
            // A low prop is pushed along the ground, rather than into it.
            let away =
                if contact.normal1.y < 0.0 { contact.normal1.with_y(0.0).normalize_or_zero() } else { contact.normal1 };
            let mut wanted = (pusher.wish * rules.speed * scale).as_vec3().dot(away).max(0.0);
            if contact.dist < -reach as f32 {
                wanted = wanted.max(pusher.velocity.as_vec3().dot(away)).max(0.0) - 4.0 * contact.dist;
            }
            // A pawn always stops what comes at it, but it pushes only so hard.
            let speed = body.linvel().dot(away);
            let impulse = body.mass() * (-speed).max(0.0)
                + (body.mass() * (wanted - speed.max(0.0))).clamp(0.0, (rules.force * bulk) as f32 * seconds);
            if impulse > 0.01 * body.mass() {
                live.push += away * (impulse / seconds);
                self.world.wake_up(live.handle, true);
            }
        });
    }
}
