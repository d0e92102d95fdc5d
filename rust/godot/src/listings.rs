//! The registry as dictionaries, which every view is built from.

use crate::convert::variant;
use godot::prelude::*;
use surefoot_prefs::Flags;
use surefoot_session::{Listing, Reply, Session};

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
        listing
    };
    session.listings().map(describe).collect()
}

/// Cheats never persist, and a scene is no place for a secret.
pub fn is_kept_in_scenes(entry: &surefoot_prefs::Entry) -> bool {
    entry.has(Flags::PERSISTED)
}

pub fn completions(session: &Session, line: &GString) -> Array<VarDictionary> {
    let found = session.complete(&line.to_string()).into_iter();
    found.map(|it| vdict! { "line" => it.line, "word" => it.word, "value" => it.value, "help" => it.help }).collect()
}
