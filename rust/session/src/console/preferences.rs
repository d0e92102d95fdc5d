//! Reading and changing preferences by name.

use super::commands::find_preference;
use super::{Caller, Outcome};
use crate::common::Common;
use crate::identity::is_fingerprint;
use crate::{Code, ServerPrefs, Session};
use surefoot_prefs::{Access, Declaration, Flags, Layer, SavedEdit, Value};

/// `name = value unit`.
pub(super) fn show(name: &str, declaration: &Declaration, value: &Value) -> String {
    format!("{name} = {}", declaration.with_unit(value))
}

pub(super) fn clamp_note(declaration: &Declaration, clamped: bool) -> String {
    let range = declaration.range.as_ref().filter(|_| clamped);
    range.map(|range| format!(" (clamped: it goes from {} to {})", range.start(), range.end())).unwrap_or_default()
}

/// The value that `arguments` spell, if there are any. Only text may have several words.
pub(super) fn value_of(declaration: &Declaration, arguments: &[String]) -> Result<Option<Value>, String> {
    if arguments.len() > 1 && !matches!(declaration.default, Value::Text(_)) {
        return Err(format!("{} takes one value, not {}", declaration.name, arguments.len()));
    }
    Ok((!arguments.is_empty()).then(|| Value::Text(arguments.join(" "))))
}

pub(super) fn usage(_: &mut Session, _: Caller, _: &[String]) -> Outcome {
    Err("reset and toggle each take one name".into())
}

/// Runs `NAME`, `NAME VALUE`, `reset NAME` or `toggle NAME`.
pub(super) fn run(common: &mut Common, caller: Caller, words: &[String]) -> Outcome {
    let verb = words[0].to_ascii_lowercase();
    let has_verb = matches!(verb.as_str(), "reset" | "toggle");
    let entry = find_preference(common, &words[usize::from(has_verb)])?;
    let declaration = entry.declaration.clone();
    let value = match (verb.as_str(), entry.value()) {
        ("reset", _) => None,
        ("toggle", Value::Bool(on)) => Some(Value::Bool(!on)),
        ("toggle", _) => return Err(format!("{} is not a switch", declaration.name)),
        (_, current) if words.len() == 1 => return Ok(show(&declaration.name, &declaration, current)),
        _ => value_of(&declaration, &words[1..])?,
    };
    if let Some(Value::Text(text)) = &value {
        check_text(common, &declaration.name, text)?;
    }
    // An operator is a guest as far as this machine's own preferences go.
    let access = if declaration.flags.contains(Flags::LOCAL) { Access::Guest } else { caller.access };
    let (value, clamped) = match value {
        Some(value) => {
            common.prefs.set(&declaration.name, value, caller.layer, access).map(|it| (Some(it.value), it.clamped))
        }
        None => common.prefs.reset(&declaration.name, access).map(|_| (None, false)),
    }
    .map_err(|error| error.to_string())?;
    if let Some(shelf) = common.console.shelf_of(&declaration).filter(|_| caller.layer == Layer::Console) {
        common.console.save(SavedEdit { shelf, key: declaration.name.clone(), value });
    }
    let current = common.prefs.get(&declaration.name).unwrap_or(&declaration.default);
    let answer = show(&declaration.name, &declaration, current) + &clamp_note(&declaration, clamped);
    // Nobody reads the answer to a line that runs at the start.
    if clamped && caller.layer != Layer::Console {
        common.diagnostics.report(Code::SettingClamped, &declaration.name, &answer);
    }
    Ok(answer)
}

fn check_text(common: &Common, name: &str, text: &str) -> Result<(), String> {
    if name == "server.operators"
        && let Some(entry) = ServerPrefs::split_operators(text).find(|entry| !is_fingerprint(entry))
    {
        return Err(format!(
            "\"{entry}\" is not a fingerprint; `status` shows each player's, and a name gives no authority"
        ));
    }
    if name.starts_with("client.keys.") && !text.is_empty() { common.console.check_key(text) } else { Ok(()) }
}
