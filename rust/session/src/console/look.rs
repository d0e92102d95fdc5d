//! The `look` command.

use super::{Caller, Outcome, preferences};
use crate::Server;
use surefoot_prefs::Value;
use surefoot_sim::look::{LOOKS, Look};

/// The look for which `agrees` holds of every field's name and value, or else "custom".
pub(super) fn slug_where(agrees: impl Fn(&String, Option<&Value>) -> bool) -> &'static str {
    let fits =
        |slug: &&str| Look::named(slug).is_ok_and(|all| all.iter().all(|(name, value)| agrees(name, value.as_ref())));
    // Neutral fits any world that is as its map made it, so it is tried last.
    LOOKS.iter().map(|(slug, _)| *slug).rfind(fits).unwrap_or("custom")
}

/// A field that the look does not name goes back to the game's own value.
pub(super) fn look(server: &mut Server, caller: Caller, arguments: &[String]) -> Outcome {
    if !arguments.is_empty() {
        let fields = Look::named(&arguments.join(" "))?;
        fields.iter().try_for_each(|(name, _)| server.common.console.check_unlocked(name))?;
        for (name, value) in fields {
            let words = value.map_or(["reset".into(), name.clone()], |value| [name, value.to_string()]);
            preferences::run(&mut server.common, caller, &words)?;
        }
    }
    let prefs = &server.common.prefs;
    let agrees = |name: &String, value: Option<&Value>| {
        prefs.find(name).is_ok_and(|it| it.value() == value.unwrap_or(it.baseline()))
    };
    Ok(format!("look = {}", slug_where(agrees)))
}
