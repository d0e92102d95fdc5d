use godot::classes::object::ConnectFlags;
use godot::prelude::*;

/// Emits a signal so that a handler may free its owner, or anything above that. Godot would go on using the freed object, so
/// a stand-in emits it to the same connections.
pub fn emit<T: Inherits<Object>>(owner: &Gd<T>, signal: &str, arguments: &[Variant]) {
    let Some(mut owner) = crate::convert::alive(owner).map(Gd::upcast::<Object>) else { return };
    if !owner.has_connections(signal) || owner.is_blocking_signals() {
        return;
    }
    let mut stand_in = RefCounted::new_gd();
    stand_in.add_user_signal(signal);
    for connection in owner.get_signal_connection_list(signal).iter_shared() {
        let (callable, flags) = (connection.at("callable").to::<Callable>(), connection.at("flags").to::<i64>() as u64);
        let has = |flag: ConnectFlags| flags & flag.ord() != 0;
        if has(ConnectFlags::ONE_SHOT) {
            owner.disconnect(signal, &callable);
        }
        let callable =
            if has(ConnectFlags::APPEND_SOURCE_OBJECT) { callable.bind(&[owner.to_variant()]) } else { callable };
        if callable.is_valid() {
            stand_in.connect_flags(signal, &callable, ConnectFlags::from_ord(flags & ConnectFlags::DEFERRED.ord()));
        }
    }
    stand_in.emit_signal(signal, arguments);
}
