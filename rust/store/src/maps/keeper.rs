//! A [`History`] on a thread of its own.

use super::History;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;
use surefoot_session::maps::{MapDone, MapJob};

/// How often the file is looked at, and a failed write is tried again.
const INTERVAL: Duration = Duration::from_millis(200);

enum Request {
    Job(MapJob),
    /// The channel is closed once the jobs before it are done and the file has been looked at.
    CatchUp(Sender<()>),
}

/// A [`History`] on a thread of its own. Dropping it waits until the jobs that it has are done.
pub struct Keeper {
    requests: Option<Sender<Request>>,
    results: Receiver<MapDone>,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    /// `open` runs on the new thread.
    pub fn start(open: impl FnOnce() -> History + Send + 'static) -> Self {
        let ((requests, queue), (reports, results)) = (channel(), channel());
        let thread = std::thread::spawn(move || {
            let (mut history, mut first) = (open(), Err(RecvTimeoutError::Timeout));
            while !matches!(first, Err(RecvTimeoutError::Disconnected)) {
                // All that has come during one write goes into the next.
                let (mut jobs, mut waiting) = (Vec::new(), Vec::new());
                for request in first.into_iter().chain(queue.try_iter()) {
                    match request {
                        Request::Job(job) => jobs.push(job),
                        Request::CatchUp(channel) => waiting.push(channel),
                    }
                }
                history.run(jobs).into_iter().for_each(|done| _ = reports.send(done));
                drop(waiting);
                first = queue.recv_timeout(INTERVAL);
            }
            history.run([]);
        });
        Self { requests: Some(requests), results, thread: Some(thread) }
    }

    pub fn send(&self, job: MapJob) {
        self.request(Request::Job(job));
    }

    /// Waits until it has done its jobs and looked at the file.
    pub fn catch_up(&self) {
        let (waiting, closed) = channel();
        self.request(Request::CatchUp(waiting));
        _ = closed.recv();
    }

    pub fn poll(&self) -> Option<MapDone> {
        self.results.try_recv().ok()
    }

    fn request(&self, request: Request) {
        if let Some(requests) = &self.requests {
            _ = requests.send(request);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.requests = None;
        self.thread.take().map(JoinHandle::join);
    }
}
