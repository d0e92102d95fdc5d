//! The `diagnostics` command.

use super::{Caller, Outcome};
use crate::{Diagnostic, Server, Session};

pub(super) fn here(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    match arguments {
        [] => Ok(listed(session.diagnostics().all())),
        [word] if word.eq_ignore_ascii_case("clear") => {
            session.diagnostics().clear();
            Ok("the list is empty".into())
        }
        _ => Err("usage: diagnostics [clear|server]".into()),
    }
}

pub(super) fn on_server(server: &mut Server, _: Caller, _: &[String]) -> Outcome {
    Ok(listed(server.common.diagnostics.all()))
}

fn listed(all: Vec<Diagnostic>) -> String {
    let line = |it: &Diagnostic| if it.count > 1 { format!("{it} ×{}", it.count) } else { it.to_string() };
    if all.is_empty() {
        "nothing has been reported".into()
    } else {
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
