use super::needs_world;
use crate::convert::{affine, ancestor, dvec3, vector3};
use crate::report::{self, Code};
use crate::world::{Runtime, SurefootWorld};
use glam::{DMat3, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{AnimatableBody3D, IAnimatableBody3D};
use godot::global::Error;
use godot::prelude::*;
use surefoot_sim::level::{Prop, Simulator};
use surefoot_sim::props::PropChange;

#[derive(Clone, Copy, Debug, PartialEq, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Simulation {
    Server,
    Client,
}

/// A rigid body that the world simulates: it falls, floats and is pushed by pawns.
///
/// Give it a `CollisionShape3D`. Several, or a concave one, count as their convex hull. Setting its transform teleports
/// it.
#[derive(GodotClass)]
#[class(tool, base = AnimatableBody3D)]
pub struct SurefootProp {
    /// In kg. It floats if this is less than the mass of the water that it displaces.
    #[export(range = (0.001, 10000.0, 0.001, or_greater, exp, suffix = "kg"))]
    #[var(set = set_mass)]
    mass: f32,
    /// Who moves it. The server's props are the same for everyone, and block pawns. A client's are moved by each
    /// machine for itself, cost no bandwidth, and never block a pawn.
    #[export]
    #[var(set = set_simulation)]
    simulation: Simulation,
    /// Its global velocity, in m/s. Only the peer that simulates it can set it.
    #[var(get = get_linear_velocity, set = set_linear_velocity)]
    linear_velocity: PhantomVar<Vector3>,
    /// Its spin about the global axes, in radians a second. Only the peer that simulates it can set it.
    #[var(get = get_angular_velocity, set = set_angular_velocity)]
    angular_velocity: PhantomVar<Vector3>,
    /// The two velocities, as they were set before it entered the tree.
    launch: [Vector3; 2],
    base: Base<AnimatableBody3D>,
}

#[godot_api]
impl IAnimatableBody3D for SurefootProp {
    fn init(base: Base<AnimatableBody3D>) -> Self {
        let mut body = base.to_init_gd();
        // The world places it on every frame, and neither of these may move it again.
        body.set_sync_to_physics(false);
        body.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        let (linear_velocity, angular_velocity) = Default::default();
        Self {
            mass: Prop::default().mass,
            simulation: Simulation::Server,
            linear_velocity,
            angular_velocity,
            launch: [Vector3::ZERO; 2],
            base,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        needs_world(&self.base())
    }
}

#[godot_api]
impl SurefootProp {
    /// Strikes it with `impulse`, in N·s, at `position` metres from its centre of mass. Both are in global axes.
    /// Returns `ERR_UNAUTHORIZED` on a peer that does not simulate it, or for a number that is not finite.
    #[func(gd_self)]
    fn apply_impulse(this: Gd<Self>, impulse: Vector3, #[opt(default = Vector3::ZERO)] position: Vector3) -> Error {
        Self::change(&this, |turn| PropChange::Impulse(turn(impulse), turn(position)))
    }

    /// Whether it has come to rest. It then costs no bandwidth.
    #[func]
    fn is_sleeping(&self) -> bool {
        Self::motion(&self.to_gd()).2
    }

    /// Returns `linear_velocity`.
    #[func]
    fn get_linear_velocity(&self) -> Vector3 {
        Self::motion(&self.to_gd()).0
    }

    /// Sets `linear_velocity`.
    #[func]
    fn set_linear_velocity(&mut self, velocity: Vector3) {
        if !self.base().is_inside_tree() {
            return self.launch[0] = velocity;
        }
        let (this, _lets_the_world_read_it) = (self.to_gd(), self.base_mut());
        Self::change(&this, |turn| PropChange::Velocity(turn(velocity)));
    }

    /// Returns `angular_velocity`.
    #[func]
    fn get_angular_velocity(&self) -> Vector3 {
        Self::motion(&self.to_gd()).1
    }

    /// Sets `angular_velocity`.
    #[func]
    fn set_angular_velocity(&mut self, velocity: Vector3) {
        if !self.base().is_inside_tree() {
            return self.launch[1] = velocity;
        }
        let (this, _lets_the_world_read_it) = (self.to_gd(), self.base_mut());
        Self::change(&this, |turn| PropChange::Spin(turn(velocity)));
    }

    /// Sets `mass`.
    #[func]
    fn set_mass(&mut self, mass: f32) {
        self.mass = mass;
        Runtime::flag(self.to_gd().upcast());
    }

    /// Sets `simulation`.
    #[func]
    fn set_simulation(&mut self, simulation: Simulation) {
        self.simulation = simulation;
        Runtime::flag(self.to_gd().upcast());
    }

    /// Call when it has begun to be simulated, to give it the velocities that were set before.
    pub fn launch(mut this: Gd<Self>) {
        let [velocity, spin] = std::mem::take(&mut this.bind_mut().launch);
        if [velocity, spin] != [Vector3::ZERO; 2] {
            Self::try_change(&this, |turn| PropChange::Velocity(turn(velocity)));
            Self::try_change(&this, |turn| PropChange::Spin(turn(spin)));
        }
    }

    pub fn prop(&self) -> Prop {
        let simulator = if self.simulation == Simulation::Server { Simulator::Server } else { Simulator::Client };
        Prop { mass: self.mass, simulator, mask: self.base().get_collision_mask(), ..Prop::default() }
    }

    pub fn describe(&mut self, prop: &Prop) {
        self.mass = prop.mass;
        self.simulation = if prop.simulator == Simulator::Server { Simulation::Server } else { Simulation::Client };
    }

    /// Its world, and the turn from the world's axes to global ones.
    fn world(this: &Gd<Self>) -> Option<(std::rc::Rc<Runtime>, DMat3)> {
        let node = Some(this.clone().upcast::<Node>()).filter(|node| node.is_inside_tree())?;
        let (runtime, world) = Runtime::above(&node).zip(ancestor::<SurefootWorld>(&node))?;
        Some((runtime, affine(world.get_global_transform()).matrix3))
    }

    fn motion(this: &Gd<Self>) -> (Vector3, Vector3, bool) {
        let motion = Self::world(this).and_then(|(runtime, turn)| {
            let (velocity, spin, sleeps) =
                runtime.session.borrow().prop_motion(runtime.prop_of(this.instance_id())?)?;
            Some((vector3(turn * velocity.as_dvec3()), vector3(turn * spin.as_dvec3()), sleeps))
        });
        motion.unwrap_or_default()
    }

    /// `change` is given the turn from global axes to the world's. Returns whether the world took it.
    fn try_change(this: &Gd<Self>, change: impl FnOnce(&dyn Fn(Vector3) -> Vec3) -> PropChange) -> bool {
        let Some((runtime, turn)) = Self::world(this) else { return false };
        runtime.catch_up_with_arrivals();
        let Some(id) = runtime.prop_of(this.instance_id_unchecked()) else { return false };
        runtime.follow_prop_node(id);
        runtime.session.borrow_mut().change_prop(id, change(&|it| (turn.inverse() * dvec3(it)).as_vec3()))
    }

    /// Likewise for a script, which is told of a refusal.
    fn change(this: &Gd<Self>, change: impl FnOnce(&dyn Fn(Vector3) -> Vec3) -> PropChange) -> Error {
        if Self::try_change(this, change) {
            return Error::OK;
        }
        report::on_node(
            this.upcast_ref(),
            Code::CallRefused,
            "was not changed: it is not simulated here, or a number is not finite",
        );
        Error::ERR_UNAUTHORIZED
    }
}
