//! Reading and changing preferences by name.

use super::{Caller, Outcome};
use crate::common::Common;
use surefoot_prefs::{Declaration, Layer, Value};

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

pub(super) fn read_or_set(common: &mut Common, caller: Caller, words: &[String]) -> Outcome {
    let entry = common.prefs.find(&words[0]).map_err(|error| error.to_string())?;
    match value_of(&entry.declaration, &words[1..])? {
        None => Ok(show(&entry.declaration.name, &entry.declaration, entry.value())),
        Some(value) => set(common, caller, &words[0], value),
    }
}

fn set(common: &mut Common, caller: Caller, name: &str, value: Value) -> Outcome {
    let change = common.prefs.set(name, value, Layer::Live, caller.access).map_err(|error| error.to_string())?;
    Ok(show(&change.declaration.name, change.declaration, &change.value)
        + &clamp_note(change.declaration, change.clamped))
}

pub(super) fn reset(common: &mut Common, caller: Caller, arguments: &[String]) -> Outcome {
    let [name] = arguments else { return Err("usage: reset NAME".into()) };
    let entry = common.prefs.reset(name, caller.access).map_err(|error| error.to_string())?;
    Ok(show(&entry.declaration.name, &entry.declaration, entry.value()))
}

pub(super) fn toggle(common: &mut Common, caller: Caller, arguments: &[String]) -> Outcome {
    let [name] = arguments else { return Err("usage: toggle NAME".into()) };
    let entry = common.prefs.find(name).map_err(|error| error.to_string())?;
    match *entry.value() {
        Value::Bool(on) => set(common, caller, name, Value::Bool(!on)),
        _ => Err(format!("{} is not a switch", entry.declaration.name)),
    }
}
