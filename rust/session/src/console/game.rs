//! A game's own commands.

use super::{Caller, Outcome, commands::COMMANDS, players};
use crate::common::Common;
use crate::{Event, Session};

/// Who may use a game's command, and where it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandAccess {
    /// On the server, for those who may change the world's rules.
    Authority,
    /// On the server, for any player.
    Everyone,
    /// On the server, for any player while `world.cheats` is on.
    Cheat,
    /// On the machine where it is typed.
    Local,
}

/// A game's own console command. Running it yields an [`Event::Command`].
#[derive(Clone, Debug, PartialEq)]
pub struct GameCommand {
    pub name: String,
    pub help: String,
    pub access: CommandAccess,
}

pub(super) fn find<'a>(common: &'a Common, name: &str) -> Option<&'a GameCommand> {
    common.console.commands.iter().find(|command| command.name.eq_ignore_ascii_case(name))
}

pub(super) fn invoke(common: &mut Common, caller: Caller, words: &[String]) -> Outcome {
    let command = find(common, &words[0]).ok_or("the command is gone")?;
    let event = Event::Command { name: command.name.clone(), arguments: words[1..].to_vec(), player: caller.player };
    common.events.push_back(event);
    Ok(String::new())
}

impl Session {
    pub fn add_command(&mut self, command: GameCommand) -> Result<(), String> {
        self.check_new_name(&command.name)?;
        self.common_mut().console.commands.push(command);
        Ok(())
    }

    pub fn remove_command(&mut self, name: &str) {
        self.common_mut().console.commands.retain(|command| command.name != name);
    }

    pub(crate) fn check_new_name(&self, name: &str) -> Result<(), String> {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "._-+".contains(character);
        if name.is_empty() || !name.chars().all(is_plain) {
            Err(format!("\"{name}\" cannot be typed: use letters, digits and . _ - +"))
        } else if players::is_scope(name)
            || self.prefs().get(name).is_some()
            || find(self.common(), name).is_some()
            || COMMANDS.iter().any(|it| it.name.eq_ignore_ascii_case(name))
        {
            Err(format!("the name \"{name}\" is taken"))
        } else {
            Ok(())
        }
    }
}
