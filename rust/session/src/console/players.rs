//! The `players.<target>.<variable>` scope: one player's overrides of the world's rules.

use super::preferences::{clamp_note, show, value_of};
use super::server_commands::parse_scale;
use super::{Caller, Outcome, look};
use crate::common::Common;
use crate::{PlayerId, Server};
use surefoot_prefs::{Entry, Flags, Value, did_you_mean};
use surefoot_sim::look::{LOOKS, Look};

const SCOPE: &str = "players";
pub(super) const SCALE: &str = "scale";
pub(super) const LOOK: &str = "look";

#[derive(Clone, Copy)]
enum Variable {
    Scale,
    /// Every field of the look at once.
    Look,
    /// By index in the registry.
    Preference(usize),
}

enum Address {
    Everyone,
    Player(PlayerId),
    Variable(PlayerId, Variable),
}

pub(super) fn is_scope(word: &str) -> bool {
    word.split('.').next().is_some_and(|first| first.eq_ignore_ascii_case(SCOPE))
}

fn overridable(common: &Common) -> impl Iterator<Item = (usize, &Entry)> {
    common.prefs.entries().iter().enumerate().filter(|(_, it)| it.has(Flags::PER_PLAYER) && common.console.shows(it))
}

/// The command or preference whose help explains a word of this scope. Its target does not matter.
pub(super) fn topic<'a>(common: &'a Common, word: &str) -> &'a str {
    match word.split('.').skip(2).last().map(|leaf| variable(common, leaf)) {
        Some(Ok(Variable::Scale)) => SCALE,
        Some(Ok(Variable::Look)) => LOOK,
        Some(Ok(Variable::Preference(index))) => &common.prefs.entries()[index].declaration.name,
        _ => SCOPE,
    }
}

fn variable(common: &Common, leaf: &str) -> Result<Variable, String> {
    if leaf.eq_ignore_ascii_case(SCALE) {
        return Ok(Variable::Scale);
    } else if leaf.eq_ignore_ascii_case(LOOK) {
        return Ok(Variable::Look);
    }
    let found = overridable(common).find(|(_, entry)| entry.declaration.leaf().eq_ignore_ascii_case(leaf));
    found.map(|(index, _)| Variable::Preference(index)).ok_or_else(|| {
        let leaves: Vec<_> =
            [SCALE, LOOK].into_iter().chain(overridable(common).map(|(_, entry)| entry.declaration.leaf())).collect();
        format!(
            "a player has no \"{leaf}\"{}\nThey have: {}",
            did_you_mean(leaf, leaves.iter().copied()),
            leaves.join(", ")
        )
    })
}

/// The player with this id or name. An id wins, so that nobody can take another's as their name.
pub(super) fn target(server: &Server, text: &str) -> Result<PlayerId, String> {
    if let Some(id) = text.parse().ok().map(PlayerId).filter(|id| server.players.contains_key(id)) {
        return Ok(id);
    }
    let named = server.players.iter().filter(|(_, player)| player.name.to_lowercase() == text.to_lowercase());
    match named.map(|(&id, _)| id).collect::<Vec<_>>()[..] {
        [] => Err(format!("there is no player \"{text}\"; `players` lists them")),
        [id] => Ok(id),
        ref ids => {
            let ids: Vec<_> = ids.iter().map(|id| id.0.to_string()).collect();
            Err(format!("several players are called \"{text}\"; use one of their ids: {}", ids.join(", ")))
        }
    }
}

/// A name may hold dots, so the last part is a variable only if it names one.
fn address(server: &Server, word: &str) -> Result<Address, String> {
    let Some((_, rest)) = word.split_once('.') else { return Ok(Address::Everyone) };
    let Some((name, leaf)) = rest.rsplit_once('.') else { return target(server, rest).map(Address::Player) };
    match (target(server, name), variable(&server.common, leaf), target(server, rest)) {
        (Ok(id), Ok(variable), _) => Ok(Address::Variable(id, variable)),
        (Err(error), Ok(_), Err(_)) | (Ok(_), Err(error), Err(_)) => Err(error),
        (_, _, whole) => whole.map(Address::Player),
    }
}

fn describe(server: &Server, id: PlayerId, variable: Variable) -> String {
    let player = &server.players[&id];
    let origin = |overridden| if overridden { "override" } else { "inherited" };
    match variable {
        Variable::Scale => {
            let granted = server.common.settings.server.granted_scale(player.requested_scale);
            format!(
                "{SCOPE}.{}.{SCALE} = {granted} ({})",
                player.name,
                origin(player.requested_scale != player.own_scale)
            )
        }
        Variable::Look => {
            let own = |name: &String| player.overrides.get(&server.common.prefs.index(name).ok()?);
            format!("{SCOPE}.{}.{LOOK} = {}", player.name, look::slug_where(|name, value| own(name) == value))
        }
        Variable::Preference(index) => {
            let (entry, own) = (&server.common.prefs.entries()[index], player.overrides.get(&index));
            let name = format!("{SCOPE}.{}.{}", player.name, entry.declaration.leaf());
            let rules = server.common.settings.rules_with(&server.common.prefs, &player.overrides);
            let derived = match entry.declaration.leaf() {
                "gravity" | "jumpHeight" => format!(
                    "; a jump starts at {:.3} m/s",
                    (2.0 * rules.values.gravity * rules.values.jump_height).sqrt()
                ),
                _ => String::new(),
            };
            format!(
                "{} ({}{derived})",
                show(&name, &entry.declaration, own.unwrap_or(entry.value())),
                origin(own.is_some())
            )
        }
    }
}

fn summary(server: &Server, id: PlayerId) -> String {
    let player = &server.players[&id];
    let scale = server.common.settings.server.granted_scale(player.requested_scale);
    format!("{} {}: scale {scale}, {}", id.0, player.name, counted(player.overrides.len(), "override"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn read_or_set(server: &mut Server, _: Caller, words: &[String]) -> Outcome {
    match (address(server, &words[0])?, &words[1..]) {
        (Address::Everyone, []) if server.players.is_empty() => Ok("nobody is playing".into()),
        (Address::Everyone, []) => {
            Ok(server.players.keys().map(|&id| summary(server, id)).collect::<Vec<_>>().join("\n"))
        }
        (Address::Player(id), []) => {
            let overrides =
                server.players[&id].overrides.keys().map(|&index| describe(server, id, Variable::Preference(index)));
            Ok([summary(server, id)].into_iter().chain(overrides).collect::<Vec<_>>().join("\n"))
        }
        (Address::Variable(id, variable), []) => Ok(describe(server, id, variable)),
        (Address::Variable(id, variable), arguments) => {
            let note = set(server, id, variable, arguments)?;
            Ok(describe(server, id, variable) + &note)
        }
        _ => Err(format!("usage: {SCOPE}.TARGET.VARIABLE [VALUE], with quotes around a name that has spaces")),
    }
}

/// Returns a note if the value was clamped.
fn set(server: &mut Server, id: PlayerId, variable: Variable, arguments: &[String]) -> Outcome {
    if let Variable::Look = variable {
        return adopt_look(server, id, &arguments.join(" ")).map(|()| String::new());
    }
    let Variable::Preference(index) = variable else {
        server.common.console.check_unlocked(SCALE)?;
        let scale = parse_scale(&arguments.join(" "))?;
        server.set_player_scale(id, scale);
        return Ok(server.scale_notice(scale).map(|notice| format!("\n{notice}")).unwrap_or_default());
    };
    let declaration = &server.common.prefs.entries()[index].declaration;
    server.common.console.check_unlocked(&declaration.name)?;
    server
        .common
        .prefs
        .may_change(&server.common.prefs.entries()[index], server.access())
        .map_err(|cause| cause.to_string())?;
    let value = value_of(declaration, arguments)?.ok_or("a value is missing")?;
    let (value, clamped) = declaration.fit(value).map_err(|cause| format!("{}: {cause}", declaration.leaf()))?;
    let note = clamp_note(declaration, clamped);
    server.players.entry(id).and_modify(|player| drop(player.overrides.insert(index, value)));
    server.enforce_rules();
    Ok(note)
}

/// It replaces the player's look overrides, since half of a look is nobody's intent.
fn adopt_look(server: &mut Server, id: PlayerId, slug: &str) -> Result<(), String> {
    let fields = Look::named(slug)?;
    fields.iter().try_for_each(|(name, _)| server.common.console.check_unlocked(name))?;
    for (name, value) in fields {
        if let Some((index, player)) = server.common.prefs.index(&name).ok().zip(server.players.get_mut(&id)) {
            player.overrides.remove(&index);
            player.overrides.extend(value.map(|value| (index, value)));
        }
    }
    server.enforce_rules();
    Ok(())
}

pub(super) fn toggle(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    let [word] = arguments else { return Err("usage: toggle NAME".into()) };
    let value = match address(server, word)? {
        Address::Variable(id, Variable::Preference(index)) => {
            Some(server.players[&id].overrides.get(&index).unwrap_or(server.common.prefs.entries()[index].value()))
        }
        _ => None,
    };
    let Some(&Value::Bool(on)) = value else { return Err(format!("{word} is not a switch")) };
    read_or_set(server, caller, &[word.clone(), Value::Bool(!on).to_string()])
}

pub(super) fn reset(server: &mut Server, _: Caller, arguments: &[String]) -> Outcome {
    let [word] = arguments else { return Err("usage: reset NAME".into()) };
    match address(server, word)? {
        Address::Everyone => {
            let ids: Vec<_> = server.players.keys().copied().collect();
            let affected = ids.into_iter().filter(|&id| server.clear_overrides(id) > 0).count();
            Ok(format!("cleared the overrides of {}", counted(affected, "player")))
        }
        Address::Player(id) => Ok(format!("cleared {}", counted(server.clear_overrides(id), "override"))),
        Address::Variable(id, variable) => {
            match variable {
                Variable::Look => adopt_look(server, id, LOOKS[0].0)?,
                Variable::Scale => server.set_player_scale(id, server.players[&id].own_scale),
                Variable::Preference(index) => {
                    server.players.get_mut(&id).into_iter().for_each(|it| drop(it.overrides.remove(&index)))
                }
            }
            server.enforce_rules();
            Ok(describe(server, id, variable))
        }
    }
}
