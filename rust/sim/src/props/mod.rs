//! Rigid bodies, on rapier.
//!
//! A [`Solver`] moves the props of one [`Simulator`]. It copies only the part of the level that they come near, so a
//! level without props costs nothing.

mod scenery;
mod shapes;
mod shove;

pub use shove::{PushRules, Pusher};

use crate::Tick;
use crate::collision::{Bounds, Place};
use crate::level::{ColliderId, Pose, Prop, RoundedPose, Simulator};
use crate::mover::Rules;
use crate::water::{Float, FloatRules};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle};
use scenery::Scenery;
use shapes::to_rapier;
use std::collections::BTreeMap;

/// A prop in a solver.
pub struct Live {
    handle: RigidBodyHandle,
    /// Counts up as props are added, and is never used twice.
    pub number: u32,
    /// A tick ago, and now.
    pub poses: [Pose; 2],
    pub is_afloat: bool,
    teleports: u8,
    home: DAffine3,
    mask: u32,
    /// In its own axes.
    bounds: Bounds,
    volume: f64,
    taper: f64,
    /// The level has been copied within this.
    covered: Bounds,
    /// Its lift when it was last awake, as a share of its weight.
    lift: f64,
    /// While it sleeps, its lift cannot change.
    is_calm: bool,
    /// From the pawns that stand on it, in kg.
    load: f64,
    /// From the pawns that touch it, in newtons.
    push: Vec3,
}

/// What a script can do to a prop. Vectors are in the world's axes.
#[derive(Clone, Copy, Debug)]
pub enum PropChange {
    Teleport(Pose),
    /// In N·s, at an offset from its centre of mass.
    Impulse(Vec3, Vec3),
    Velocity(Vec3),
    Spin(Vec3),
}

/// Moves the props of a place. Each tick, have it [`follow`](Self::follow) the edits and then [`step`](Self::step).
pub struct Solver {
    simulator: Simulator,
    world: Box<PhysicsWorld>,
    props: BTreeMap<ColliderId, Live>,
    scenery: Scenery,
    added: u32,
    /// Gravity and the default grip, as of the last step.
    laws: (f64, f64),
}

fn pose_of(body: &RigidBody) -> Pose {
    Pose { position: body.translation(), rotation: body.position().rotation }
}

impl Solver {
    pub fn new(simulator: Simulator) -> Self {
        let (world, props, scenery) = Default::default();
        Self { simulator, world, props, scenery, added: 0, laws: (0.0, 1.0) }
    }

    /// By ascending id.
    pub fn props(&self) -> impl ExactSizeIterator<Item = (ColliderId, &Live)> {
        self.props.iter().map(|(&id, live)| (id, live))
    }

    /// Its velocity and angular velocity, and whether it sleeps.
    pub fn motion(&self, id: ColliderId) -> Option<(Vec3, Vec3, bool)> {
        let body = &self.world.bodies[self.props.get(&id)?.handle];
        Some((body.linvel(), body.angvel(), body.is_sleeping()))
    }

    /// Takes in the colliders that have been put, moved or removed.
    pub fn follow(&mut self, place: &Place, edited: &[ColliderId]) {
        for &id in edited {
            let old = self.props.remove(&id).map(|live| (self.world.remove_body(live.handle), live));
            let prop = place.collider(id).and_then(|it| it.prop()).filter(|it| it.simulator == self.simulator);
            if let Some(prop) = prop {
                self.add(place, id, prop, old);
            } else if !self.world.bodies.is_empty() {
                // Scenery is followed even while there is no prop, since a later edit of these may add one.
                self.scenery.follow(&mut self.world, place, id);
                let is_water = place.collider(id).is_some_and(|it| it.water().is_some());
                place.near_collider(id, |near| {
                    if let Some(live) = self.props.get_mut(&near.id).filter(|_| !is_water) {
                        live.covered = Bounds::EMPTY;
                        self.world.wake_up(live.handle, true);
                    }
                });
            }
        }
        if self.props.is_empty() && !self.world.bodies.is_empty() {
            *self = Self { added: self.added, ..Self::new(self.simulator) };
        }
        if edited.iter().any(|&id| place.collider(id).is_none_or(|it| it.water().is_some())) {
            self.props.values_mut().for_each(|live| live.is_calm = false);
        }
    }

    fn add(&mut self, place: &Place, id: ColliderId, prop: &Prop, old: Option<(Option<RigidBody>, Live)>) {
        let Some(collider) = place.collider(id) else { return };
        let Some(shape) = shapes::of_prop(collider, prop) else { return };
        let (bounds, volume) =
            (shape.shape.compute_local_aabb().into(), shape.shape.mass_properties(1.0).mass().into());
        let teleports = old.as_ref().map_or(0, |(_, live)| live.teleports);
        // One whose mass or shape has changed goes on as it was.
        let old = old.filter(|(_, live)| live.home == collider.transform).and_then(|(body, _)| body);
        let pose = old.as_ref().map_or(Pose::of(&collider.transform), pose_of);
        let (velocity, spin) = old.map(|body| (body.linvel(), body.angvel())).unwrap_or_default();
        self.scenery.forget(&mut self.world, id);
        let (handle, _) = self.world.insert(
            RigidBodyBuilder::dynamic()
                .gyroscopic_forces_enabled(false)
                .pose(to_rapier(&pose))
                .linvel(velocity)
                .angvel(spin),
            shape,
        );
        self.added += 1;
        let live = Live {
            handle,
            number: self.added,
            poses: [pose; 2],
            is_afloat: false,
            teleports: teleports.wrapping_add(1),
            home: collider.transform,
            mask: prop.mask,
            bounds,
            volume,
            taper: collider.shape.taper(),
            covered: Bounds::EMPTY,
            lift: 0.0,
            is_calm: false,
            load: 0.0,
            push: Vec3::ZERO,
        };
        self.props.insert(id, live);
    }

    /// Returns false, and changes nothing, if this solver lacks the prop or a number is out of range.
    pub fn change(&mut self, id: ColliderId, change: PropChange) -> bool {
        let Some(live) = self.props.get_mut(&id) else { return false };
        let (body, fits) = (&mut self.world.bodies[live.handle], crate::level::in_range);
        match change {
            PropChange::Teleport(pose) if fits(pose.position) && pose.rotation.is_normalized() => {
                body.set_position(to_rapier(&pose), true);
                body.set_linvel(Vec3::ZERO, true);
                body.set_angvel(Vec3::ZERO, true);
                (live.poses, live.teleports) = ([pose; 2], live.teleports.wrapping_add(1));
            }
            PropChange::Impulse(impulse, offset) if fits(impulse / body.mass()) && fits(offset) => {
                body.apply_impulse_at_point(impulse, body.center_of_mass() + offset, true)
            }
            PropChange::Velocity(velocity) if fits(velocity) => body.set_linvel(velocity, true),
            PropChange::Spin(spin) if fits(spin) => body.set_angvel(spin, true),
            _ => return false,
        }
        body.wake_up(true);
        true
    }

    /// Teleports a prop to where it started.
    pub fn send_home(&mut self, id: ColliderId) {
        if let Some(home) = self.props.get(&id).map(|live| Pose::of(&live.home)) {
            self.change(id, PropChange::Teleport(home));
        }
    }

    /// Moves the props by one tick, here and in `place`. Returns those that have fallen out of the world.
    pub fn step(&mut self, place: &mut Place, tick: Tick, rules: &Rules, floating: &FloatRules) -> Vec<ColliderId> {
        if self.props.is_empty() {
            return Vec::new();
        }
        self.follow_laws(rules);
        let (seconds, gravity) = (rules.tick_seconds, rules.values.gravity);
        for live in self.props.values_mut() {
            live.float(&mut self.world, place, (tick.0 as f64 - 1.0) * seconds, gravity, seconds, floating);
            let body = &self.world.bodies[live.handle];
            // The server's props come to a client's without an edit, so those are looked for now and then.
            let is_due = self.simulator == Simulator::Client && (tick.0 + u64::from(live.number)).is_multiple_of(8);
            let radius = live.bounds.reach() + 4.0 * gravity * seconds * seconds;
            let reach = Bounds::from(body.translation().as_dvec3())
                .swept(body.linvel().as_dvec3() * 2.0 * seconds)
                .grown(DVec3::splat(radius + 0.1));
            if is_due || !live.covered.contains(&reach) {
                live.covered = reach.grown(DVec3::ONE);
                place.near(live.covered, |it| {
                    let is_own =
                        it.prop().is_some_and(|prop| [self.simulator, Simulator::Client].contains(&prop.simulator));
                    if it.layers & live.mask != 0 && !is_own && it.water().is_none() {
                        self.scenery.copy(&mut self.world, place, it, (tick.0 as f64 - 1.0) * seconds, self.laws.1);
                    }
                });
            }
        }
        self.scenery.advance(&mut self.world, place, tick.0 as f64 * seconds);
        self.world.step();

        let mut fallen = Vec::new();
        for (&id, live) in &mut self.props {
            let body = &self.world.bodies[live.handle];
            live.poses = [live.poses[1], pose_of(body)];
            // rapier disables a body whose numbers have stopped being finite.
            if !crate::level::in_range(body.translation())
                || !body.is_enabled()
                || f64::from(body.translation().y) < rules.values.kill_height
            {
                live.poses[1] = live.poses[0];
                self.world.bodies[live.handle].set_enabled(true);
                fallen.push(id);
            } else {
                place.move_prop(id, live.rounded(), tick);
            }
        }
        fallen
    }

    fn follow_laws(&mut self, rules: &Rules) {
        let laws = (rules.values.gravity, rules.values.surface_friction);
        self.world.integration_parameters.dt = rules.tick_seconds as f32;
        self.world.gravity = Vec3::NEG_Y * laws.0 as f32;
        let old = std::mem::replace(&mut self.laws, laws);
        if old.1 != laws.1 {
            self.scenery.clear(&mut self.world);
            self.props.values_mut().for_each(|live| live.covered = Bounds::EMPTY);
        }
        if old != laws {
            self.world.wake_up_all(true);
        }
    }
}

impl Live {
    pub fn rounded(&self) -> RoundedPose {
        RoundedPose::of(&self.poses[1], self.teleports)
    }

    fn float(
        &mut self,
        world: &mut PhysicsWorld,
        place: &Place,
        time: f64,
        gravity: f64,
        seconds: f64,
        rules: &FloatRules,
    ) {
        let (body, load) = (&world.bodies[self.handle], std::mem::take(&mut self.load));
        if body.is_sleeping() && self.is_calm && load == 0.0 {
            return;
        }
        let (axes, mass) = (DMat3::from_quat(body.position().rotation.as_dquat()), f64::from(body.mass()));
        let float = Float {
            centre: body.translation().as_dvec3() + axes * self.bounds.centre(),
            axes,
            half_size: (self.bounds.max - self.bounds.min) / 2.0,
            volume: self.volume,
            taper: self.taper,
            mass: mass + load,
            velocity: body.linvel().as_dvec3(),
            spin: body.angvel().as_dvec3(),
        };
        let lift = float.lift(place, time, gravity, seconds, rules);
        let share = lift.as_ref().map_or(0.0, |lift| lift.share);
        // Against its last lift rather than its weight, since the bottom may be bearing part of that.
        if body.is_sleeping() && (share - self.lift).abs() <= rules.wake_threshold {
            return self.is_calm = place.water_body_at(float.centre, time).is_none_or(|body| body.waves.is_still());
        }
        (self.lift, self.is_calm, self.is_afloat) = (share, false, lift.as_ref().is_some_and(|lift| lift.is_afloat));
        let body = &mut world.bodies[self.handle];
        body.reset_forces(false);
        body.add_force(std::mem::take(&mut self.push), false);
        if let Some(lift) = &lift {
            body.add_force((lift.force * (mass / float.mass)).as_vec3(), false);
            body.set_angvel(lift.spin.as_vec3(), false);
        }
        if body.is_sleeping()
            || lift.is_some_and(|lift| lift.is_restless(float.velocity.y, rules) || (lift.is_afloat && load > 0.0))
        {
            body.wake_up(true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Collider, Edit, Motion, Shape};

    #[test]
    fn a_floor_that_is_removed_between_one_prop_and_the_next_holds_nothing() {
        let cube = |id, y| {
            let shape = Shape::Box { size: Vec3::ONE }.share().unwrap();
            Collider::new(ColliderId(id), shape, DAffine3::from_translation(DVec3::Y * y))
        };
        let prop = |id| Edit::Put(Collider { motion: Motion::Loose(Prop::default()), ..cube(id, 1.0) });
        let (mut place, mut solver) = (Place::default(), Solver::new(Simulator::Server));
        let rules = Rules::new(Default::default(), 60);
        let first = vec![prop(1), Edit::Put(cube(2, 0.0))];
        let second = vec![Edit::Remove(ColliderId(1)), Edit::Remove(ColliderId(2)), prop(3)];
        for (edits, start) in [(first, 1), (second, 31)] {
            assert_eq!(place.apply(edits.into_iter(), Tick(start)), []);
            let edited = place.take_edited();
            solver.follow(&place, &edited);
            for tick in start..start + 30 {
                solver.step(&mut place, Tick(tick), &rules, &FloatRules::default());
            }
        }
        assert!(solver.props[&ColliderId(3)].poses[1].position.y < 0.0);
    }
}
