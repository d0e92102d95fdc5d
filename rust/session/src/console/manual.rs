//! The manual's reference page.

use super::commands::{COMMANDS, Need};
use super::help::{range, traits, usage};
use super::launch::PRESETS;
use surefoot_prefs::{Flags, Registry};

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
