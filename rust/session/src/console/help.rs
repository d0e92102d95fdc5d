//! Explaining commands and preferences.

use super::commands::{find_preference, visible};
use super::{Caller, Outcome, players, preferences};
use crate::Session;
use surefoot_prefs::{Declaration, Flags};

pub(super) fn usage(name: &str, arguments: &str) -> String {
    format!("{name} {arguments}").trim_end().into()
}

fn explain((name, arguments, help): (&str, &str, &str)) -> String {
    format!("{}: {help}", usage(name, arguments))
}

pub(super) fn range(declaration: &Declaration) -> Option<String> {
    declaration
        .range
        .as_ref()
        .map(|range| format!("{} to {}", range.start(), range.end()))
        .or(Some(declaration.choices.join(", ")).filter(|names| !names.is_empty()))
}

pub(super) fn traits(declaration: &Declaration) -> String {
    let names = [
        (Flags::REPLICATED, "replicated"),
        (Flags::PERSISTED, "saved"),
        (Flags::PER_PLAYER, "per player"),
        (Flags::CHEAT, "cheat"),
        (Flags::HOST_ONLY, "host-only"),
        (Flags::AT_START, "fixed while hosting"),
        (Flags::LOCAL, "local"),
    ];
    names
        .iter()
        .filter(|(flag, _)| declaration.flags.contains(*flag))
        .map(|(_, name)| *name)
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn help(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    let Some(name) = arguments.first() else {
        let closing = "Type a preference's name to read it, and a value after that to set it.".to_owned();
        return Ok(visible(session.common()).map(explain).chain([closing]).collect::<Vec<_>>().join("\n"));
    };
    let name = if players::is_scope(name) { players::topic(session.common(), name) } else { name };
    if let Some(command) = visible(session.common()).find(|(command, ..)| command.eq_ignore_ascii_case(name)) {
        return Ok(explain(command));
    }
    let entry = find_preference(session.common(), name)?;
    let (declaration, (layer, value)) = (&entry.declaration, entry.winner());
    let facts = [
        Some(format!("Default {}", declaration.with_unit(&declaration.default))),
        range(declaration),
        Some(traits(declaration)),
    ];
    let facts = facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ");
    Ok(format!(
        "{}, from {}\n{}\n{facts}.",
        preferences::show(&declaration.name, declaration, value),
        layer.source(),
        declaration.help
    ))
}

pub(super) fn find(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    let wanted = Some(arguments.join(" ").to_lowercase()).filter(|text| !text.is_empty()).ok_or("usage: find TEXT")?;
    let has = |name: &str, help: &str| [name, help].iter().any(|text| text.to_lowercase().contains(&wanted));
    let commands = visible(session.common()).filter(|(name, _, help)| has(name, help));
    let entries =
        session.listings().map(|listing| listing.entry).filter(|it| has(&it.declaration.name, &it.declaration.help));
    let lines: Vec<_> = commands
        .map(explain)
        .chain(entries.map(|it| {
            format!("{}: {}", preferences::show(&it.declaration.name, &it.declaration, it.value()), it.declaration.help)
        }))
        .collect();
    Ok(if lines.is_empty() { format!("nothing mentions \"{wanted}\"") } else { lines.join("\n") })
}
