//! Runs the session's avatar jobs, and turns the files into scenes, each on a thread of its own.

mod figure;
mod loader;

pub use figure::Figure;

use crate::files::{USER_FOLDER, globalized};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use surefoot_session::Session;
use surefoot_session::avatars::{Done, Job};
use surefoot_store::Store;

fn folder() -> PathBuf {
    globalized(&format!("{USER_FOLDER}/avatars"))
}

/// Dropping it waits for the jobs that it has, so that nothing of ours runs once Godot has unloaded us.
struct Worker {
    jobs: Option<Sender<Job>>,
    results: Receiver<Done>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    fn start() -> Self {
        let ((jobs, queue), (reports, results), mut store) = (channel(), channel(), Store::new(&folder()));
        let thread =
            std::thread::spawn(move || queue.into_iter().for_each(|job| store.run(job, |done| _ = reports.send(done))));
        Self { jobs: Some(jobs), results, thread: Some(thread) }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

#[derive(Default)]
pub struct Wardrobe {
    worker: Option<Worker>,
    pub loader: loader::Loader,
}

impl Wardrobe {
    /// Passes jobs out and results in.
    pub fn exchange(&mut self, session: &mut Session) {
        self.worker.iter().flat_map(|worker| worker.results.try_iter()).for_each(|done| session.handle_done(done));
        while let Some(mut job) = session.poll_job() {
            if let Job::Import { path, .. } = &mut job {
                *path = globalized(path).display().to_string();
            }
            self.worker
                .get_or_insert_with(Worker::start)
                .jobs
                .iter()
                .zip([job])
                .for_each(|(jobs, job)| _ = jobs.send(job));
        }
    }
}
