//! Commands that edit, revert and publish maps.

use super::{Caller, Outcome};
use crate::maps::MapId;
use crate::{Event, PlaceId, Server};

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
    let run = match command.to_lowercase().as_str() {
        "patch" => patch,
        "erase" => erase,
        "versions" => versions,
        "revert" => revert,
        _ => return Err(USAGE.into()),
    };
    server.common.console.check_usable(command)?;
    run(server, caller, arguments)
}

pub(super) fn publish(server: &mut Server, caller: Caller, _: &[String]) -> Outcome {
    server.check_editable()?;
    server.common.events.push_back(Event::Publish(caller.player));
    Ok("publishing".into())
}
