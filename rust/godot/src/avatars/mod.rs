//! Runs the session's avatar jobs, and turns the files into scenes, each on a thread of its own.

mod figure;
mod loader;

pub use figure::Figure;

use crate::files::{USER_FOLDER, globalized};
use crate::worker::Worker;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use surefoot_session::Session;
use surefoot_session::avatars::{Done, Job};
use surefoot_store::Store;

fn folder() -> PathBuf {
    globalized(&format!("{USER_FOLDER}/avatars"))
}

/// Dropping it waits for the jobs that it has.
struct Queue {
    jobs: Sender<Job>,
    _worker: Worker<()>,
    results: Receiver<Done>,
}

impl Queue {
    fn start() -> Self {
        let ((jobs, pending), (reports, results), mut store) = (channel(), channel(), Store::new(&folder()));
        let _worker =
            Worker::spawn(move || pending.into_iter().for_each(|job| store.run(job, |done| _ = reports.send(done))));
        Self { jobs, _worker, results }
    }
}

#[derive(Default)]
pub struct Wardrobe {
    queue: Option<Queue>,
    pub loader: loader::Loader,
}

impl Wardrobe {
    /// Passes jobs out and results in.
    pub fn exchange(&mut self, session: &mut Session) {
        self.queue.iter().flat_map(|queue| queue.results.try_iter()).for_each(|done| session.handle_done(done));
        while let Some(mut job) = session.poll_job() {
            if let Job::Import { path, .. } = &mut job {
                *path = globalized(path).display().to_string();
            }
            _ = self.queue.get_or_insert_with(Queue::start).jobs.send(job);
        }
    }
}
