/// The default slope limit is the angle whose cosine is this.
const DEFAULT_WALKABLE_NORMAL_Y: f64 = 0.7;

surefoot_prefs::preferences! {
    /// The rules of movement, for a pawn of scale 1.
    pub struct MoveRules {
        "Speed" =>
        /// Walking speed.
        max_speed: f64 = 5.08, "world.maxSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Speed while sprint is held.
        sprint_speed: f64 = 10.16, "world.sprintSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Speed while crouched on the ground.
        crouch_speed: f64 = 5.08 / 3.0, "world.crouchSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Speed on a ladder.
        ladder_speed: f64 = 3.0, "world.ladderSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Nothing makes a pawn move faster than this, falling included.
        top_speed: f64 = 100.0, "world.topSpeed" [0.1..=1000.0, "m/s"] RULE;
        /// Acceleration on the ground, as a multiple of the speed asked for.
        accelerate: f64 = 10.0, "world.accelerate" [0.0..=1000.0, "/s"] RULE;
        /// Acceleration in the air, as a multiple of the speed asked for.
        air_accelerate: f64 = 10.0, "world.airAccelerate" [0.0..=1000.0, "/s"] RULE;
        /// In the air, keys add speed in their direction only up to this. Air strafing follows from it.
        air_cap: f64 = 0.762, "world.airCap" [0.0..=1000.0, "m/s"] RULE;
        /// Braking on the ground, as a multiple of the speed.
        friction: f64 = 4.0, "world.friction" [0.0..=100.0, "/s"] RULE;
        /// Below this speed, friction brakes as hard as at it, so that a pawn stops crisply.
        stop_speed: f64 = 2.54, "world.stopSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// The grip of surfaces that set none. Below 1, a pawn slides down slopes whose tangent exceeds it.
        surface_friction: f64 = 1.0, "world.surfaceFriction" [0.0..=10.0, ""] RULE;

        "Jumping" =>
        /// Downward acceleration.
        gravity: f64 = 20.32, "world.gravity" [0.0..=1000.0, "m/s²"] RULE;
        /// How high a jump lifts the feet.
        jump_height: f64 = 1.143, "world.jumpHeight" [0.0..=1000.0, "m"] RULE;
        /// Jumps between two touches of the ground. Being in the air spends the first.
        max_jumps: i64 = 1, "world.maxJumps" [1.0..=16.0, ""] RULE;
        /// Holding jump jumps again on landing.
        auto_jump: bool = false, "world.autoJump" RULE;
        /// How long after walking off a ledge a jump still counts as from the ground.
        coyote_time: f64 = 0.1, "world.coyoteTime" [0.0..=2.0, "s"] RULE;
        /// A pawn whose feet fall below this height respawns.
        kill_height: f64 = -1000.0, "world.killHeight" [-1.0e6..=1.0e6, "m"] RULE;

        "Slopes and steps" =>
        /// The steepest ground that a pawn can walk on.
        slope_limit: f64 = libm::acos(DEFAULT_WALKABLE_NORMAL_Y).to_degrees(), "world.slopeLimit" [0.0..=85.0, "°"] RULE;
        /// The tallest riser that a pawn walks up, and the longest drop that it stays grounded on.
        step_height: f64 = 0.5, "world.stepHeight" [0.0..=10.0, "m"] RULE;

        "Swimming" =>
        /// Swimming speed.
        swim_speed: f64 = 4.064, "world.water.maxSpeed" / "swimSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Swimming speed while sprint is held.
        swim_sprint_speed: f64 = 8.128, "world.water.sprintSpeed" / "swimSprintSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// A player sinks in water that is less dense than this, and rises in water that is denser.
        player_density: f64 = 1000.0, "world.water.playerDensity" [1.0..=25_000.0, "kg/m³"] RULE;
        /// Acceleration in water, as a multiple of the speed asked for.
        water_accelerate: f64 = 10.0, "world.water.accelerate" / "swimAccelerate" [0.0..=1000.0, "/s"] RULE;
        /// Braking in water, as a multiple of the speed. A wading pawn feels a share of it, by depth.
        water_drag: f64 = 4.0, "world.water.drag" / "swimDrag" [0.0..=100.0, "/s"] RULE;
        /// How fast a swimmer rises while jump is held.
        swim_jump_speed: f64 = 2.54, "world.water.jumpSpeed" / "swimJumpSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// A swimmer can climb out onto a bank this far above the water.
        jump_reach: f64 = 0.8, "world.water.jumpReach" [0.0..=100.0, "m"] RULE;
        /// How fast a swimmer climbs out.
        climb_speed: f64 = 4.0, "world.water.climbSpeed" [0.1..=1000.0, "m/s"] RULE;
        /// The fastest that the water alone makes a swimmer sink or rise.
        terminal_speed: f64 = 1.27, "world.water.terminalSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// How far the surface must pass the feet, waist or eyes to change the water level. It shrinks with a small pawn.
        water_hysteresis: f64 = 0.08, "world.water.hysteresis" [0.0..=1.0, "m"] REPLICATED | PERSISTED;

        "Noclip" =>
        /// Flying speed in noclip.
        noclip_speed: f64 = 12.0, "world.noclipSpeed" [0.0..=1000.0, "m/s"] RULE;
        /// Acceleration in noclip, as a multiple of its speed.
        noclip_accelerate: f64 = 5.0, "world.noclipAccelerate" [0.0..=1000.0, "/s"] RULE;
        /// Braking in noclip. More than world.noclipAccelerate counts as that, so a held key reaches full speed.
        noclip_friction: f64 = 4.0, "world.noclipFriction" [0.0..=100.0, "/s"] RULE;

        "Body" =>
        /// Players block each other.
        player_collision: bool = true, "world.playerCollision" RULE;
        /// A pawn's speeds, step height and jump height are multiplied by its scale.
        scale_movement: bool = true, "world.scaleMovement" RULE;
        /// The radius of the pawn's capsule.
        hull_radius: f64 = 0.4, "world.hullRadius" [0.05..=5.0, "m"] RULE;
        /// The capsule's height while standing. It is never less than twice the radius.
        stand_height: f64 = 1.83, "world.standHeight" [0.1..=20.0, "m"] RULE;
        /// The capsule's height while crouched, between twice the radius and the standing height.
        crouch_height: f64 = 0.915, "world.crouchHeight" [0.1..=20.0, "m"] RULE;
        /// The eyes' height above the feet while standing.
        stand_eye_height: f64 = 1.63, "world.standEyeHeight" [0.0..=20.0, "m"] RULE;
        /// The eyes' height above the feet while crouched.
        crouch_eye_height: f64 = 0.71, "world.crouchEyeHeight" [0.0..=20.0, "m"] RULE;

        "Tolerances" =>
        /// How far below its feet a pawn finds ground, as a fraction of its standing height.
        ground_check_fraction: f64 = 0.05 / 1.83, "world.groundCheckFraction" [0.0..=0.25, ""] RULE;
        /// How far above its feet a walking pawn starts the search for ground, as a fraction of its standing height.
        ground_stick_fraction: f64 = 0.05 / 1.83, "world.groundStickFraction" [0.0..=0.25, ""] RULE;
        /// A blocked move shorter than this fraction of the radius counts as no progress.
        move_epsilon_fraction: f64 = 0.001 / 0.4, "world.moveEpsilonFraction" [0.0..=0.25, ""] RULE;
        /// The test for room to stand up uses a capsule that is thinner by this fraction of the radius.
        uncrouch_skin_fraction: f64 = 0.01 / 0.4, "world.uncrouchSkinFraction" [0.0..=0.25, ""] RULE;
        /// The least that the two ground reaches can be. It shrinks with a pawn below scale 1.
        contact_skin: f64 = 0.01, "world.contactSkin" [0.001..=0.1, "m"] RULE;
    }
}
