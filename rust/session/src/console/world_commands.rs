//! Commands that say where players are, and when.

use super::{Caller, Outcome, players};
use crate::{Event, PlaceId, Server};
use surefoot_prefs::did_you_mean;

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
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        return Err(format!("there is no place \"{name}\"{hint}\nplaces: {}", names.join(", ")));
    };
    let who = server.players.get(&player).ok_or("you are not a player, so name one")?.name.clone();
    match server.place(PlaceId::named(name)) {
        Some(_) => server.send_player(player, PlaceId::named(name), None).map_err(|cause| cause.to_string())?,
        None => server.common.events.push_back(Event::TravelWanted(player, name.clone())),
    }
    Ok(format!("{who} goes to {name}"))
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
