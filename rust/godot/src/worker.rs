//! Threads that end with their owner, so that nothing of ours runs once Godot has unloaded this library.

use std::thread::JoinHandle;

/// Dropping it waits for its thread. If that runs until a channel closes, declare the channel's field first.
pub struct Worker<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Worker<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }

    pub fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for its result, which is `None` if it panicked.
    pub fn join(mut self) -> Option<T> {
        self.0.take()?.join().ok()
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}
