//! Puts trouble on the list of diagnostics of the world that it is in.

use crate::convert::describe;
use crate::world::debugger::worlds;
use godot::prelude::*;
use std::fmt::Display;
use std::sync::LazyLock;
pub use surefoot_session::Code;
use surefoot_session::Diagnostics;

/// The list of the world that `node` is or is in, or else of the newest world. Where none runs, as in the editor, the
/// process has one.
pub fn list_for(node: Option<&Node>) -> Diagnostics {
    static WITHOUT_WORLD: LazyLock<Diagnostics> = LazyLock::new(Diagnostics::default);
    let above = std::iter::successors(node.and_then(Node::get_parent), |node| node.get_parent());
    let (own, worlds) = (node.and_then(|node| node.get_node_or_null(".")), worlds());
    let found = own.into_iter().chain(above).find_map(|node| worlds.iter().find(|it| it.world == node.instance_id()));
    found.or(worlds.last()).map_or(&*WITHOUT_WORLD, |runtime| &runtime.diagnostics).clone()
}

/// `fault` goes on from the node's path, as in "has no shape".
pub fn on_node(node: &Node, code: Code, fault: impl Display) {
    let subject = describe(node);
    list_for(Some(node)).report(code, &subject, format_args!("{subject} {fault}"));
}

/// For what is about no node. `cause` is a whole sentence.
pub fn about(subject: &str, code: Code, cause: impl Display) {
    list_for(None).report(code, subject, cause);
}

pub fn refusal(call: &str, node: Option<&Node>, cause: impl Display) {
    let subject = format!("{call} on {}", node.map_or("a freed node".into(), describe));
    list_for(node).report(Code::CallRefused, &subject, format_args!("{subject} was refused: {cause}"));
}

/// Reports a call from a script that was refused. The script may have freed `node` by now.
pub fn or_refuse<T, N: Inherits<Node>>(result: Result<T, String>, call: &str, node: &Gd<N>) -> Option<T> {
    result.inspect_err(|cause| refusal(call, node.is_instance_valid().then(|| node.upcast_ref()), cause)).ok()
}
