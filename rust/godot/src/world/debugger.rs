//! A running game's end of the editor's dock. The dock talks to the world that entered the tree last.

use super::Runtime;
use crate::listings;
use godot::classes::{EngineDebugger, Os};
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

pub fn attach(runtime: &Rc<Runtime>) {
    let mut debugger = EngineDebugger::singleton();
    if debugger.is_active() {
        WORLDS.with_borrow_mut(|worlds| worlds.push(Rc::downgrade(runtime)));
        if !debugger.has_capture(CAPTURE) {
            debugger.register_message_capture(CAPTURE, &Callable::from_fn(CAPTURE, receive));
        }
    }
}

pub fn detach(runtime: &Runtime) {
    let is_last = WORLDS.with_borrow_mut(|worlds| {
        worlds.extract_if(.., |it| std::ptr::eq(it.as_ptr(), runtime)).count() > 0 && worlds.is_empty()
    });
    if is_last {
        EngineDebugger::singleton().unregister_message_capture(CAPTURE);
    }
}

fn receive(arguments: &[&Variant]) -> bool {
    let (Some(runtime), [message, data]) = (WORLDS.with_borrow(|worlds| worlds.last()?.upgrade()), arguments) else {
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
            send("preferences", &varray![title, &listings::preferences(&session)]);
        }
        _ => return false,
    }
    true
}
