//! Runs lines of console text: preferences by name, commands, and the `players` scope.

mod commands;
mod completion;
mod diagnostics;
mod file_commands;
mod game;
mod help;
mod launch;
mod local_commands;
mod look;
mod manual;
mod map_commands;
mod players;
mod preferences;
mod server_commands;
mod state;
mod world_commands;

pub use completion::Completion;
pub use game::{CommandAccess, GameCommand};
pub use manual::reference;
pub(crate) use state::Console;
pub use state::{Folder, Machine, NewFile, Policy};

use crate::limits::MAX_STATEMENTS;
use crate::{PlayerId, Session};
use commands::{Need, Run, resolve};
use surefoot_prefs::{Access, Layer, quoted, statements};

/// What a line did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// Every statement in it succeeded.
    pub ok: bool,
    pub text: String,
    /// The same text, statement by statement.
    pub parts: Vec<Outcome>,
}

/// A statement's answer, or why it failed.
type Outcome = Result<String, String>;

impl FromIterator<Outcome> for Reply {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let parts: Vec<_> =
            outcomes.into_iter().filter(|outcome| !outcome.as_ref().is_ok_and(String::is_empty)).collect();
        let texts: Vec<_> = parts.iter().map(|(Ok(text) | Err(text))| text.as_str()).collect();
        Reply { ok: parts.iter().all(Result::is_ok), text: texts.join("\n"), parts }
    }
}

impl From<Reply> for Outcome {
    fn from(reply: Reply) -> Self {
        if reply.ok { Ok(reply.text) } else { Err(reply.text) }
    }
}

/// The statement that has these words.
fn line_of(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// Where a line came from.
#[derive(Clone, Copy)]
struct Caller {
    player: PlayerId,
    access: Access,
    /// What it sets goes here. Only [`Layer::Console`] is a person's doing, and is saved.
    layer: Layer,
    /// It came over the network.
    remote: bool,
    /// Whose map it means, if not that of its player.
    place: Option<crate::PlaceId>,
}

impl Session {
    /// Runs a line for the local player. A client sends what needs the server there, and the answer is a notice.
    pub fn execute(&mut self, line: &str) -> Reply {
        self.execute_in(None, line)
    }

    /// Likewise, with the commands for maps going to those of `place`.
    pub fn execute_in(&mut self, place: Option<crate::PlaceId>, line: &str) -> Reply {
        let caller = Caller { place, ..self.begin_local(Layer::Console) };
        self.run_line(caller, line)
    }

    /// Runs the line that is bound to a key, if there is one.
    pub fn press_key(&mut self, key: &str) -> Option<Reply> {
        let line = self.common().console.binds.get(&key.to_lowercase())?.clone();
        Some(self.execute(&line))
    }

    fn begin_local(&mut self, layer: Layer) -> Caller {
        self.common_mut().console.statements_left = MAX_STATEMENTS;
        Caller {
            player: self.local_player().unwrap_or(PlayerId::HOST),
            access: self.access(),
            layer,
            remote: false,
            place: None,
        }
    }

    pub(crate) fn run_remote_commands(&mut self) {
        for (player, access, line) in
            self.server_mut().map(|it| std::mem::take(&mut it.remote_commands)).unwrap_or_default()
        {
            if self.player_name(player).is_some() {
                self.common_mut().console.statements_left = MAX_STATEMENTS;
                let reply =
                    self.run_line(Caller { player, access, layer: Layer::Console, remote: true, place: None }, &line);
                if access == Access::Operator && !line.is_empty() {
                    tracing::info!("operator {} ran {line:?}", player.0);
                }
                self.server_mut().into_iter().for_each(|server| server.notify(player, reply.text.clone()));
            }
        }
    }

    /// A statement that fails does not stop the rest.
    fn run_line(&mut self, caller: Caller, line: &str) -> Reply {
        match statements(line) {
            // An honest client sends one at a time, and each counts against its rate.
            Ok(statements) => statements
                .iter()
                .take(if caller.remote { 1 } else { usize::MAX })
                .map(|it| self.run(caller, it))
                .collect(),
            Err(error) => [Err(error.to_string())].into_iter().collect(),
        }
    }

    fn run(&mut self, caller: Caller, words: &[String]) -> Outcome {
        let left = &mut self.common_mut().console.statements_left;
        *left =
            left.checked_sub(1).ok_or_else(|| format!("the line is over the limit of {MAX_STATEMENTS} statements"))?;
        let statement = resolve(words, caller.layer, self)?;
        self.check_need(statement.need, caller.access, &statement.name)?;
        let outcome = match (statement.run, &mut *self) {
            // These would reach the host's own files and preferences.
            (Run::Here(_), _) if caller.remote => Err(format!("{} cannot be run on the server", statement.name)),
            (Run::Here(run), _) => run(self, caller, statement.arguments),
            (Run::OnServer(run), Session::Server(server)) => run(server, caller, statement.arguments),
            (Run::OnServer(_), Session::Client(_)) if caller.layer != Layer::Console => Ok(String::new()),
            (Run::OnServer(_), Session::Client(client)) if client.player.is_none() => {
                Err("the server has not answered yet".into())
            }
            (Run::OnServer(_), Session::Client(client)) => {
                client.send_command(line_of(words));
                Ok(String::new())
            }
        };
        self.refresh();
        let (Ok(text) | Err(text)) = &outcome;
        self.common_mut().console.charge(text.len());
        // Nobody is waiting for an answer as a world starts, so only faults are told.
        outcome.map(|text| if caller.layer == Layer::Console { text } else { String::new() })
    }

    /// The server decides. A client makes the same check first, so that it can refuse at once.
    fn check_need(&self, need: Need, access: Access, name: &str) -> Result<(), String> {
        let (world, is_guest) = (&self.settings().world, access == Access::Guest);
        match need {
            Need::Host if matches!(access, Access::Guest | Access::Operator) => {
                Err(format!("{name} is host-only: use the server's own console"))
            }
            Need::Authority if is_guest => Err(match self.client().and_then(|client| client.moved_from()) {
                Some(known) => format!(
                    "this server's identity was last met at {known}, so it may be a relay; if it has only moved, run `trust` and join again"
                ),
                None => format!("only the host or an operator can use {name}"),
            }),
            Need::Flight if is_guest && !world.lets_guests_fly() => {
                Err(format!("{name} needs world.noclipAllowed 1 or world.cheats 1 on the server"))
            }
            Need::Cheats if !world.cheats => Err(format!("{name} is a cheat: set world.cheats 1 first")),
            _ => Ok(()),
        }
    }
}
