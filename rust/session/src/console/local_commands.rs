//! Commands that concern only the machine where they are typed.

use super::server_commands::parse_scale;
use super::{Caller, Folder, Outcome, Reply, line_of};
use crate::Session;
use crate::limits::{MAX_EXEC_DEPTH, MAX_STATEMENTS};
use surefoot_prefs::{Access, Layer, SavedEdit, Shelf, Value, decode_text, quoted, statements};

pub(super) fn exec(session: &mut Session, caller: Caller, arguments: &[String]) -> Outcome {
    let [name] = arguments else { return Err("usage: exec FILE".into()) };
    let (path, bytes) = session.common().console.read(Folder::Configs, name, ".cfg")?;
    run_file(session, caller, path, &bytes)
}

/// Reports each bad line with its number, and runs the rest.
pub(super) fn run_file(session: &mut Session, caller: Caller, path: String, bytes: &[u8]) -> Outcome {
    let running = &mut session.common_mut().console.running;
    if running.iter().any(|other| other.eq_ignore_ascii_case(&path)) {
        return Err(format!("{path} is running already, and would never end"));
    } else if running.len() >= MAX_EXEC_DEPTH {
        return Err(format!("{path} is past the limit of {MAX_EXEC_DEPTH} files that run each other"));
    }
    running.push(path.clone());
    session.common_mut().console.charge(bytes.len());
    let text = decode_text(bytes).replace("\r\n", "\n");
    let outcomes = (1..).zip(text.split(['\n', '\r'])).map_while(|(number, line)| {
        let reply = (session.common().console.statements_left > 0).then(|| session.run_line(caller, line))?;
        Some(if reply.ok { Ok(reply.text) } else { Err(format!("{path}:{number}: {}", reply.text)) })
    });
    let reply: Reply = outcomes.collect();
    let console = &mut session.common_mut().console;
    console.running.pop();
    if console.statements_left == 0 {
        Err(format!("{path} was stopped, because it leads past the limit of {MAX_STATEMENTS} statements"))
    } else {
        reply.into()
    }
}

pub(super) fn bind(session: &mut Session, caller: Caller, arguments: &[String]) -> Outcome {
    let console = &session.common().console;
    let show = |(key, line): (&String, &String)| format!("bind {} {}", quoted(key), quoted(line));
    let Some((key, words)) = arguments.split_first() else {
        return Ok(Some(console.binds.iter().map(show).collect::<Vec<_>>().join("\n"))
            .filter(|it| !it.is_empty())
            .unwrap_or("no key is bound".into()));
    };
    console.check_key(key)?;
    let key = key.to_lowercase();
    let line = match words {
        [] => return Ok(console.binds.get_key_value(&key).map_or(format!("{key} is not bound"), show)),
        [line] => line.clone(),
        words => line_of(words),
    };
    statements(&line).map_err(|error| error.to_string())?;
    let shown = show((&key, &line));
    store_bind(session, caller, key, Some(line));
    Ok(shown)
}

pub(super) fn unbind(session: &mut Session, caller: Caller, arguments: &[String]) -> Outcome {
    let [key] = arguments else { return Err("usage: unbind KEY".into()) };
    store_bind(session, caller, key.to_lowercase(), None);
    Ok(format!("{key} is not bound"))
}

fn store_bind(session: &mut Session, caller: Caller, key: String, line: Option<String>) {
    let console = &mut session.common_mut().console;
    console.binds.remove(&key);
    console.binds.extend(line.clone().map(|line| (key.clone(), line)));
    if caller.layer == Layer::Console {
        console.save(SavedEdit { shelf: Shelf::Binds, key, value: line.map(Value::Text) });
    }
}

pub(super) fn avatar(session: &mut Session, caller: Caller, arguments: &[String]) -> Outcome {
    if arguments.is_empty() {
        let shipped = session.shipped_avatars().ok_or("this game has no avatars, or you have yet to spawn")?;
        return Ok(["default"].into_iter().chain(shipped.iter().map(String::as_str)).collect::<Vec<_>>().join("\n"));
    }
    session.common().console.check_unlocked("client.avatar")?;
    let reply = super::preferences::run(session.common_mut(), caller, &["client.avatar".into(), arguments.join(" ")])?;
    session.refresh();
    session.ask_for_avatar_again();
    Ok(reply)
}

/// `scale SIZE` from the autoexec, a preset or the command line. The player will ask for it on joining.
pub(super) fn starting_scale(session: &mut Session, caller: Caller, arguments: &[String]) -> Outcome {
    let (common, size) = (session.common_mut(), Value::Float(parse_scale(&arguments.join(" "))?));
    common.console.check_unlocked("client.scale")?;
    common.prefs.set("client.scale", size, caller.layer, Access::Guest).map_err(|error| error.to_string())?;
    Ok(String::new())
}

pub(super) fn identity(session: &mut Session, _: Caller, _: &[String]) -> Outcome {
    Ok(session.identity().fingerprint())
}

pub(super) fn trust(session: &mut Session, _: Caller, _: &[String]) -> Outcome {
    let Session::Client(client) = session else { return Err("you have not joined a server".into()) };
    client.trust();
    Ok(format!("this server is now trusted at {}", client.address))
}

pub(super) fn quit(session: &mut Session, _: Caller, _: &[String]) -> Outcome {
    session.common_mut().events.push_back(crate::Event::Quit);
    Ok(String::new())
}
