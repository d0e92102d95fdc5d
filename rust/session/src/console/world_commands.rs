//! Commands for places, for editing their maps, for the time of day and for the list of diagnostics.

use super::{Caller, Outcome, hint, players};
use crate::maps::MapId;
use crate::{Event, PlaceId, Server, Session};

/// With a number that no map has, if the caller's place has none.
fn own_map(server: &Server, caller: Caller) -> MapId {
    let place = caller.place.unwrap_or(server.place_of_player(caller.player));
    server.common.maps.first(place).unwrap_or(MapId { place, number: 0 })
}

fn editable_map(server: &Server, caller: Caller) -> Result<MapId, String> {
    Some(own_map(server, caller))
        .filter(|id| server.common.maps.all.contains_key(id))
        .ok_or("this place has no map".into())
}

pub(super) fn travel(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let mut names: Vec<_> = server.open_places().map(|(_, name)| name.to_owned()).collect();
    let closed = server.common.console.places.iter().filter(|name| server.place(PlaceId::named(name)).is_none());
    names.extend(closed.cloned());
    let (player, name) = match arguments {
        [] => {
            let state = |name: &String| {
                let here = server.players.values().filter(|player| player.place == PlaceId::named(name));
                match (server.place(PlaceId::named(name)), here.map(|it| it.name.as_str()).collect::<Vec<_>>()) {
                    (None, _) => format!("{name}: not loaded"),
                    (_, here) if here.is_empty() => format!("{name}: empty"),
                    (_, here) => format!("{name}: {}", here.join(", ")),
                }
            };
            return Ok(names.iter().map(state).collect::<Vec<_>>().join("\n"));
        }
        [name] => (caller.player, name),
        [name, player] => (players::target(server, player)?, name),
        _ => return Err("usage: travel [PLACE [PLAYER]]".into()),
    };
    let Some(name) = names.iter().find(|known| PlaceId::named(known) == PlaceId::named(name)) else {
        let hint = hint(name, names.iter().map(String::as_str));
        return Err(format!("there is no place \"{name}\"{hint}\nplaces: {}", names.join(", ")));
    };
    let who = server.players.get(&player).ok_or("you are not a player, so name one")?.name.clone();
    match server.place(PlaceId::named(name)) {
        Some(_) => server.send_player(player, PlaceId::named(name), None).map_err(|cause| cause.to_string())?,
        None => server.common.events.push_back(Event::TravelWanted(player, name.clone())),
    }
    Ok(format!("{who} goes to {name}"))
}

pub(super) fn patch(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let (id, (path, value)) =
        (editable_map(server, caller)?, arguments.split_first().ok_or("usage: patch PATH [VALUE]")?);
    if !value.is_empty() {
        server.patch(id, &[(path.clone(), Some(value.join(" ")))], Some(caller.player))?;
    }
    match server.common.maps.all[&id].map.entries().read(path) {
        Ok(text) => Ok(format!("{path} = {}", text.chars().take(surefoot_prefs::MAX_LINE_BYTES).collect::<String>())),
        Err(fault) if value.is_empty() => Err(fault.to_string()),
        // It has a new name.
        Err(_) => Ok(format!("patched {path}")),
    }
}

pub(super) fn erase(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let [path] = arguments else { return Err("usage: erase PATH".into()) };
    server.patch(editable_map(server, caller)?, &[(path.clone(), None)], Some(caller.player))?;
    Ok(format!("erased {path}"))
}

pub(super) fn versions(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let count = arguments.first().map_or(Ok(20), |word| word.parse()).map_err(|_| "usage: versions [COUNT]")?;
    let live = &server.common.maps.all[&editable_map(server, caller)?];
    let latest = live.versions.iter().skip(live.versions.len().saturating_sub(count));
    let lines: String = latest.map(|version| format!("\n{:5}  {}", version.number, version.note)).collect();
    Ok(format!("{}{}", live.path, if lines.is_empty() { " has not been edited" } else { &lines }))
}

pub(super) fn revert(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let number = match arguments {
        [] => None,
        [word] => Some(word.parse().map_err(|_| "a version is a whole number; `versions` lists them")?),
        _ => return Err("usage: revert [VERSION]".into()),
    };
    server.revert(own_map(server, caller), number, Some(caller.player))?;
    Ok(if number.is_some() { "" } else { "the place was reset, and its map left as it is" }.into())
}

pub(super) fn within(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    const USAGE: &str = "usage: within PLACE patch|erase|versions|revert ...";
    let [name, command, arguments @ ..] = arguments else { return Err(USAGE.into()) };
    let place = Some(PlaceId::named(name)).filter(|&place| server.place(place).is_some());
    let caller = Caller { place: Some(place.ok_or(format!("the place \"{name}\" is not loaded"))?), ..caller };
    match command.to_lowercase().as_str() {
        "patch" => patch(server, caller, arguments),
        "erase" => erase(server, caller, arguments),
        "versions" => versions(server, caller, arguments),
        "revert" => revert(server, caller, arguments),
        _ => Err(USAGE.into()),
    }
}

pub(super) fn publish(server: &mut Server, caller: Caller, _: &[String]) -> Outcome {
    server.check_editable()?;
    server.common.events.push_back(Event::Publish(caller.player));
    Ok("publishing".into())
}

pub(super) fn time(server: &mut Server, _: Caller, arguments: &[String]) -> Outcome {
    if let Some(word) = arguments.first() {
        let (hours, minutes) = word.split_once(':').unwrap_or((word, "0"));
        let parts = hours.parse::<f64>().ok().zip(minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60));
        server.set_hour(
            parts
                .map(|(hours, minutes)| hours + f64::from(minutes) / 60.0)
                .ok_or("usage: time [HOUR], as in 21.5 or 21:30")?,
        )?;
    }
    let minutes = (server.hour() * 60.0).round() as u32;
    Ok(format!("it is {}:{:02}", minutes / 60 % 24, minutes % 60))
}

pub(super) fn diagnostics(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    match arguments {
        [] => Ok(listed(session.diagnostics().all())),
        [word] if word.eq_ignore_ascii_case("clear") => {
            session.diagnostics().clear();
            Ok("the list is empty".into())
        }
        _ => Err("usage: diagnostics [clear|server]".into()),
    }
}

pub(super) fn server_diagnostics(server: &mut Server, _: Caller, _: &[String]) -> Outcome {
    Ok(listed(server.common.diagnostics.all()))
}

fn listed(all: Vec<crate::Diagnostic>) -> String {
    let line = |it: &crate::Diagnostic| if it.count > 1 { format!("{it} ×{}", it.count) } else { it.to_string() };
    if all.is_empty() {
        "nothing has been reported".into()
    } else {
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
