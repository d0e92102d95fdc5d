//! Commands that write a file, or play one. Each runs only where it is typed.

use super::{Caller, Folder, Outcome};
use crate::recording::EXTENSION;
use crate::{Cause, SAMPLE_SECONDS, Session};
use std::collections::BTreeMap;

pub(super) fn record(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    let server = session.server_mut().ok_or("only the server can record")?;
    if server.is_recording() {
        return Err("a recording is under way; `stop` ends it".into());
    }
    let (path, file) = server.common.console.create(Folder::Recordings, arguments, "match", EXTENSION)?;
    server.start_recording(path.clone(), file);
    Ok(format!("recording to {path}; `stop` ends it"))
}

pub(super) fn stop(session: &mut Session, _: Caller, _: &[String]) -> Outcome {
    match session {
        Session::Server(server) => server.stop_recording(),
        Session::Client(client) if client.playback.is_some() => {
            client.end("The playback was stopped.".into());
            Ok(String::new())
        }
        Session::Client(_) => Err("nothing is being recorded or played back".into()),
    }
}

pub(super) fn playback(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    let console = &session.common().console;
    let known = format!("recordings: {}", Vec::from_iter(console.list(Folder::Recordings, EXTENSION)).join(", "));
    let (name, verifies) = match arguments {
        [] => return Ok(known),
        [name] => (name, false),
        [name, word] if word.eq_ignore_ascii_case("verify") => (name, true),
        _ => return Err("usage: playback [NAME [verify]]".into()),
    };
    let (path, bytes) =
        console.read(Folder::Recordings, name, EXTENSION).map_err(|cause| format!("{cause}\n{known}"))?;
    let outcome = if verifies {
        session.verify_recording(bytes)
    } else {
        session.play_recording(bytes).map(|()| format!("playing {path}"))
    };
    outcome.map_err(|cause| format!("{path}: {cause}"))
}

pub(super) fn dump(session: &mut Session, _: Caller, arguments: &[String]) -> Outcome {
    let (common, stats) = (session.common(), session.stats());
    let changed =
        common.prefs.entries().iter().filter(|it| *it.value() != it.declaration.default && common.console.shows(it));
    let report = serde_json::json!({
        "version": 1,
        "surefoot": env!("CARGO_PKG_VERSION"),
        "role": if session.is_hosting() { "host" } else { session.client().map_or("offline", |_| "client") },
        "tick": session.tick().0,
        "players": session.players().len(),
        "corrections": BTreeMap::from(Cause::ALL.map(|cause| (cause.name(), stats.causes[cause as usize]))),
        "baseline_adopts": stats.baseline_adopts,
        "packets_refused": stats.packets_refused,
        "preferences": BTreeMap::from_iter(changed.map(|it| (&it.declaration.name, it.declaration.with_unit(it.value())))),
        "sample_seconds": SAMPLE_SECONDS,
        "history": BTreeMap::from_iter(session.history().iter().map(|series| (&series.name, &series.samples))),
        "diagnostics": Vec::from_iter(session.diagnostics().all().iter().map(ToString::to_string)),
        "errors": common.console.machine.as_ref().map(|machine| machine.recent_errors()),
    });
    let (path, mut file) = common.console.create(Folder::Dumps, arguments, "dump", ".json")?;
    file.write_all(format!("{report:#}\n").as_bytes()).map_err(|cause| format!("cannot write {path}: {cause}"))?;
    Ok(format!("wrote {path}"))
}
