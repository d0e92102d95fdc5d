//! Tells Agones how a dedicated server is, through the REST interface of its sidecar.

use crate::worker::Worker;
use std::cell::RefCell;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

/// Agones sets it in the containers that it runs.
const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const BEAT: Duration = Duration::from_secs(1);
const TIMEOUT_SECONDS: u64 = 2;

struct Reporter {
    beats: SyncSender<()>,
    next_beat: Instant,
    _worker: Worker<()>,
}

thread_local! {
    /// One for the process and not for a world, since saying "ready" again would free an allocated server.
    static REPORTER: RefCell<Option<Reporter>> = RefCell::new(start());
}

fn start() -> Option<Reporter> {
    let port = std::env::var(PORT_VARIABLE).ok()?.parse().ok()?;
    let (beats, heard) = sync_channel(1);
    Some(Reporter { beats, next_beat: Instant::now(), _worker: Worker::spawn(move || report(port, heard)) })
}

/// For each frame in which the server hosts. So one that hangs, or no longer listens, falls silent.
pub fn beat() {
    REPORTER.with_borrow_mut(|reporter| {
        if let Some(reporter) = reporter.as_mut().filter(|it| Instant::now() >= it.next_beat) {
            reporter.next_beat = Instant::now() + BEAT;
            reporter.beats.try_send(()).ok();
        }
    });
}

/// Waits until Agones has been told, or has not answered in time.
pub fn shut_down() {
    REPORTER.take();
}

fn report(port: u16, beats: Receiver<()>) {
    let mut logged = None;
    let mut call = |name: &'static str| {
        let request = minreq::post(format!("http://127.0.0.1:{port}/{name}")).with_timeout(TIMEOUT_SECONDS);
        let fault = match request.with_header("Content-Type", "application/json").with_body("{}").send() {
            Ok(answer) => (answer.status_code != 200).then(|| format!("it answered {}", answer.status_code)),
            Err(cause) => Some(cause.to_string()),
        };
        let ok = fault.is_none();
        if logged.replace((name, ok)) != Some((name, ok)) {
            tracing::info!(event = "agones", call = name, ok, cause = fault);
        }
        ok
    };
    // Only a process that has served is Agones' to replace.
    let (mut has_served, mut is_ready) = (false, false);
    for () in beats {
        has_served = true;
        // The sidecar may start later than the server.
        is_ready = is_ready || call("ready");
        if is_ready {
            call("health");
        }
    }
    if has_served {
        call("shutdown");
    }
}
