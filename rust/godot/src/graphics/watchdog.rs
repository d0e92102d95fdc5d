use crate::errors;
use crate::report::{self, Code};
use crate::signals::Connection;
use crate::worker::Worker;
use godot::classes::node::ProcessMode;
use godot::classes::notify::NodeNotification;
use godot::classes::{Os, RenderingServer, Window, window};
use godot::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};
use surefoot_session::Diagnostics;
use surefoot_session::graphics::{Alarm, Watch};

#[derive(Default)]
struct Signs {
    is_visible: AtomicBool,
    has_drawn: AtomicBool,
}

/// It has a thread of its own, since the main one may be what has stopped.
struct Patrol {
    signs: Arc<Signs>,
    _drawing: Connection,
    /// Dropping it stops the worker.
    _stop: Sender<()>,
    _worker: Worker<()>,
}

impl Patrol {
    fn start(patience: f64, diagnostics: Diagnostics) -> Self {
        let (signs, (_stop, stopped)) = (Arc::new(Signs::default()), channel());
        let (seen, drawn) = (signs.clone(), signs.clone());
        let _worker = Worker::spawn(move || {
            let (mut watch, mut then, mut errors) = (Watch::default(), Instant::now(), errors::of_rendering().0);
            while stopped.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                let (seconds, (count, latest)) =
                    (std::mem::replace(&mut then, Instant::now()).elapsed(), errors::of_rendering());
                let has_failed = std::mem::replace(&mut errors, count) != count;
                let news = [seen.is_visible.load(Relaxed), seen.has_drawn.swap(false, Relaxed), has_failed];
                match watch.after(seconds.as_secs_f64(), patience, news) {
                    Some(Alarm::Silent) => diagnostics.report(
                        Code::NotDrawing,
                        "window",
                        format!("the window has drawn no frame for {patience} s"),
                    ),
                    Some(Alarm::Failing) => diagnostics.report(
                        Code::RenderingFails,
                        "renderer",
                        format!("the renderer keeps failing, last with {latest}"),
                    ),
                    None => {}
                }
            }
        });
        let _drawing = Connection::new(&RenderingServer::singleton(), "frame_post_draw", move |_| {
            drawn.has_drawn.store(true, Relaxed)
        });
        Self { signs, _drawing, _stop, _worker }
    }
}

/// Reports a window that has stopped drawing, and rendering errors that keep coming.
///
/// Each goes on the world's list of diagnostics once. It writes to the log even while the game hangs.
#[derive(GodotClass)]
#[class(init, base = Node)]
struct SurefootWatchdog {
    /// How many seconds a visible window may go without a frame. Errors are reported after a third of that. It is read
    /// on entering the tree.
    #[export(range = (1.0, 600.0, suffix = "s"))]
    #[init(val = 15.0)]
    patience: f64,
    patrol: Option<Patrol>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SurefootWatchdog {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if crate::nodes::has_display() && !crate::nodes::in_editor() => {
                self.patrol = Some(Patrol::start(self.patience.max(0.1), report::list_for(Some(&self.base()))));
                self.base_mut().set_process_mode(ProcessMode::ALWAYS);
                self.base_mut().set_process_internal(true);
            }
            NodeNotification::EXIT_TREE => self.patrol = None,
            NodeNotification::INTERNAL_PROCESS => {
                let is_shown = |it: Gd<Window>| it.can_draw() && it.get_mode() != window::Mode::MINIMIZED;
                // In that mode, Godot draws only when something has changed.
                let is_visible =
                    self.base().get_window().is_some_and(is_shown) && !Os::singleton().is_in_low_processor_usage_mode();
                self.patrol.iter().for_each(|patrol| patrol.signs.is_visible.store(is_visible, Relaxed));
            }
            _ => {}
        }
    }
}
