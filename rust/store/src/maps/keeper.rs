//! A [`History`] on a thread of its own.

use super::History;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;
use surefoot_session::maps::{MapDone, MapJob};

/// How often the file is looked at, and a failed write is tried again.
const INTERVAL: Duration = Duration::from_millis(200);

/// Or a channel to close once the file has been looked at.
type Request = Result<MapJob, Sender<()>>;

/// Dropping it waits until the jobs that it has are done.
pub struct Keeper {
    jobs: Option<Sender<Request>>,
    results: Receiver<MapDone>,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    pub fn start(open: impl FnOnce() -> History + Send + 'static) -> Self {
        let ((jobs, queue), (reports, results)) = (channel::<Request>(), channel());
        let thread = std::thread::spawn(move || {
            let (mut history, mut first) = (open(), Err(RecvTimeoutError::Timeout));
            while !matches!(first, Err(RecvTimeoutError::Disconnected)) {
                // All that has come during one write goes into the next.
                let mut waiting = Vec::new();
                let requests = first.into_iter().chain(queue.try_iter());
                let jobs = requests.filter_map(|request: Request| request.map_err(|it| waiting.push(it)).ok());
                history.run(jobs).into_iter().for_each(|done| _ = reports.send(done));
                drop(waiting);
                first = queue.recv_timeout(INTERVAL);
            }
            history.run([]);
        });
        Self { jobs: Some(jobs), results, thread: Some(thread) }
    }

    pub fn send(&self, job: MapJob) {
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| _ = jobs.send(Ok(job)));
    }

    /// Waits until it has done its jobs and looked at the file.
    pub fn catch_up(&self) {
        let (waiting, closed) = channel();
        self.jobs.iter().zip([waiting]).for_each(|(jobs, waiting)| _ = jobs.send(Err(waiting)));
        _ = closed.recv();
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
