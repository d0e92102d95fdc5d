//! The built-in commands.

use super::{Caller, Outcome, game, preferences, unknown};
use crate::common::Common;
use crate::{Client, Server};
use surefoot_prefs::{Access, Value};

#[derive(Clone, Copy)]
pub(super) enum Run {
    Anywhere(fn(&mut Common, Caller, &[String]) -> Outcome),
    OnServer(fn(&mut Server, Caller, &[String]) -> Outcome),
}

pub(super) struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub help: &'static str,
    pub run: Run,
}

pub(super) const COMMANDS: &[Command] = &[
    Command {
        name: "help",
        arguments: "[NAME]",
        help: "Lists the commands, or explains one command or preference.",
        run: Run::Anywhere(help),
    },
    Command {
        name: "reset",
        arguments: "NAME",
        help: "Returns a preference to the game's own value.",
        run: Run::Anywhere(preferences::reset),
    },
    Command {
        name: "toggle",
        arguments: "NAME",
        help: "Flips a preference that is on or off.",
        run: Run::Anywhere(preferences::toggle),
    },
    Command { name: "noclip", arguments: "[on|off]", help: "Flies through walls.", run: Run::OnServer(noclip) },
    Command {
        name: "scale",
        arguments: "[SIZE]",
        help: "Shows your size, or asks for another.",
        run: Run::OnServer(scale),
    },
];

const NOCLIP_REFUSAL: &str = "noclip needs world.noclipAllowed 1 or world.cheats 1 on the server";

/// Refuses at once what a client can tell that the server will refuse.
pub(super) fn check_on_client(client: &Client, words: &[String]) -> Result<(), String> {
    let world = &client.common.settings.world;
    match (words[0].to_ascii_lowercase().as_str(), &words[1..]) {
        ("noclip", _) if !world.cheats && !world.noclip_allowed => Err(NOCLIP_REFUSAL.into()),
        ("scale", [size]) => parse_scale(size).map(drop),
        (name, _) => {
            game::find(&client.common, name).map_or(Ok(()), |command| command.check(&client.common, Access::Guest))
        }
    }
}

fn help(common: &mut Common, _: Caller, arguments: &[String]) -> Outcome {
    let built_in = COMMANDS.iter().map(|it| (it.name, format!("{} {}: {}", it.name, it.arguments, it.help)));
    let mut commands =
        built_in.chain(common.commands.iter().map(|it| (it.name.as_str(), format!("{}: {}", it.name, it.help))));
    let Some(name) = arguments.first() else {
        return Ok(commands.map(|(_, text)| text).collect::<Vec<_>>().join("\n"));
    };
    if let Some((_, text)) = commands.find(|(command, _)| command.eq_ignore_ascii_case(name)) {
        return Ok(text);
    }
    let entry = common.prefs.find(name).map_err(|_| unknown(name, common))?;
    let declaration = &entry.declaration;
    let range = declaration
        .range
        .as_ref()
        .map(|range| format!(", from {} to {}", range.start(), range.end()))
        .unwrap_or_default();
    let current = preferences::show(&declaration.name, declaration, entry.value());
    Ok(format!("{current}\n{}\nDefault {}{range}.", declaration.help, declaration.with_unit(&declaration.default)))
}

fn noclip(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let pawn = server.players.get(&caller.player).and_then(|player| player.pawn);
    let flying = pawn.and_then(|pawn| server.state(pawn)).ok_or("you have no pawn to fly")?.noclip;
    let wanted = match arguments {
        [] => !flying,
        [word] => {
            Value::Text(word.clone()).converted_like(&Value::Bool(true)).map_err(|error| error.to_string())?
                == Value::Bool(true)
        }
        _ => return Err("usage: noclip [on|off]".into()),
    };
    if !server.may_fly(caller.player) {
        return Err(NOCLIP_REFUSAL.into());
    }
    server.set_flying(caller.player, wanted);
    Ok(format!("noclip is {}", if wanted { "on" } else { "off" }))
}

pub(super) fn parse_scale(word: &str) -> Result<f64, String> {
    Value::Text(word.into()).to_number().map_err(|error| format!("scale: {error}"))
}

fn scale(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let player = server.players.get_mut(&caller.player).ok_or("you are not a player")?;
    let requested = match arguments {
        [] => return Ok(format!("scale = {}", server.common.settings.server.granted_scale(player.requested_scale))),
        [size] => parse_scale(size)?,
        _ => return Err("usage: scale [SIZE]".into()),
    };
    player.own_scale = requested;
    server.set_player_scale(caller.player, requested);
    Ok(server.scale_notice(requested).unwrap_or_else(|| format!("scale = {requested}")))
}
