//! The registry and the figures as dictionaries, which every view is built from.

use crate::convert::variant;
use crate::devices::keys_in_force;
use godot::prelude::*;
use surefoot_prefs::Flags;
use surefoot_session::{Cause, Diagnostic, Diagnostics, Listing, Reply, Session};

pub fn reply(reply: &Reply) -> VarDictionary {
    let part = |part: &Result<String, String>| {
        let (Ok(text) | Err(text)) = part;
        vdict! { "ok" => part.is_ok(), "text" => text.as_str() }
    };
    vdict! { "ok" => reply.ok, "text" => reply.text.as_str(), "parts" => &reply.parts.iter().map(part).collect::<Array<_>>() }
}

pub fn preferences(session: &Session) -> Array<VarDictionary> {
    let describe = |Listing { entry, writable }: Listing| {
        let (declaration, is_secret) = (&entry.declaration, entry.has(Flags::SECRET));
        let shown = |value| if is_secret { "".to_variant() } else { variant(value) };
        let mut listing = vdict! {
            "name" => declaration.name.as_str(),
            "section" => declaration.section.as_str(),
            "help" => declaration.help.as_str(),
            "unit" => declaration.unit.as_str(),
            "value" => &shown(entry.value()),
            "baseline" => &shown(entry.baseline()),
            "changed" => entry.value() != entry.baseline(),
            "source" => entry.winner().0.source(),
            "writable" => writable,
            "local" => entry.has(Flags::LOCAL),
            "secret" => is_secret,
            "in_scene" => is_kept_in_scenes(entry),
        };
        if let Some(range) = &declaration.range {
            listing.set("min", *range.start());
            listing.set("max", *range.end());
        }
        if !declaration.choices.is_empty() {
            listing
                .set("choices", &declaration.choices.iter().copied().map(GString::from).collect::<PackedStringArray>());
        }
        keys_in_force(&declaration.name).inspect(|keys| listing.set("keys", keys.as_str()));
        listing
    };
    session.listings().map(describe).collect()
}

/// Cheats never persist, and a scene is no place for a secret or for a player's own look.
pub fn is_kept_in_scenes(entry: &surefoot_prefs::Entry) -> bool {
    entry.has(Flags::PERSISTED) && !entry.has(Flags::OPTIONAL)
}

pub fn completions(session: &Session, line: &GString) -> Array<VarDictionary> {
    let found = session.complete(&line.to_string()).into_iter();
    found.map(|it| vdict! { "line" => it.line, "word" => it.word, "value" => it.value, "help" => it.help }).collect()
}

pub fn stats(session: &Session) -> VarDictionary {
    let (totals, mut causes) = (session.stats(), VarDictionary::new());
    Cause::ALL.into_iter().for_each(|cause| causes.set(cause.name(), totals.causes[cause as usize] as i64));
    let mut stats = vdict! {
        "tick" => session.tick().0 as i64,
        "corrections" => totals.corrections as i64,
        "correction_causes" => &causes,
        "baseline_adopts" => totals.baseline_adopts as i64,
        "bytes_sent" => totals.bytes_sent as i64,
        "bytes_received" => totals.bytes_received as i64,
        "packets_refused" => totals.packets_refused as i64,
        "round_trip" => session.round_trip(),
    };
    if let Some(client) = session.client() {
        stats.set("loss", client.loss());
    }
    if let Some(server) = session.server() {
        let mut round_trips = VarDictionary::new();
        session.players().iter().for_each(|&(id, _)| round_trips.set(id.0, server.round_trip(id).unwrap_or(0.0)));
        stats.set("round_trips", &round_trips);
        stats.set("state_hash", format!("{:016x}", server.state_hash()));
    }
    stats
}

pub fn history(session: &Session) -> VarDictionary {
    let mut history = VarDictionary::new();
    for series in session.history() {
        history.set(series.name.as_str(), &series.samples.iter().copied().collect::<PackedFloat32Array>());
    }
    history
}

pub fn diagnostic(diagnostic: &Diagnostic) -> VarDictionary {
    let Diagnostic { code, subject, cause, player, count } = diagnostic;
    vdict! {
        "code" => code.name(), "severity" => format!("{:?}", code.severity()).to_lowercase(), "cure" => code.cure(),
        "subject" => subject.as_str(), "cause" => cause.as_str(), "count" => *count as i64,
        "player_id" => player.map_or(0, |player| player.0),
    }
}

pub fn diagnostics(all: &Diagnostics) -> Array<VarDictionary> {
    all.all().iter().map(diagnostic).collect()
}
