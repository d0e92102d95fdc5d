use super::mover_link::{Link, MAX_BUTTONS, SharedLink, Steering};
use crate::convert::{dvec3, vector3};
use crate::report;
use glam::{DVec3, dvec2};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, CapsuleShape3D, IAnimatableBody3D, PhysicsServer3D, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;
use surefoot_session::Appearance;
use surefoot_sim::level::WORLD_EXTENT;
use surefoot_sim::mover::{Buttons, MAX_AXES, MAX_SCALE, MAX_SPEED_SCALE, MIN_SCALE};

/// A pawn that a `SurefootWorld` moves, with its origin at the feet.
///
/// Make it the root of the world's `player_scene`, or place one below the world. It has a capsule of its own, which
/// areas and ray casts see, so it needs no `CollisionShape3D`. `collision_mask` picks the layers that block it.
#[derive(GodotClass)]
#[class(tool, base = AnimatableBody3D)]
pub struct CharacterMover {
    /// Whether the keyboard, mouse and gamepad steer it, on the machine that it belongs to.
    #[export]
    #[var(get = reads_device_input, set = set_read_device_input)]
    read_device_input: PhantomVar<bool>,
    /// Its global velocity, in m/s. On the ground it is level, and relative to the platform underfoot. Only the server,
    /// or the `_tick` of an actor below it, can set it.
    #[var(get = get_velocity, set = set_velocity)]
    velocity: PhantomVar<Vector3>,
    /// A frozen pawn can look around, but neither moves nor falls. Only the server, or the `_tick` of an actor below
    /// it, can set it.
    #[var(get = is_frozen, set = set_frozen)]
    frozen: PhantomVar<bool>,
    /// Whether it flies through everything. Only the server, or the `_tick` of an actor below it, can set it.
    #[var(get = is_noclip, set = set_noclip)]
    noclip: PhantomVar<bool>,
    /// Its size, where 1 is normal, within `server.playerScale.min` and `max`. It grows only where it fits. Only the
    /// server can set it.
    #[export(range = (0.01, 100.0, 0.01, exp))]
    #[var(get = get_body_scale, set = set_body_scale)]
    body_scale: PhantomVar<f64>,
    /// Multiplies its walking, swimming and climbing speeds. Only the server, or the `_tick` of an actor below it, can
    /// set it.
    #[var(get = get_speed_scale, set = set_speed_scale)]
    speed_scale: PhantomVar<f64>,
    /// Names for up to 29 buttons of the game's own, which a `SurefootTick` reads. One that is also an action in the
    /// Input Map follows that.
    #[export]
    #[var(set = set_buttons)]
    buttons: PackedStringArray,
    /// Names for up to 8 numbers that its player sends, which a `SurefootTick` reads. One follows the strength of the
    /// action of its name, or that of `NAME_positive` less that of `NAME_negative`.
    #[export]
    #[var(set = set_axes)]
    axes: PackedStringArray,
    /// Makes `get_facing` follow the way that it moves, as in a third-person game, and not its aim.
    #[export]
    #[var(set = set_faces_movement)]
    faces_movement: bool,
    /// The peer id of its player, or 0 if it is nobody's.
    #[var(get = get_player_id, no_set)]
    player_id: PhantomVar<i64>,
    /// Its player's name, as plain text.
    #[var(get = get_player_name, no_set)]
    player_name: PhantomVar<GString>,

    pub link: SharedLink,
    capsule: Option<(u32, Gd<CapsuleShape3D>)>,
    base: Base<AnimatableBody3D>,
}

#[godot_api]
impl IAnimatableBody3D for CharacterMover {
    fn init(base: Base<AnimatableBody3D>) -> Self {
        let mut body = base.to_init_gd();
        // The world places it on every frame, and neither of these may move it again.
        body.set_sync_to_physics(false);
        body.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        super::hear(body, &[("tree_entered", "_attach"), ("tree_exiting", "_detach")]);
        Self {
            read_device_input: PhantomVar::default(),
            velocity: PhantomVar::default(),
            frozen: PhantomVar::default(),
            noclip: PhantomVar::default(),
            body_scale: PhantomVar::default(),
            speed_scale: PhantomVar::default(),
            buttons: PackedStringArray::new(),
            axes: PackedStringArray::new(),
            faces_movement: false,
            player_id: PhantomVar::default(),
            player_name: PhantomVar::default(),
            link: SharedLink::default(),
            capsule: None,
            base,
        }
    }
}

#[godot_api]
impl CharacterMover {
    /// The bit for jumping, in the `buttons` of `set_input`.
    #[constant]
    const BUTTON_JUMP: u32 = Buttons::JUMP.bits();
    /// The bit for crouching, in the `buttons` of `set_input`.
    #[constant]
    const BUTTON_CROUCH: u32 = Buttons::CROUCH.bits();
    /// The bit for sprinting, in the `buttons` of `set_input`.
    #[constant]
    const BUTTON_SPRINT: u32 = Buttons::SPRINT.bits();

    /// It jumped. This fires once on every peer, and never again on a replay.
    #[signal]
    fn jumped();

    /// It came down on the ground at `speed`, in m/s.
    #[signal]
    fn landed(speed: f32);

    /// It took a step on a surface with this tag, which is empty if the surface has none.
    #[signal]
    fn footstep(surface: GString);

    /// Something that moves has squeezed it against the level, and is passing through it.
    #[signal]
    fn crushed();

    /// Its feet have gone under water.
    #[signal]
    fn water_entered();

    /// It has left the water altogether.
    #[signal]
    fn water_exited();

    /// `get_water_level` has a new value.
    #[signal]
    fn water_level_changed(level: i64);

    /// On the server: it fell below `world.killHeight` and has been put back at a spawn point.
    #[signal]
    fn fell();

    /// Steers it until the next call. `movement` is as from `Input.get_vector`, so `(0, -1)` is forward. Angles are in
    /// radians, and `buttons` combines the `BUTTON_` constants. A call with a number that is not finite is refused.
    #[func]
    fn set_input(&self, movement: Vector2, yaw: f64, pitch: f64, buttons: i64) {
        if !(movement.is_finite() && yaw.is_finite() && pitch.is_finite()) {
            self.refuse("set_input", "its arguments must be finite", Error::ERR_INVALID_PARAMETER);
            return;
        }
        let mut link = self.link.borrow_mut();
        let held = Buttons::from_bits_retain(buttons as u32) | link.held;
        let down = link.requests.input.map_or(held, |input| input.down | held);
        let movement = dvec2(movement.x.into(), movement.y.into());
        link.requests.input = Some(Steering { movement, yaw, pitch, held, down });
    }

    /// Puts it at rest at a global position, and turns its player's view to `yaw`, in radians, if that is given.
    /// Returns `ERR_UNAUTHORIZED` on a client, except in the `_tick` of its own mover, and `ERR_INVALID_PARAMETER` for
    /// a number that is not finite or lies outside the world.
    #[func(gd_self)]
    fn teleport(mut this: Gd<Self>, position: Vector3, #[opt(default = f64::NAN)] yaw: f64) -> Error {
        // A yaw of NAN stands for none, and an infinite one is refused like such a position.
        let checked = if yaw.is_infinite() { DVec3::INFINITY } else { dvec3(position) };
        let result = this.bind().request("teleport", checked, |link| {
            link.requests.teleport = Some((dvec3(position), Some(yaw).filter(|yaw| !yaw.is_nan())));
            (link.requests.velocity, link.requests.respawn, link.appearance.velocity) = (None, false, DVec3::ZERO);
        });
        match result {
            Error::OK if this.is_inside_tree() => {
                this.set_global_position(position);
                Self::skip_physics_motion(&this);
            }
            Error::OK => this.set_position(position),
            _ => {}
        }
        result
    }

    /// On the server: sends it back to a spawn point, or to where it was placed. Outside a tick, a client gets
    /// `ERR_UNAUTHORIZED`.
    #[func]
    fn respawn(&self) -> Error {
        self.request("respawn", DVec3::ZERO, |link| {
            (link.requests.respawn, link.requests.teleport, link.requests.velocity) = (true, None, None)
        })
    }

    /// Adds `change` to its velocity, in m/s. An upward one lifts it off the ground. Returns `ERR_UNAUTHORIZED` on a
    /// client, except in the `_tick` of its own mover, and `ERR_INVALID_PARAMETER` for a number that is not finite or
    /// far too large.
    #[func]
    fn apply_impulse(&self, change: Vector3) -> Error {
        let velocity = self.global_velocity() + dvec3(change);
        self.request("apply_impulse", velocity, |link| link.requests.velocity = Some(velocity))
    }

    /// Whether it stands on walkable ground.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.appearance().floor_normal.is_some()
    }

    /// The global normal of the ground that it stands on, or zero in the air. For another peer's pawn on a client it is
    /// straight up.
    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        vector3(
            self.link.borrow().world_to_global.transform_vector3(self.appearance().floor_normal.unwrap_or_default()),
        )
    }

    /// Whether it is crouched.
    #[func]
    fn is_crouching(&self) -> bool {
        self.appearance().crouched
    }

    /// Whether it is on a ladder.
    #[func]
    fn is_on_ladder(&self) -> bool {
        self.appearance().on_ladder
    }

    /// How deep it is in water: 0 when dry, and 1, 2 and 3 with its feet, waist and eyes under. From 2 on it swims.
    #[func]
    fn get_water_level(&self) -> i64 {
        self.appearance().water_level.into()
    }

    /// Whether it is the pawn of the player at this machine.
    #[func]
    fn is_local(&self) -> bool {
        self.link.borrow().is_local
    }

    /// Which way it aims, in radians: 0 faces -Z, and it grows to the left.
    #[func]
    fn get_yaw(&self) -> f64 {
        self.appearance().yaw
    }

    /// How far up it aims, in radians. Below 0 it looks down.
    #[func]
    fn get_pitch(&self) -> f64 {
        self.appearance().pitch
    }

    /// Where its eyes are and which way they aim, globally. Step smoothing is left out, so use this for shots.
    #[func]
    fn get_eye_transform(&self) -> Transform3D {
        self.base().get_global_transform() * eye_transform(&self.appearance(), 0.0)
    }

    /// The radius of its capsule in metres, at its present scale.
    #[func]
    fn get_hull_radius(&self) -> f64 {
        self.appearance().radius
    }

    /// The height of its capsule in metres, at its present scale and crouch.
    #[func]
    fn get_hull_height(&self) -> f64 {
        self.appearance().height
    }

    #[func(rename = _attach)]
    fn attach(&mut self) {
        let mut link = self.link.borrow_mut();
        (link.in_tree, link.entered_tree) = (true, true);
        drop(link);
        self.fit_capsule();
    }

    #[func(rename = _detach)]
    fn detach(&self) {
        self.link.borrow_mut().in_tree = false;
    }

    /// Returns `read_device_input`.
    #[func]
    fn reads_device_input(&self) -> bool {
        self.link.borrow().reads_devices
    }

    /// Sets `read_device_input`.
    #[func]
    fn set_read_device_input(&self, enabled: bool) {
        self.link.borrow_mut().reads_devices = enabled;
    }

    /// Returns `velocity`.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        vector3(self.global_velocity())
    }

    /// Sets `velocity`.
    #[func]
    fn set_velocity(&self, velocity: Vector3) {
        self.request("velocity", dvec3(velocity), |link| link.requests.velocity = Some(dvec3(velocity)));
    }

    /// Returns `frozen`.
    #[func]
    fn is_frozen(&self) -> bool {
        self.link.borrow().requests.frozen.unwrap_or(self.appearance().frozen)
    }

    /// Sets `frozen`.
    #[func]
    fn set_frozen(&self, frozen: bool) {
        self.request("frozen", DVec3::ZERO, |link| link.requests.frozen = Some(frozen));
    }

    /// Returns `noclip`.
    #[func]
    fn is_noclip(&self) -> bool {
        self.link.borrow().requests.noclip.unwrap_or(self.appearance().noclip)
    }

    /// Sets `noclip`.
    #[func]
    fn set_noclip(&self, noclip: bool) {
        self.request("noclip", DVec3::ZERO, |link| link.requests.noclip = Some(noclip));
    }

    /// Returns `body_scale`.
    #[func]
    fn get_body_scale(&self) -> f64 {
        self.link.borrow().requests.scale.unwrap_or(self.appearance().scale)
    }

    /// Sets `body_scale`.
    #[func]
    fn set_body_scale(&mut self, scale: f64) {
        self.request("body_scale", DVec3::splat(scale), |link| {
            link.requests.scale = Some(scale.clamp(MIN_SCALE, MAX_SCALE))
        });
    }

    /// Returns `speed_scale`.
    #[func]
    fn get_speed_scale(&self) -> f64 {
        self.link.borrow().requests.speed_scale.unwrap_or(self.appearance().speed_scale)
    }

    /// Sets `speed_scale`.
    #[func]
    fn set_speed_scale(&self, scale: f64) {
        self.request("speed_scale", DVec3::splat(scale), |link| {
            link.requests.speed_scale = Some(scale.clamp(0.0, MAX_SPEED_SCALE))
        });
    }

    /// Sets `buttons`.
    #[func]
    fn set_buttons(&mut self, names: PackedStringArray) {
        self.link.borrow_mut().buttons = self.at_most("buttons", &names, MAX_BUTTONS);
        self.buttons = names;
    }

    /// Sets `axes`.
    #[func]
    fn set_axes(&mut self, names: PackedStringArray) {
        self.link.borrow_mut().axes = self.at_most("axes", &names, MAX_AXES);
        self.axes = names;
    }

    /// Sets `faces_movement`.
    #[func]
    fn set_faces_movement(&mut self, enabled: bool) {
        (self.faces_movement, self.link.borrow_mut().faces_movement) = (enabled, enabled);
    }

    /// Returns `player_id`.
    #[func]
    fn get_player_id(&self) -> i64 {
        self.link.borrow().player_id.into()
    }

    /// Returns `player_name`.
    #[func]
    fn get_player_name(&self) -> GString {
        self.link.borrow().player_name.clone()
    }
}

/// The eyes in a mover's own axes, `offset` metres above their true height.
pub fn eye_transform(appearance: &Appearance, offset: f64) -> Transform3D {
    let basis = Basis::from_axis_angle(Vector3::RIGHT, appearance.pitch as f32);
    Transform3D::new(basis, Vector3::UP * (appearance.eye_height + offset) as f32)
}

impl CharacterMover {
    fn appearance(&self) -> Appearance {
        self.link.borrow().appearance
    }

    fn global_velocity(&self) -> DVec3 {
        let link = self.link.borrow();
        link.requests.velocity.unwrap_or_else(|| link.world_to_global.transform_vector3(link.appearance.velocity))
    }

    /// Records a change of state for the world to make, if `numbers` are in range and this peer may make it.
    fn request(&self, what: &str, numbers: DVec3, record: impl FnOnce(&mut Link)) -> Error {
        let (on_client, in_turn, is_local) = {
            let link = self.link.borrow();
            (link.on_client, link.in_turn, link.is_local)
        };
        if on_client && !in_turn {
            self.refuse(
                what,
                "only the server can change a mover, or the _tick of a SurefootActor below it",
                Error::ERR_UNAUTHORIZED,
            )
        } else if on_client && !is_local {
            // The same script does it on the server.
            Error::ERR_UNAUTHORIZED
        } else if !numbers.abs().cmple(DVec3::splat(WORLD_EXTENT)).all() {
            self.refuse(what, &format!("it takes finite numbers up to {WORLD_EXTENT}"), Error::ERR_INVALID_PARAMETER)
        } else {
            record(&mut self.link.borrow_mut());
            Error::OK
        }
    }

    fn at_most(&self, what: &str, names: &PackedStringArray, limit: usize) -> Vec<String> {
        if names.len() > limit {
            self.refuse(
                &format!("the name \"{}\"", names[limit]),
                &format!("a mover has at most {limit} {what}"),
                Error::ERR_INVALID_PARAMETER,
            );
        }
        names.as_slice().iter().take(limit).map(GString::to_string).collect()
    }

    fn refuse(&self, what: &str, cause: &str, error: Error) -> Error {
        report::refusal(what, Some(&self.base()), cause);
        error
    }

    /// Puts its body in Godot's physics where the node is. Jolt would sweep it there, and fling whatever it touches.
    pub fn skip_physics_motion(this: &Gd<Self>) {
        let (mut physics, body) = (PhysicsServer3D::singleton(), this.get_rid());
        physics.body_set_mode(body, BodyMode::STATIC);
        physics.body_set_state(body, BodyState::TRANSFORM, &this.get_global_transform().to_variant());
        // Jolt's areas see a static body too, and it has no step to run while every body is one.
        if ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine").to_string()
            != "Jolt Physics"
        {
            physics.body_set_mode(body, BodyMode::KINEMATIC);
        }
    }

    /// Hides a placed mover that stands for no pawn, or shows it again.
    pub fn conceal(this: &mut Gd<Self>, concealed: bool) {
        let link = this.bind().link.clone();
        let was_concealed = link.borrow().concealed;
        if concealed != was_concealed && this.is_visible() == concealed {
            link.borrow_mut().concealed = concealed;
            this.set_visible(!concealed);
        }
    }

    /// Makes the shape that Godot's physics sees match the hull.
    pub fn fit_capsule(&mut self) {
        let Appearance { radius, height, .. } = self.appearance();
        let (owner, mut capsule) = self.capsule.take().unwrap_or_else(|| {
            let (this, capsule) = (self.to_gd(), CapsuleShape3D::new_gd());
            let owner = self.base_mut().create_shape_owner(&this);
            self.base_mut().shape_owner_add_shape(owner, &capsule);
            (owner, capsule)
        });
        capsule.set_radius(radius as f32);
        capsule.set_height(height as f32);
        self.base_mut()
            .shape_owner_set_transform(owner, Transform3D::IDENTITY.translated(Vector3::UP * height as f32 / 2.0));
        self.capsule = Some((owner, capsule));
    }
}
