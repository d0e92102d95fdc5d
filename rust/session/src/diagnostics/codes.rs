//! Every kind of trouble that the addon reports, with what to do about it.

/// How much a [`Code`] matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    /// Something was done for the creator, who should know of it.
    Note,
    Warning,
    Error,
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident $reach:ident $cure:literal;)*) => {
        /// A kind of trouble.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code { $($code,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$code,)*];
            const FACTS: &[(&str, Severity, bool, &str)] = &[$(($name, Severity::$severity, $reach, $cure),)*];
        }
    };
}

/// A client tells its host of it.
const SHARED: bool = true;
/// It is about one person's machine, or may name their files.
const PRIVATE: bool = false;

codes! {
    MapUnreadable "map-unreadable" Error SHARED "Mend the file and save it. Until then the map stays as it was.";
    MapEntrySkipped "map-entry-skipped" Warning SHARED "Mend or remove the entry. The rest of the map is in play.";
    MapSettingSkipped "map-setting-skipped" Warning SHARED "Use a saved world.* preference, on the default place's first map.";
    TerrainUnconverted "terrain-unconverted" Warning PRIVATE "Keep a SurefootMap with the terrain beside the new nodes.";
    PropBuried "prop-buried" Warning SHARED "Give it a higher position, or it falls out of the world.";
    ModelUndrawn "model-undrawn" Error SHARED "Export the model again as plain glTF 2.0.";
    EditsMerged "edits-merged" Note PRIVATE "Reload the file in your editor. `versions` lists both sides, and `revert` returns to either.";
    EditsConflict "edits-conflict" Warning PRIVATE "Patch it again, or `revert` to a version that has it.";
    VersionUnsaved "version-unsaved" Error PRIVATE "Free some space or allow writing there. The edits are kept, and tried again.";
    NotPublished "not-published" Error PRIVATE "Run `publish` in the development world, and point server.published at its folder.";
    PublishFailed "publish-failed" Error PRIVATE "Mend that, and publish again. Live servers keep what they have.";
    Draining "draining" Warning PRIVATE "Start the server again with the version of the addon that published.";
    PlaceUnloadable "place-unloadable" Error SHARED "Give every peer a SurefootPlace of that name, with a scene or a .ron map as its source.";
    PlaceUnclear "place-unclear" Warning SHARED "Call it in a tick, on a SurefootActor, or through the world's within.";
    CollisionSkipped "collision-skipped" Warning SHARED "Give the node a usable shape and transform, or put it in the group surefoot_ignore.";
    NodeMisplaced "node-misplaced" Error SHARED "Set the node up as its help describes.";
    NodeIdle "node-idle" Warning SHARED "Set the node up as its help describes.";
    CallRefused "call-refused" Error SHARED "Nothing has changed. Mend the script that made the call.";
    SceneUnusable "scene-unusable" Error SHARED "Give every peer the same player_scene and spawnable_scenes.";
    NotReplicated "not-replicated" Error SHARED "See the manual's pages on game logic and on limits.";
    EffectsCulled "effects-culled" Warning SHARED "Have each free itself when it is over, or raise client.effects.max.";
    GraphicsStepped "graphics-stepped" Note PRIVATE "Set client.graphics.tier to keep one tier.";
    ShadowsLimited "shadows-limited" Note PRIVATE "They get their shadows as others go. Give fewer lights shadows, or raise max_shadow_lights.";
    NotDrawing "not-drawing" Error SHARED "Look for a script that never returns, or update the graphics driver.";
    RenderingFails "rendering-fails" Error PRIVATE "Mend the cause of the first such error in the log, or update the graphics driver.";
    AvatarUnusable "avatar-unusable" Warning PRIVATE "Use a rigged glTF model with clips, within the limits for avatars.";
    SettingSkipped "setting-skipped" Warning PRIVATE "`help NAME` shows what a preference takes.";
    SettingClamped "setting-clamped" Warning PRIVATE "Give it a number within its range.";
    ServerValueSkipped "server-value-skipped" Warning SHARED "Use the same version of the game on every peer.";
    FileSetAside "file-set-aside" Warning PRIVATE "Nothing was deleted. Mend that file and give it its name back, or carry on without it.";
    FileUnusable "file-unusable" Warning PRIVATE "Check that the folder can be read and written.";
    FileUnwritten "file-unwritten" Error PRIVATE "Free some space, or allow writing there.";
    NetworkUnavailable "network-unavailable" Error PRIVATE "Check the address, and that no other program has the port.";
    PlayerDropped "player-dropped" Warning PRIVATE "Make the world smaller, or change less of it at once.";
    SignalsUnheard "signals-unheard" Warning PRIVATE "Stop the server with `quit`.";
}

impl Code {
    pub fn name(self) -> &'static str {
        Self::FACTS[self as usize].0
    }

    pub fn severity(self) -> Severity {
        Self::FACTS[self as usize].1
    }

    pub(crate) fn is_shared(self) -> bool {
        Self::FACTS[self as usize].2
    }

    pub fn cure(self) -> &'static str {
        Self::FACTS[self as usize].3
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}
