//! The one law by which everything floats: the server's props, a client's, and Godot's own rigid bodies.

use crate::collision::Place;
use glam::{DMat3, DVec3, Vec3Swizzles, dvec3};
use std::f64::consts::TAU;
use std::sync::LazyLock;

const MAX_SAMPLES: usize = 16;

surefoot_prefs::preferences! {
    /// How bodies float.
    pub struct FloatRules {
        "Buoyancy" =>
        /// The points in the ring at which a floating body meets the water.
        samples: i64 = 4, "world.water.samples" [3.0..=MAX_SAMPLES as f64, ""] REPLICATED | PERSISTED;
        /// The ring's size, as a share of the body's.
        footprint: f64 = 0.8, "world.water.footprint" [0.05..=1.5, ""] REPLICATED | PERSISTED;
        /// The damping of bobbing, as a share of the body's own critical damping.
        heave_damping: f64 = 0.7, "world.water.heaveDamping" [0.0..=4.0, ""] REPLICATED | PERSISTED;
        /// The damping of rocking, as a share of the body's own critical damping.
        roll_damping: f64 = 0.7, "world.water.rollDamping" [0.0..=4.0, ""] REPLICATED | PERSISTED;
        /// How quickly water stops a body that drifts or spins.
        drift_damping: f64 = 1.0, "world.water.driftDamping" [0.0..=100.0, "/s"] REPLICATED | PERSISTED;
        /// A sleeping body wakes when its lift changes by this share of its weight.
        wake_threshold: f64 = 0.15, "world.water.wakeThreshold" [0.0..=10.0, ""] REPLICATED | PERSISTED;
        /// The fastest that a body turns in water.
        max_roll_rate: f64 = 4.0, "world.water.maxRollRate" [0.1..=100.0, "rad/s"] REPLICATED | PERSISTED;
        /// How low its weight counts as lying, as a share of half its height. It rights a body.
        center_of_mass_drop: f64 = 0.35, "world.water.centerOfMassDrop" [0.0..=1.0, ""] REPLICATED | PERSISTED;
    }
}

/// For each number of samples, their directions.
static RINGS: LazyLock<[Vec<DVec3>; MAX_SAMPLES + 1]> = LazyLock::new(|| {
    let direction = |share: f64| dvec3(libm::sin(TAU * share), 0.0, libm::cos(TAU * share));
    std::array::from_fn(|count| (0..count).map(|index| direction((index as f64 + 0.5) / count as f64)).collect())
});

/// A body as the water meets it: by the box around it. Units are metres, kilograms, seconds and radians.
pub struct Float {
    pub centre: DVec3,
    pub axes: DMat3,
    pub half_size: DVec3,
    pub volume: f64,
    /// How it narrows toward its top and bottom: 0 for a box, and 1 for a ball.
    pub taper: f64,
    pub mass: f64,
    pub velocity: DVec3,
    pub spin: DVec3,
}

/// What the water does to a body over one tick.
pub struct Lift {
    /// The weight of the water displaced, as a multiple of the body's own.
    pub share: f64,
    /// To apply at its centre of mass, beside gravity.
    pub force: DVec3,
    /// What its angular velocity becomes.
    pub spin: DVec3,
    /// It is partly out of the water.
    pub is_afloat: bool,
    /// By how much the waves could change `share`.
    stir: f64,
}

impl Lift {
    /// Whether to keep the body awake. It would otherwise doze off on a crest, or before it has found its draft.
    pub fn is_restless(&self, vertical_speed: f64, rules: &FloatRules) -> bool {
        let is_settling = (self.share - 1.0).abs() > 0.004 + self.stir && vertical_speed.abs() > 0.002;
        self.is_afloat && (is_settling || self.stir > rules.wake_threshold)
    }
}

/// The change of a speed over `seconds`, solved for the end of that time. So no spring is too stiff for a tick.
fn change(speed: f64, push: f64, (stiffness, damping, inertia): (f64, f64, f64), seconds: f64) -> f64 {
    let resistance = damping + seconds * stiffness;
    seconds * (push - resistance * speed) / (inertia + seconds * resistance)
}

impl Float {
    /// Its axes and half sizes, with the shortest as y and pointing up. That is the way up that it floats.
    fn lying_flat(&self) -> (DMat3, DVec3) {
        let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, half) = (self.axes, self.half_size);
        // Of nearly equal sides, the one that is most upright is kept.
        let [for_x, for_y, for_z] =
            [(half.x, x), (half.y, y), (half.z, z)].map(|(size, axis)| size * (1.0 - 0.1 * axis.y.abs()));
        let (x, y, half) = match for_x.min(for_y).min(for_z) {
            least if least == for_y => (x, y, half),
            least if least == for_x => (y, x, half.yxz()),
            _ => (x, z, half.xzy()),
        };
        let y = y * y.y.signum();
        (DMat3::from_cols(x, y, x.cross(y)), half)
    }

    /// `None` if it is dry. `time` is in seconds since the world began.
    pub fn lift(&self, place: &Place, time: f64, gravity: f64, seconds: f64, rules: &FloatRules) -> Option<Lift> {
        let body = place.water_body_at(self.centre, time)?;
        // What will be wet by the end of the tick counts already, or a very light body would skip on the surface.
        let fall = |rise: f64| ((rise - self.velocity.y + gravity * seconds) * seconds).max(0.0);
        if self.centre.y - self.half_size.length() - fall(0.0) > body.level() + f64::from(body.water.wave_height) {
            return None;
        }
        let ((axes, half), ring) = (self.lying_flat(), &RINGS[rules.samples as usize]);
        let (count, density, height) = (ring.len() as f64, place.density_at(self.centre, body), 2.0 * half.y);
        let (mut under, mut moment, mut rise, mut wet, mut crossing) = (0.0, DVec3::ZERO, 0.0, 0.0, 0.0);
        let samples = ring.chunks(4).flat_map(|four| {
            let arms = [0, 1, 2, 3].map(|at| axes * (four[at % four.len()] * half * rules.footprint));
            let swells = body.waves.swells(self.centre.xz(), arms.map(|arm| arm.xz().as_vec2()), time);
            arms.into_iter().zip(swells).take(four.len())
        });
        for (arm, swell) in samples {
            let depth = ((body.level() + swell.height - self.centre.y - arm.y) / height + 0.5).min(1.0);
            if depth + fall(swell.rise) / height > 0.0 {
                let filled =
                    if depth > 0.0 { depth + self.taper * depth * (1.0 - depth) * (2.0 * depth - 1.0) } else { depth };
                (under, moment, wet) = (under + filled / count, moment + arm * (filled / count), wet + 1.0 / count);
                if depth < 1.0 {
                    (rise, crossing) = (rise + swell.rise / count, crossing + 1.0 / count);
                }
            }
        }
        if wet == 0.0 {
            return None;
        }

        let (most_lift, area, weight) = (density * gravity * self.volume, self.volume / height, self.mass * gravity);
        let (lift, stiffness) = (most_lift * under, density * gravity * area);
        // Drag grows with the square of the speed, which keeps a light body from shooting out of the water.
        let drag = 0.5 * density * area * self.velocity.length();
        let damping = wet * (rules.heave_damping * 2.0 * (stiffness * self.mass).sqrt() + drag);
        let heave = change(self.velocity.y - rise, lift - weight, (crossing * stiffness, damping, self.mass), seconds);
        let braking = wet * rules.drift_damping + under.max(0.0) * drag / self.mass;
        let drift = -self.velocity * braking / (1.0 + seconds * braking);

        let keel = rules.center_of_mass_drop * half.y;
        let torque = axes.transpose() * (moment * most_lift + axes.y_axis * (lift.max(0.0) * keel)).cross(DVec3::Y);
        let spin = axes.transpose() * self.spin;
        let roll = |speed: f64, push: f64, reach: f64| {
            let inertia = self.mass * (reach * reach + half.y * half.y) / 3.0;
            let springs = stiffness * (rules.footprint * reach) * (rules.footprint * reach) / 2.0;
            let damping = wet * rules.roll_damping * 2.0 * ((springs + weight * keel) * inertia).sqrt();
            speed + change(speed, push, (crossing * springs + lift.max(0.0) * keel, damping, inertia), seconds)
        };
        let spin =
            dvec3(roll(spin.x, torque.x, half.z), spin.y / (1.0 + seconds * braking), roll(spin.z, torque.z, half.x));
        let displaced = density * self.volume / self.mass;
        Some(Lift {
            share: displaced * under.max(0.0),
            force: drift.with_y((heave / seconds + gravity).max(if under > 0.0 { f64::MIN } else { 0.0 })) * self.mass,
            spin: (axes * spin).clamp_length_max(rules.max_roll_rate),
            is_afloat: crossing > 0.0,
            stir: displaced * f64::from(body.water.wave_height) / 2.0 / height,
        })
    }
}
