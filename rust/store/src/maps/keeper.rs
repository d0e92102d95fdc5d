//! A [`History`] on a thread of its own.

use super::History;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;
use surefoot_session::maps::{MapDone, MapJob};

/// How often the file is looked at, and a failed write is tried again.
const INTERVAL: Duration = Duration::from_millis(200);

/// Dropping it waits until the jobs that it has are done.
pub struct Keeper {
    jobs: Option<Sender<MapJob>>,
    results: Receiver<MapDone>,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    pub fn start(open: impl FnOnce() -> History + Send + 'static) -> Self {
        let ((jobs, queue), (reports, results)) = (channel(), channel());
        let thread = std::thread::spawn(move || {
            let (mut history, mut first) = (open(), Err(RecvTimeoutError::Timeout));
            while !matches!(first, Err(RecvTimeoutError::Disconnected)) {
                // All that has come during one write goes into the next.
                history
                    .run(first.into_iter().chain(queue.try_iter()))
                    .into_iter()
                    .for_each(|done| _ = reports.send(done));
                first = queue.recv_timeout(INTERVAL);
            }
            history.run([]);
        });
        Self { jobs: Some(jobs), results, thread: Some(thread) }
    }

    pub fn send(&self, job: MapJob) {
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| _ = jobs.send(job));
    }

    pub fn poll(&self) -> Option<MapDone> {
        self.results.try_recv().ok()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}
