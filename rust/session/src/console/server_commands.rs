//! Commands that run on the server.

use super::{Caller, Folder, Outcome, players};
use crate::{Event, PlayerId, Server};
use surefoot_prefs::{Access, CHEATS, Value};
use surefoot_sim::map::{Entries, decode};

pub(super) fn status(server: &mut Server, _: Caller, _: &[String]) -> Outcome {
    let prefs = &server.common.settings.server;
    let state = if server.hosting { format!("hosting \"{}\"", prefs.name) } else { "offline".into() };
    let map = if prefs.map.is_empty() { String::new() } else { format!(" on {}", prefs.map) };
    let count = format!("{} of {} players", server.players.len(), prefs.max_players);
    let players = server.players.iter().map(|(&id, player)| {
        let rank = if id == PlayerId::HOST {
            "host"
        } else if server.has_authority(id) {
            "operator"
        } else {
            "guest"
        };
        format!(
            "{:>10}  {rank:8}  {:>4.0} ms  {:32}  {}",
            id.0,
            server.round_trip(id).unwrap_or(0.0) * 1000.0,
            player.fingerprint.as_deref().unwrap_or("(no identity)"),
            player.name
        )
    });
    let heading = format!("{state}{map}, tick {} at {} Hz, {count}", server.tick().0, prefs.tick_rate);
    Ok([heading].into_iter().chain(players).collect::<Vec<_>>().join("\n"))
}

pub(super) fn kick(server: &mut Server, _: Caller, arguments: &[String]) -> Outcome {
    let (target, reason) = arguments.split_first().ok_or("usage: kick PLAYER [REASON]")?;
    let id =
        Some(players::target(server, target)?).filter(|id| *id != PlayerId::HOST).ok_or("the host cannot be kicked")?;
    let name = server.players[&id].name.clone();
    server.dismiss(
        id,
        if reason.is_empty() { "You were kicked.".into() } else { format!("You were kicked: {}", reason.join(" ")) },
    );
    Ok(format!("kicked {name}"))
}

pub(super) fn map(server: &mut Server, _: Caller, arguments: &[String]) -> Outcome {
    let console = &server.common.console;
    let known = format!("maps: {}", Vec::from_iter(console.list(Folder::Maps, ".ron")).join(", "));
    if arguments.is_empty() {
        return Ok(known);
    }
    let (path, bytes) =
        console.read(Folder::Maps, &arguments.join(" "), ".ron").map_err(|cause| format!("{cause}\n{known}"))?;
    decode(&bytes).and_then(|text| Entries::parse(&text)).map_err(|error| error.in_file(&path))?;
    server.common.events.push_back(Event::LoadMap(path.clone()));
    Ok(format!("loading {path}"))
}

pub(super) fn restart(server: &mut Server, _: Caller, _: &[String]) -> Outcome {
    for id in server.players.keys().copied().collect::<Vec<_>>() {
        server.clear_overrides(id);
        server.set_flying(id, false);
    }
    server.common.prefs.reset(CHEATS, Access::Trusted).map_err(|error| error.to_string())?;
    Vec::from_iter(server.open_places().map(|(id, _)| id)).into_iter().for_each(|place| server.respawn_all(place));
    Ok("restarted".into())
}

pub(super) fn noclip(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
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
    server.set_flying(caller.player, wanted);
    Ok(format!("noclip is {}", if wanted { "on" } else { "off" }))
}

pub(super) fn parse_scale(word: &str) -> Result<f64, String> {
    Value::Text(word.into()).to_number().map_err(|error| format!("scale: {error}"))
}

pub(super) fn scale(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let player = server.players.get_mut(&caller.player).ok_or("you are not a player")?;
    let requested = match arguments {
        [] => return Ok(format!("scale = {}", server.common.settings.server.granted_scale(player.requested_scale))),
        [size] => server.common.console.check_unlocked("client.scale").and(parse_scale(size))?,
        _ => return Err("usage: scale [SIZE]".into()),
    };
    player.own_scale = requested;
    server.set_player_scale(caller.player, requested);
    Ok(server.scale_notice(requested).unwrap_or_else(|| format!("scale = {requested}")))
}

pub(super) fn drop_prop(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    const CRATE: (f64, f64) = (0.7, 30.0);
    let number = |index: usize| arguments.get(index).map(|word| Value::Text(word.clone()).to_number()).transpose();
    let size = number(0).map_err(|cause| cause.to_string())?.unwrap_or(CRATE.0);
    let mass = number(1).map_err(|cause| cause.to_string())?.unwrap_or(CRATE.1 * (size / CRATE.0).powi(3));
    server.drop_prop(caller.player, size, mass).map_err(|cause| format!("nothing was dropped: {cause}"))?;
    Ok(format!("dropped a {size} m crate of {mass:.4} kg").replace(".0000", ""))
}
