//! The session's own preferences, and all preferences as the plain structs that a tick reads.

use crate::graphics::GraphicsPrefs;
use std::collections::BTreeMap;
use std::sync::Arc;
use surefoot_prefs::{Group, Registry, Value, preferences};
use surefoot_sim::Tick;
use surefoot_sim::look::Look;
use surefoot_sim::mover::{Input, MAX_SCALE, MIN_SCALE, MoveRules, Rules};
use surefoot_sim::props::PushRules;
use surefoot_sim::sky::Day;
use surefoot_sim::view::StepSmoothing;
use surefoot_sim::water::FloatRules;

preferences! {
    /// The `world.*` preferences that say what players are allowed.
    pub struct WorldPrefs {
        "Allowances" =>
        /// Allows cheats, such as world.timeScale and noclip for guests. Turning it off undoes them.
        cheats: bool = false, "world.cheats" REPLICATED;
        /// How fast ticks pass. Each tick stays the same length, so movement is unchanged.
        time_scale: f64 = 1.0, "world.timeScale" [0.05..=10.0, ""] REPLICATED | CHEAT;
        /// Lets guests use noclip without opening every cheat.
        noclip_allowed: bool = false, "world.noclipAllowed" REPLICATED | PERSISTED;
    }
}

preferences! {
    /// The `server.*` preferences, apart from those for avatars.
    pub struct ServerPrefs {
        "Server" =>
        /// The name that players see in a list of games.
        name: String = "Surefoot game".into(), "server.name" REPLICATED | PERSISTED;
        /// The most players at once, the host included.
        max_players: i64 = 64, "server.maxPlayers" [1.0..=256.0, ""] REPLICATED | PERSISTED;
        /// The UDP port that the host and join panel and a dedicated server listen on.
        port: i64 = 27015, "server.port" [0.0..=65535.0, ""] HOST_ONLY | PERSISTED;
        /// The IP address that they listen on, or * for every one.
        bind: String = "*".into(), "server.bind" HOST_ONLY | PERSISTED;
        /// Shows the game to players who search the local network.
        lan: bool = false, "server.lan" HOST_ONLY | PERSISTED;
        /// What a player must give to join. Empty lets anyone in.
        password: String = String::new(), "server.password" HOST_ONLY | SECRET;
        /// The fingerprints of the players who may change the world's rules, with spaces or commas between.
        operators: String = String::new(), "server.operators" HOST_ONLY | PERSISTED;
        /// Ticks a second.
        tick_rate: i64 = 60, "server.tickRate" [10.0..=240.0, "Hz"] REPLICATED | AT_START | HOST_ONLY | PERSISTED;
        /// The most snapshots that each client is sent in a second.
        snapshot_rate: i64 = 60, "server.snapshotRate" [5.0..=240.0, "Hz"] REPLICATED | PERSISTED;
        /// How far each second the server follows where a client says it is, instead of correcting it. It does not scale.
        forgiveness: f64 = 0.0, "server.forgivenessRadiusAt0" [0.0..=10.0, "m"] REPLICATED | PERSISTED;
        /// How far back the server looks for what a player aimed at. It has to cover the round trip and about 0.1 s more. 0 turns it off.
        lag_compensation: f64 = 0.5, "server.lagCompensation" [0.0..=1.0, "s"] REPLICATED | PERSISTED;
        /// How long a place stays loaded once its last player has left. The default place always does.
        place_grace: f64 = 30.0, "server.placeGrace" [0.0..=86400.0, "s"] PERSISTED;
        /// Runs only what was last published, and takes no edits.
        live: bool = false, "server.live" AT_START | HOST_ONLY;
        /// The folder that `publish` writes to, and that a live server reads.
        published: String = "user://surefoot/published".into(), "server.published" AT_START | HOST_ONLY | PERSISTED;
        /// How long a live server lets its players finish, once another version of the addon has published.
        drain_seconds: f64 = 60.0, "server.drainSeconds" [0.0..=86400.0, "s"] HOST_ONLY | PERSISTED;
        /// The path of the map in play.
        map: String = String::new(), "server.map" REPLICATED | INTERNAL;

        "Player scale" =>
        /// The smallest scale that a pawn may have.
        least_scale: f64 = 0.1, "server.playerScale.min" [MIN_SCALE..=MAX_SCALE, ""] REPLICATED | PERSISTED;
        /// The largest scale that a pawn may have.
        greatest_scale: f64 = MAX_SCALE, "server.playerScale.max" [MIN_SCALE..=MAX_SCALE, ""] REPLICATED | PERSISTED;
    }
}

preferences! {
    /// This player's name, size, keys and view.
    pub struct ClientPrefs {
        "Player" =>
        /// The name that other players see.
        name: String = "Player".into(), "client.name" OPTION;
        /// The password to give a server that asks for one.
        password: String = String::new(), "client.password" LOCAL | SECRET;
        /// The size that this player asks for. The server may grant another.
        scale: f64 = 1.0, "client.scale" [MIN_SCALE..=MAX_SCALE, ""] OPTION;
        /// The left end of the size slider.
        scale_track_min: f64 = 0.1, "client.scaleTrackMin" [MIN_SCALE..=MAX_SCALE, ""] OPTION;
        /// The right end of the size slider. A larger size can be typed.
        scale_track_max: f64 = 4.0, "client.scaleTrackMax" [MIN_SCALE..=MAX_SCALE, ""] OPTION;

        "Keys" =>
        /// The key or mouse button for walking forward, in place of the game's own.
        forward_key: String = String::new(), "client.keys.forward" OPTION;
        /// The key or mouse button for walking back.
        back_key: String = String::new(), "client.keys.back" OPTION;
        /// The key or mouse button for walking left.
        left_key: String = String::new(), "client.keys.left" OPTION;
        /// The key or mouse button for walking right.
        right_key: String = String::new(), "client.keys.right" OPTION;
        /// The key or mouse button for jumping.
        jump_key: String = String::new(), "client.keys.jump" OPTION;
        /// The key or mouse button for crouching.
        crouch_key: String = String::new(), "client.keys.crouch" OPTION;
        /// The key or mouse button for sprinting.
        sprint_key: String = String::new(), "client.keys.sprint" OPTION;

        "Looking" =>
        /// How far the view turns for each pixel of mouse travel.
        sensitivity: f64 = 0.1, "client.look.sensitivity" [0.005..=1.0, "°"] OPTION;
        /// How fast the view turns with a stick at full tilt.
        stick_speed: f64 = 200.0, "client.look.stickSpeed" [10.0..=1000.0, "°/s"] OPTION;
        /// Pushing forward looks down.
        invert: bool = false, "client.look.invert" OPTION;

        "Camera" =>
        /// The first-person camera's vertical field of view.
        field_of_view: f64 = 75.0, "client.view.fov" [30.0..=130.0, "°"] OPTION;

        "Effects" =>
        /// The most effects that are shown at once. Past that, the oldest goes.
        max_effects: i64 = 256, "client.effects.max" [1.0..=4096.0, ""] OPTION;
    }
}

preferences! {
    /// The `net.*` preferences, for looking into a connection.
    pub struct NetPrefs {
        "Network" =>
        /// Shows graphs of the connection. F3 switches it too.
        overlay: bool = false, "net.overlay" LOCAL;
        /// Adds this much to the round trip, half in each direction.
        fake_lag: f64 = 0.0, "net.fakeLag" [0.0..=2000.0, "ms"] LOCAL;
        /// Makes each packet early or late by up to this much.
        fake_jitter: f64 = 0.0, "net.fakeJitter" [0.0..=500.0, "ms"] LOCAL;
        /// Loses this share of the packets in each direction.
        fake_loss: f64 = 0.0, "net.fakeLoss" [0.0..=100.0, "%"] LOCAL;
    }
}

preferences! {
    /// How this machine draws water.
    pub struct WaterLook {
        "Water" =>
        /// Waves bend the view of what is under them.
        refraction: bool = true, "client.water.refraction" OPTION;
        /// Water mirrors what is on screen, and not only the sky.
        reflections: bool = true, "client.water.reflections" OPTION;
        /// Shores and crests foam.
        foam: bool = true, "client.water.foam" OPTION;
        /// Sunlight makes patterns on what is under water.
        caustics: bool = true, "client.water.caustics" OPTION;
    }
}

preferences! {
    /// What this player wears, and the limits on avatars.
    pub struct AvatarPrefs {
        "Avatars" =>
        /// Players may wear an avatar that this server does not have yet, which uploads it.
        custom: bool = true, "server.customAvatars" REPLICATED | PERSISTED;
        /// The most that one avatar's files may add up to.
        upload_bytes: i64 = 256 << 20, "server.avatarUploadMaxBytes" [0.0..=1_073_741_824.0, "B"] REPLICATED | PERSISTED;
        /// The most that all avatars may take of the server's disk. An upload that would pass it is refused.
        store_bytes: i64 = 4 << 30, "server.avatars.storeBytes" [0.0..=1.0e13, "B"] HOST_ONLY | PERSISTED;
        /// The most that one player may upload in an hour.
        hourly_bytes: i64 = 1 << 30, "server.avatars.hourlyBytes" [0.0..=1.0e13, "B"] PERSISTED;
        /// A file that nobody has worn or asked for in this long is removed.
        unreferenced_ttl: f64 = 3600.0, "server.avatars.unreferencedTtl" [1.0..=1.0e9, "s"] PERSISTED;
        /// How often the server looks for such files.
        sweep_interval: f64 = 600.0, "server.avatars.sweepInterval" [1.0..=1.0e9, "s"] PERSISTED;
        /// What this player wears: the name of one of the game's avatars, or the path of a .glb or .gltf file.
        choice: String = String::new(), "client.avatar" OPTION;
        /// Another player's avatar that is larger than this is not downloaded. 0 downloads none.
        download_bytes: i64 = 256 << 20, "client.avatars.maxBytes" [0.0..=1_073_741_824.0, "B"] OPTION;
        /// The most that avatars may take of this machine's disk. Those that have gone unused for longest make room.
        cache_bytes: i64 = 1 << 30, "client.avatars.cacheBytes" [0.0..=1.0e13, "B"] OPTION;
    }
}

impl WorldPrefs {
    pub(crate) fn lets_guests_fly(&self) -> bool {
        self.cheats || self.noclip_allowed
    }
}

impl ServerPrefs {
    pub(crate) fn split_operators(list: &str) -> impl Iterator<Item = &str> {
        list.split([' ', ',']).filter(|entry| !entry.is_empty())
    }

    /// The scale that a request is granted. If the two limits cross, the upper one wins.
    pub(crate) fn granted_scale(&self, requested: f64) -> f64 {
        requested.max(self.least_scale).min(self.greatest_scale)
    }
}

/// Every built-in preference, at its default.
pub fn registry() -> Registry {
    let mut registry = Registry::default()
        .with::<WorldPrefs>()
        .with::<MoveRules>()
        .with::<FloatRules>()
        .with::<PushRules>()
        .with::<Look>()
        .with::<Day>()
        .with::<ServerPrefs>()
        .with::<ClientPrefs>()
        .with::<StepSmoothing>()
        .with::<GraphicsPrefs>()
        .with::<WaterLook>()
        .with::<AvatarPrefs>()
        .with::<NetPrefs>();
    Look::own_declarations().for_each(|declaration| registry.declare(declaration));
    registry
}

/// One player's own values, by index in the registry.
pub type Overrides = BTreeMap<usize, Value>;

/// The built-in preferences as plain structs, read again whenever one changes.
#[derive(Clone, Debug)]
pub struct Settings {
    pub world: WorldPrefs,
    pub server: ServerPrefs,
    pub client: ClientPrefs,
    pub net: NetPrefs,
    pub avatars: AvatarPrefs,
    pub smoothing: StepSmoothing,
    pub water_look: WaterLook,
    pub graphics: GraphicsPrefs,
    pub day: Day,
    pub floating: FloatRules,
    pub pushing: PushRules,
    pub rules: Arc<Rules>,
    /// Of the registry that these were read from.
    pub revision: u64,
}

impl Settings {
    pub fn read(prefs: &Registry) -> Self {
        let server: ServerPrefs = prefs.read();
        let rules = Arc::new(Rules::new(prefs.read(), server.tick_rate as u32));
        Self {
            world: prefs.read(),
            server,
            client: prefs.read(),
            net: prefs.read(),
            avatars: prefs.read(),
            smoothing: prefs.read(),
            water_look: prefs.read(),
            graphics: prefs.read(),
            day: prefs.read(),
            floating: prefs.read(),
            pushing: prefs.read(),
            rules,
            revision: prefs.revision(),
        }
    }

    /// Ticks in a real second.
    pub fn pace(&self) -> f64 {
        self.server.tick_rate as f64 * self.world.time_scale
    }

    /// In ticks.
    pub(crate) fn longest_rewind(&self) -> f64 {
        self.server.lag_compensation * self.pace()
    }

    /// The tick at which an input for `tick` finds the others.
    pub(crate) fn view_time(&self, tick: Tick, input: &Input) -> f64 {
        tick.0 as f64 - (f64::from(input.view_lag) * Input::VIEW_LAG_STEP).min(self.longest_rewind())
    }

    /// The world's rules with one player's overrides laid over them.
    pub(crate) fn rules_with(&self, prefs: &Registry, overrides: &Overrides) -> Arc<Rules> {
        if overrides.is_empty() {
            return self.rules.clone();
        }
        let values =
            MoveRules::read(|name| prefs.index(name).ok().and_then(|index| overrides.get(&index)).or(prefs.get(name)));
        Arc::new(Rules::new(values, self.server.tick_rate as u32))
    }
}
