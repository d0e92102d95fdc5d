//! Runs lines of console text: preferences by name, commands, and the `players` scope.

mod commands;
mod game;
mod players;

mod preferences;

pub use game::{CommandAccess, GameCommand};

use crate::common::Common;
use crate::protocol::FromClient;
use crate::{PlayerId, Server, Session};
use commands::{COMMANDS, Run};
use surefoot_prefs::{Access, nearest, statements};

/// What a line did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// Every statement in it succeeded.
    pub ok: bool,
    pub text: String,
}

/// A statement's answer, or why it failed.
type Outcome = Result<String, String>;

/// Who typed a line.
#[derive(Clone, Copy)]
struct Caller {
    player: PlayerId,
    access: Access,
}

impl Caller {
    fn require_authority(self, what: &str) -> Result<(), String> {
        if self.access == Access::Guest { Err(format!("only the host can {what}")) } else { Ok(()) }
    }
}

/// Runs each statement of `line`. One that fails does not stop the rest.
fn run_line(line: &str, mut run: impl FnMut(&[String]) -> Outcome) -> Reply {
    let outcomes: Vec<_> = match statements(line) {
        Ok(statements) => statements.iter().map(|words| run(words)).collect(),
        Err(error) => vec![Err(error.to_string())],
    };
    let ok = outcomes.iter().all(Result::is_ok);
    let texts: Vec<_> =
        outcomes.into_iter().map(|(Ok(text) | Err(text))| text).filter(|text| !text.is_empty()).collect();
    Reply { ok, text: texts.join("\n") }
}

/// `words` as a line that parses back to them.
fn quoted(words: &[String]) -> String {
    words
        .iter()
        .map(|word| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"")))
        .collect::<Vec<_>>()
        .join(" ")
}

/// What a statement needs in order to run.
enum Statement<'a> {
    Anywhere(fn(&mut Common, Caller, &[String]) -> Outcome, &'a [String]),
    OnServer(fn(&mut Server, Caller, &[String]) -> Outcome, &'a [String]),
}

fn resolve<'a>(words: &'a [String], common: &Common) -> Result<Statement<'a>, String> {
    let (name, arguments) = (&words[0], &words[1..]);
    if players::is_scope(name) {
        return Ok(Statement::OnServer(players::read_or_set, words));
    }
    if name.eq_ignore_ascii_case("reset") && arguments.first().is_some_and(|name| players::is_scope(name)) {
        return Ok(Statement::OnServer(players::reset, arguments));
    }
    match COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(name)).map(|command| command.run) {
        Some(Run::Anywhere(run)) => Ok(Statement::Anywhere(run, arguments)),
        Some(Run::OnServer(run)) => Ok(Statement::OnServer(run, arguments)),
        None if common.prefs.get(name).is_some() => Ok(Statement::Anywhere(preferences::read_or_set, words)),
        None => match game::find(common, name).ok_or_else(|| unknown(name, common))?.access {
            CommandAccess::Local => Ok(Statement::Anywhere(game::invoke, words)),
            _ => {
                Ok(Statement::OnServer(|server, caller, words| game::invoke(&mut server.common, caller, words), words))
            }
        },
    }
}

fn unknown(name: &str, common: &Common) -> String {
    let commands = COMMANDS.iter().map(|command| command.name).chain(common.commands.iter().map(|it| it.name.as_str()));
    let names = commands.chain(common.prefs.entries().iter().map(|it| it.declaration.name.as_str()));
    let hint = nearest(name, names).map(|nearest| format!("; did you mean {nearest}?")).unwrap_or_default();
    format!("there is no command or preference \"{name}\"{hint}")
}

impl Session {
    /// Runs a line for the local player. A client sends what needs the server there, and the answer is a notice.
    pub fn execute(&mut self, line: &str) -> Reply {
        run_line(line, |words| match self {
            Session::Server(server) => server.run(Caller { player: PlayerId::HOST, access: server.access() }, words),
            Session::Client(client) => {
                let caller = Caller { player: client.player.unwrap_or(PlayerId::HOST), access: Access::Guest };
                let outcome = match resolve(words, &client.common)? {
                    Statement::Anywhere(run, arguments) => run(&mut client.common, caller, arguments),
                    Statement::OnServer(..) if client.player.is_none() => Err("the server has not answered yet".into()),
                    Statement::OnServer(..) => commands::check_on_client(client, words).map(|()| {
                        client.send(&FromClient::Command(quoted(words)));
                        String::new()
                    }),
                };
                client.refresh();
                outcome
            }
        })
    }
}

impl Server {
    fn run(&mut self, caller: Caller, words: &[String]) -> Outcome {
        let outcome = match resolve(words, &self.common)? {
            // A client runs these itself. Here they would reach the host's own preferences.
            Statement::Anywhere(..) if caller.player != PlayerId::HOST => {
                Err(format!("{} cannot be run on the server", words[0]))
            }
            Statement::Anywhere(run, arguments) => run(&mut self.common, caller, arguments),
            Statement::OnServer(run, arguments) => run(self, caller, arguments),
        };
        self.refresh();
        outcome
    }

    pub(crate) fn execute_remote(&mut self, player: PlayerId, line: &str) {
        if self.players.contains_key(&player) {
            let reply = run_line(line, |words| self.run(Caller { player, access: Access::Guest }, words));
            self.notify(player, reply.text);
        }
    }
}
