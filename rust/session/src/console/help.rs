//! Explaining commands and preferences, in the console and in the manual.

use super::commands::{COMMANDS, Need, find_preference, visible};
use super::launch::PRESETS;
use super::{Caller, Outcome, preferences};
use crate::Session;
use surefoot_prefs::{Declaration, Flags, Registry};

fn usage(name: &str, arguments: &str) -> String {
    format!("{name} {arguments}").trim_end().into()
}

fn explain((name, arguments, help): (&str, &str, &str)) -> String {
    format!("{}: {help}", usage(name, arguments))
}

fn range(declaration: &Declaration) -> Option<String> {
    declaration
        .range
        .as_ref()
        .map(|range| format!("{} to {}", range.start(), range.end()))
        .or(Some(declaration.choices.join(", ")).filter(|names| !names.is_empty()))
}

fn traits(declaration: &Declaration) -> String {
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

/// The manual's page of every built-in command, preset and preference, in Markdown.
pub fn reference(prefs: &Registry) -> String {
    let mut lines = vec![
        "# Commands, preferences and diagnostics\n".to_owned(),
        "This page is generated from the declarations. [Console](console.md) explains the terms.\n".into(),
        "## Commands\n\n| Command | Who | Effect |\n|---|---|---|".into(),
    ];
    for command in COMMANDS {
        let who = match command.need {
            Need::Host => "Host",
            Need::Authority => "Host, operators",
            Need::Flight | Need::Cheats => "Host, operators, guests if allowed",
            Need::Nothing => "Anyone",
        };
        lines.push(format!(
            "| `{}` | {who} | {} |",
            usage(command.name, command.arguments).replace('|', "\\|"),
            command.help
        ));
    }
    lines.push("\n## Launch presets\n\n| Preset | Runs |\n|---|---|".into());
    lines.extend(PRESETS.map(|(name, line)| {
        format!("| `{name}` | {} |", if line.is_empty() { "Nothing".into() } else { format!("`{line}`") })
    }));
    let declarations: Vec<_> =
        prefs.entries().iter().filter(|it| !it.has(Flags::INTERNAL)).map(|it| &it.declaration).collect();
    for section in declarations.chunk_by(|a, b| a.section == b.section) {
        lines.push(format!(
            "\n## {}\n\n| Preference | Default | Range | Flags | Meaning |\n|---|---|---|---|---|",
            section[0].section
        ));
        lines.extend(section.iter().map(|it| {
            format!(
                "| `{}` | {} | {} | {} | {} |",
                it.name,
                it.with_unit(&it.default),
                range(it).unwrap_or_default(),
                traits(it),
                it.help
            )
        }));
    }
    lines.push("\n## Diagnostics\n\n| Code | Severity | Reaches the host | Cure |\n|---|---|---|---|".into());
    lines.extend(crate::Code::ALL.iter().map(|code| {
        let reach = if code.is_shared() { "Yes" } else { "No" };
        format!("| `{}` | {:?} | {reach} | {} |", code.name(), code.severity(), code.cure())
    }));
    lines.join("\n") + "\n"
}
