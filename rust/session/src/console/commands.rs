//! The table of built-in commands, and working out what a statement means.

use super::{
    Caller, CommandAccess, Outcome, diagnostics, file_commands, game, help, local_commands, look, map_commands,
    players, preferences, server_commands, world_commands,
};
use crate::common::Common;
use crate::{Server, Session};
use surefoot_prefs::{Entry, Flags, Layer, did_you_mean};

#[derive(Clone, Copy)]
pub(super) enum Run {
    /// On the machine where it is typed.
    Here(fn(&mut Session, Caller, &[String]) -> Outcome),
    OnServer(fn(&mut Server, Caller, &[String]) -> Outcome),
}

/// What a caller must have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Nothing,
    Cheats,
    /// Authority, or a world that lets guests fly.
    Flight,
    Authority,
    Host,
}

pub(super) struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub help: &'static str,
    pub need: Need,
    run: Run,
}

const fn command(name: &'static str, arguments: &'static str, need: Need, run: Run, help: &'static str) -> Command {
    Command { name, arguments, help, need, run }
}

#[rustfmt::skip]
pub(super) const COMMANDS: &[Command] = {
    use {Need::*, Run::*};
    &[
        command("help", "[NAME]", Nothing, Here(help::help), "Lists the commands, or explains a command or preference."),
        command("find", "TEXT", Nothing, Here(help::find), "Lists all that has the text in its name or help."),
        command("reset", "NAME", Nothing, Here(preferences::usage), "Returns a preference to the game's own value."),
        command("toggle", "NAME", Nothing, Here(preferences::usage), "Flips a preference that is on or off."),
        command("exec", "FILE", Nothing, Here(local_commands::exec), "Runs a file from the cfg folder."),
        command("bind", "[KEY [LINE]]", Nothing, Here(local_commands::bind), "Makes a key run a line, or shows binds."),
        command("unbind", "KEY", Nothing, Here(local_commands::unbind), "Removes a key's line."),
        command("identity", "", Nothing, Here(local_commands::identity), "Shows this install's fingerprint."),
        command("trust", "", Nothing, Here(local_commands::trust), "Accepts that this server has a new address."),
        command("avatar", "[NAME|FILE]", Nothing, Here(local_commands::avatar), "Wears one of the game's avatars or a glTF file, or lists the game's."),
        command("dump", "[NAME]", Nothing, Here(file_commands::dump), "Writes the network's figures and recent errors to a file."),
        command("diagnostics", "[clear|server]", Nothing, Here(diagnostics::here), "Lists what has gone wrong here, or for an operator on the server."),
        command("record", "[NAME]", Host, Here(file_commands::record), "Records the match."),
        command("playback", "[NAME [verify]]", Nothing, Here(file_commands::playback), "Watches a recording, or only checks it."),
        command("stop", "", Nothing, Here(file_commands::stop), "Ends a recording or playback."),
        command("quit", "", Nothing, Here(local_commands::quit), "Closes the game, and tells the other players."),
        command("status", "", Nothing, OnServer(server_commands::status), "Shows the server and its players."),
        command("players", "", Nothing, OnServer(players::read_or_set), "Lists the players and their overrides."),
        command("noclip", "[on|off]", Flight, OnServer(server_commands::noclip), "Flies through walls."),
        command("scale", "[SIZE]", Nothing, OnServer(server_commands::scale), "Shows your size, or asks for another."),
        command("look", "[NAME]", Authority, OnServer(look::look), "Gives the world a look: neutral, unity, source or filmic."),
        command("prop.drop", "[SIZE [MASS]]", Authority, OnServer(server_commands::drop_prop), "Drops a crate in front of you."),
        command("kick", "PLAYER [REASON]", Authority, OnServer(server_commands::kick), "Removes a player."),
        command("map", "[NAME]", Authority, OnServer(server_commands::map), "Loads a map, or lists the maps."),
        command("travel", "[PLACE [PLAYER]]", Authority, OnServer(world_commands::travel), "Sends you or a player to a place, or lists the places."),
        command("patch", "PATH [VALUE]", Authority, OnServer(map_commands::patch), "Changes, adds or shows a part of your place's map."),
        command("erase", "PATH", Authority, OnServer(map_commands::erase), "Removes an entry or a field from that map."),
        command("versions", "[COUNT]", Authority, OnServer(map_commands::versions), "Lists that map's latest versions."),
        command("revert", "[VERSION]", Authority, OnServer(map_commands::revert), "Resets your place, with its map as it was in a version."),
        command("within", "PLACE COMMAND", Authority, OnServer(map_commands::within), "Runs one of those four for another place that is loaded."),
        command("publish", "", Authority, OnServer(map_commands::publish), "Pins the maps as they are, for live servers."),
        command("time", "[HOUR]", Authority, OnServer(world_commands::time), "Shows the time of day, or sets it, as in 21.5 or 21:30."),
        command("restart", "", Authority, OnServer(server_commands::restart), "Clears overrides and cheats, and respawns players and props."),
    ]
};

pub(super) struct Statement<'a> {
    pub name: String,
    pub run: Run,
    pub need: Need,
    pub arguments: &'a [String],
}

/// Every command that people may see: its name, arguments and help.
pub(super) fn visible(common: &Common) -> impl Iterator<Item = (&str, &str, &str)> {
    let own = common.console.commands.iter().map(|it| (it.name.as_str(), "", it.help.as_str()));
    COMMANDS
        .iter()
        .map(|it| (it.name, it.arguments, it.help))
        .chain(own)
        .filter(|(name, ..)| common.console.shows_name(name))
}

pub(super) fn find_preference<'a>(common: &'a Common, name: &str) -> Result<&'a Entry, String> {
    common.prefs.find(name).ok().filter(|entry| common.console.shows(entry)).ok_or_else(|| {
        let preferences = common.prefs.entries().iter().filter(|entry| common.console.shows(entry));
        let names = visible(common).map(|(name, ..)| name).chain(preferences.map(|it| it.declaration.name.as_str()));
        format!("there is no command or preference \"{name}\"{}", did_you_mean(name, names))
    })
}

pub(super) fn resolve<'a>(words: &'a [String], layer: Layer, session: &Session) -> Result<Statement<'a>, String> {
    let (common, arguments) = (session.common(), &words[1..]);
    let verb = if players::is_scope(&words[0]) { "players" } else { &words[0] };
    let Some((name, ..)) = visible(common).find(|(name, ..)| name.eq_ignore_ascii_case(verb)) else {
        return preference(session, &words[0], words, !arguments.is_empty());
    };
    common.console.check_unlocked(name)?;
    let statement = |run, need, arguments| Ok(Statement { name: name.into(), run, need, arguments });
    match (name, arguments, COMMANDS.iter().find(|command| command.name == name)) {
        ("players", [_, ..], _) => statement(Run::OnServer(players::read_or_set), Need::Authority, words),
        ("players", ..) => statement(Run::OnServer(players::read_or_set), Need::Nothing, words),
        ("reset" | "toggle", [scope], _) if players::is_scope(scope) => {
            common.console.check_usable("players")?;
            let run = if name == "reset" { players::reset } else { players::toggle };
            statement(Run::OnServer(run), Need::Authority, arguments)
        }
        ("reset" | "toggle", [target], _) => preference(session, target, words, true),
        ("diagnostics", [word], _) if word.eq_ignore_ascii_case("server") => {
            statement(Run::OnServer(diagnostics::on_server), Need::Authority, arguments)
        }
        // As a world starts, it has no players yet.
        ("scale", [_], _) if layer != Layer::Console => {
            statement(Run::Here(local_commands::starting_scale), Need::Nothing, arguments)
        }
        ("scale", [size], Some(command)) => {
            server_commands::parse_scale(size).and(statement(command.run, command.need, arguments))
        }
        (.., Some(command)) => statement(command.run, command.need, arguments),
        (.., None) => {
            let on_server = Run::OnServer(|server, caller, words| game::invoke(&mut server.common, caller, words));
            match game::find(common, name).map(|command| command.access) {
                Some(CommandAccess::Local) => statement(
                    Run::Here(|it, caller, words| game::invoke(it.common_mut(), caller, words)),
                    Need::Nothing,
                    words,
                ),
                Some(CommandAccess::Everyone) => statement(on_server, Need::Nothing, words),
                Some(CommandAccess::Cheat) => statement(on_server, Need::Cheats, words),
                _ => statement(on_server, Need::Authority, words),
            }
        }
    }
}

/// A statement that reads or `changes` the preference `name`.
fn preference<'a>(session: &Session, name: &str, words: &'a [String], changes: bool) -> Result<Statement<'a>, String> {
    let entry = find_preference(session.common(), name)?;
    let name = entry.declaration.name.clone();
    if changes {
        session.common().console.check_unlocked(&name)?;
    }
    let (run, need) = match (entry.has(Flags::LOCAL), entry.has(Flags::REPLICATED), changes) {
        (true, ..) | (_, true, false) => {
            (Run::Here(|it, caller, words| preferences::run(it.common_mut(), caller, words)), Need::Nothing)
        }
        _ => {
            let need = if entry.has(Flags::HOST_ONLY) { Need::Host } else { Need::Authority };
            (Run::OnServer(|server, caller, words| preferences::run(&mut server.common, caller, words)), need)
        }
    };
    Ok(Statement { name, run, need, arguments: words })
}
