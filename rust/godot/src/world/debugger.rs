//! A running game's end of the editor's dock, and its monitors. Both are of the world that entered the tree last.

use super::Runtime;
use crate::listings;
use godot::classes::{EngineDebugger, Os, Performance};
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

const CAPTURE: &str = "surefoot";

thread_local! {
    static WORLDS: RefCell<Vec<Weak<Runtime>>> = RefCell::default();
}

pub fn send(message: &str, arguments: &VarArray) {
    let mut debugger = EngineDebugger::singleton();
    if debugger.is_active() {
        debugger.send_message(&format!("{CAPTURE}:{message}"), arguments);
    }
}

/// Those in the tree, oldest first.
pub fn worlds() -> Vec<Rc<Runtime>> {
    WORLDS.with_borrow(|worlds| worlds.iter().filter_map(Weak::upgrade).collect())
}

fn newest() -> Option<Rc<Runtime>> {
    WORLDS.with_borrow(|worlds| worlds.last()?.upgrade())
}

fn monitors(runtime: &Runtime) -> Vec<String> {
    runtime.session.borrow().history().iter().map(|series| format!("Surefoot/{}", series.name)).collect()
}

pub fn attach(runtime: &Rc<Runtime>) {
    let is_first = newest().is_none();
    WORLDS.with_borrow_mut(|worlds| worlds.push(Rc::downgrade(runtime)));
    if is_first {
        for (index, name) in monitors(runtime).iter().enumerate() {
            let latest = move |_: &[&Variant]| {
                newest().and_then(|it| it.session.borrow().history()[index].samples.back().copied()).unwrap_or(0.0)
            };
            Performance::singleton().add_custom_monitor(name, &Callable::from_fn("monitor", latest));
        }
        if EngineDebugger::singleton().is_active() {
            EngineDebugger::singleton().register_message_capture(CAPTURE, &Callable::from_fn(CAPTURE, receive));
        }
    }
}

pub fn detach(runtime: &Runtime) {
    WORLDS.with_borrow_mut(|worlds| worlds.retain(|it| !std::ptr::eq(it.as_ptr(), runtime)));
    if newest().is_none() {
        monitors(runtime).iter().for_each(|name| Performance::singleton().remove_custom_monitor(name));
        if EngineDebugger::singleton().has_capture(CAPTURE) {
            EngineDebugger::singleton().unregister_message_capture(CAPTURE);
        }
    }
}

fn receive(arguments: &[&Variant]) -> bool {
    let (Some(runtime), [message, data]) = (newest(), arguments) else {
        return true;
    };
    let line: GString = data.try_to::<AnyArray>().ok().and_then(|data| data.get(0)?.try_to().ok()).unwrap_or_default();
    match message.to_string().as_str() {
        "execute" => send("reply", &varray![&listings::reply(&runtime.execute(&line.to_string()))]),
        "complete" => send("completions", &varray![&line, &listings::completions(&runtime.session.borrow(), &line)]),
        "list" => {
            let session = runtime.session.borrow();
            let role = if session.is_hosting() { "host" } else { session.client().map_or("offline", |_| "client") };
            let title =
                format!("{} ({role}, process {})", session.settings().client.name, Os::singleton().get_process_id());
            send(
                "preferences",
                &varray![title, &listings::preferences(&session), &listings::diagnostics(&runtime.diagnostics)],
            );
        }
        _ => return false,
    }
    true
}
