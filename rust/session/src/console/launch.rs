//! What runs as a world starts: the autoexec, the launch preset and the command line.

use super::local_commands::run_file;
use super::{Folder, Outcome, Reply};
use crate::Session;
use surefoot_prefs::Layer;

/// A game adds its own, or replaces these, with `presets/NAME.cfg`.
pub(super) const PRESETS: [(&str, &str); 3] = [
    ("default", ""),
    ("sandbox", "world.noclipAllowed 1"),
    (
        "competitive",
        "world.noclipAllowed 0; server.playerScale.min 1; server.playerScale.max 1; server.forgivenessRadiusAt0 0; server.customAvatars 0",
    ),
];

impl Session {
    /// Runs `autoexec.cfg`, if there is one.
    pub fn run_autoexec(&mut self) -> Reply {
        let (caller, console) = (self.begin_local(Layer::Autoexec), &self.common().console);
        let file = console
            .list(Folder::Configs, ".cfg")
            .contains("autoexec")
            .then(|| console.read(Folder::Configs, "autoexec", ".cfg"));
        file.map(|file| file.and_then(|(path, bytes)| run_file(self, caller, path, &bytes))).into_iter().collect()
    }

    /// Runs `--preset NAME` and each `+STATEMENT` among a process's arguments, and passes over the rest.
    pub fn run_arguments(&mut self, arguments: &[String]) -> Reply {
        let groups = || arguments.chunk_by(|_, next| !next.starts_with("--") && !is_statement(next));
        let mut outcomes = Vec::new();
        for group in groups().filter(|group| group[0].split('=').next() == Some("--preset")) {
            let name = group[0].split_once('=').map(|(_, name)| name).or(group.get(1).map(String::as_str));
            outcomes.push(self.run_preset(name.unwrap_or_default()).map_err(|cause| format!("--preset: {cause}")));
        }
        for group in groups().filter(|group| is_statement(&group[0])) {
            let words: Vec<_> = [group[0][1..].to_owned()].into_iter().chain(group[1..].iter().cloned()).collect();
            let caller = self.begin_local(Layer::CommandLine);
            outcomes.push(self.run(caller, &words).map_err(|cause| format!("{}: {cause}", group[0])));
        }
        outcomes.into_iter().collect()
    }

    fn run_preset(&mut self, name: &str) -> Outcome {
        let caller = self.begin_local(Layer::Preset);
        let built_in = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        match (self.common().console.read(Folder::Configs, &format!("presets/{name}"), ".cfg"), built_in) {
            (Ok((path, bytes)), _) => run_file(self, caller, path, &bytes),
            (_, Some((_, line))) => self.run_line(caller, line).into(),
            (Err(cause), None) => {
                Err(format!("{cause}; the built-in presets are {}", PRESETS.map(|(name, _)| name).join(", ")))
            }
        }
    }
}

/// A plus before a digit is a number's sign.
fn is_statement(argument: &str) -> bool {
    argument.strip_prefix('+').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_alphabetic()))
}
