//! A world's files, command line and map.

use super::{Runtime, SurefootWorld};
use crate::files::{GodotMachine, Storage, has_console, is_run_from_editor};
use crate::report::{self, Code};
use godot::classes::Os;
use godot::prelude::*;
use surefoot_session::{PlaceId, Policy, Reply, Session, registry};

pub fn new_session() -> Session {
    let mut entropy = [0; 32];
    getrandom::fill(&mut entropy).expect("every desktop system gives random bytes");
    Session::new(registry(), entropy)
}

#[derive(PartialEq)]
struct Options {
    locked: PackedStringArray,
    hidden: PackedStringArray,
    machine: GodotMachine,
}

impl Options {
    fn policy(&self) -> Policy {
        Policy { locked: words(&self.locked), hidden: words(&self.hidden) }
    }
}

/// What the session was last told of the world node and its map.
#[derive(Default)]
pub struct Setup {
    started: bool,
    /// Something on the command line was refused.
    has_bad_arguments: bool,
    storage: Option<Storage>,
    options: Option<Options>,
    /// The map node and its revision.
    map: Option<Option<(InstanceId, u64)>>,
}

impl Setup {
    /// Has the session told again, as when it has stopped being a client.
    pub(super) fn forget_map(&mut self) {
        self.map = None;
    }
}

fn words(words: &PackedStringArray) -> Vec<String> {
    words.as_slice().iter().map(GString::to_string).collect()
}

impl Runtime {
    /// The first call also reads the player's files and the command line.
    pub(super) fn follow_setup(&self, world: &Gd<SurefootWorld>) {
        let map = self.main_map();
        let options = {
            let world = world.bind();
            let machine =
                GodotMachine { maps: map.as_ref().map(|_| world.maps_folder.to_string()), source: self.map_source() };
            Options { locked: world.locked.clone(), hidden: world.hidden.clone(), machine }
        };
        let (mut setup, mut session) = (self.setup.borrow_mut(), self.session.borrow_mut());
        if setup.options.as_ref() != Some(&options) {
            session.set_policy(&options.policy());
            session.set_machine(Box::new(options.machine.clone()));
            setup.options = Some(options);
        }

        let version = map.as_ref().map(|(_, map)| (map.instance_id(), map.bind().revision));
        // The session has yet to be given a map that has just loaded.
        let is_settled = session.server().is_some() && !map.as_ref().is_some_and(|(_, map)| map.bind().has_news());
        if is_settled
            && let old = setup.map.replace(version)
            && old != Some(version)
        {
            let (path, settings) = map
                .and_then(|(id, _)| session.maps().get(&id))
                .map(|it| (it.path.clone(), it.map.settings()))
                .unwrap_or_default();
            let scenes = [world.get_owner(), Some(world.clone().upcast())]
                .into_iter()
                .flatten()
                .map(|it| it.get_scene_file_path().to_string());
            let key = [path.clone()].into_iter().chain(scenes).find(|key| !key.is_empty()).unwrap_or("default".into());
            let is_new_map = session.settings().server.map != path;
            session.set_map(&key, &path, &settings);
            if let Some(server) = session.server_mut().filter(|_| is_new_map && old.flatten().is_some()) {
                server.respawn_all(PlaceId::DEFAULT);
            }
        }

        if !std::mem::replace(&mut setup.started, true) {
            let saves = world.bind().save_preferences;
            setup.storage = saves.then(|| open_storage(&mut session)).flatten();
            if has_console() {
                let os = Os::singleton();
                let arguments =
                    [words(&os.get_cmdline_args()), vec!["--".into()], words(&os.get_cmdline_user_args())].concat();
                let (autoexec, launch) = (saves.then(|| session.run_autoexec()), session.run_arguments(&arguments));
                setup.has_bad_arguments = !launch.ok;
                autoexec
                    .into_iter()
                    .chain([launch])
                    .filter(|reply: &Reply| !reply.ok)
                    .for_each(|reply| self.diagnostics.report(Code::SettingSkipped, "the start", &reply.text));
            }
        }
    }

    /// Runs a line for the game's own code, which its `locked` and `hidden` names do not bind.
    pub(super) fn execute_unlocked(&self, line: &str) -> Reply {
        self.catch_up();
        let mut session = self.session.borrow_mut();
        session.set_policy(&Policy::default());
        let reply = session.execute_in(self.places.focus.get(), line);
        self.setup.borrow().options.iter().for_each(|options| session.set_policy(&options.policy()));
        drop(session);
        self.catch_up();
        reply
    }

    /// The command line was refused, a map did not load, or a live server has nothing to run.
    pub fn is_unfit_to_serve(&self) -> bool {
        let lacks_map = |code| matches!(code, Code::NotPublished | Code::MapUnreadable);
        self.setup.borrow().has_bad_arguments || self.diagnostics.all().iter().any(|it| lacks_map(it.code))
    }

    /// Hands what a person has changed to the file, which with `now` is written before this returns.
    pub(super) fn save(&self, now: bool) {
        let mut setup = self.setup.borrow_mut();
        let edits = if setup.started { self.session.borrow_mut().take_saved_edits() } else { Vec::new() };
        if let Some(storage) = &mut setup.storage {
            storage.save(edits);
            if now {
                storage.flush();
            }
        }
    }

    pub(super) fn load_map(&self, path: &str) {
        self.main_map().into_iter().for_each(|(_, mut map)| map.bind_mut().set_map_path(path.into()));
    }
}

fn open_storage(session: &mut Session) -> Option<Storage> {
    let opened = Storage::open().and_then(|storage| {
        session.set_identity(storage.identity()?);
        // From the editor, an old experiment must not silently beat the inspector.
        session.load_saved(storage.load()?, !is_run_from_editor());
        Ok(storage)
    });
    opened
        .inspect_err(|cause| {
            report::about(
                "preferences",
                Code::FileUnusable,
                format!("preferences will not be loaded or saved: {cause}"),
            )
        })
        .ok()
}
