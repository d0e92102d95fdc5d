//! One script variable, as the bytes that the core compares and sends.

use godot::global::{bytes_to_var, var_to_bytes};
use godot::meta::inspect::ElementType;
use godot::prelude::*;
use std::cell::RefCell;
use surefoot_session::game::Value;

pub struct Variable {
    node: Gd<Node>,
    name: StringName,
    /// What it was last seen to hold. The variant is left out where it could change in place.
    known: RefCell<(Option<Variant>, Value)>,
}

/// It means nothing on another machine.
pub fn is_local(kind: VariantType) -> bool {
    [VariantType::OBJECT, VariantType::CALLABLE, VariantType::SIGNAL, VariantType::RID].contains(&kind)
}

fn holds_local(value: &Variant, depth: u8) -> bool {
    /// Deeper than this it is taken to hold itself.
    const MAX_DEPTH: u8 = 16;
    let within = |item: Variant| holds_local(&item, depth + 1);
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY if depth == MAX_DEPTH => true,
        VariantType::ARRAY => value.try_to::<AnyArray>().is_ok_and(|array| match array.element_type() {
            ElementType::Class(_) | ElementType::ScriptClass(_) => true,
            _ => array.iter_shared().any(within),
        }),
        VariantType::DICTIONARY => value
            .try_to::<AnyDictionary>()
            .is_ok_and(|all| all.iter_shared().any(|(key, item)| within(key) || within(item))),
        kind => is_local(kind),
    }
}

/// Empty for a value that stays on this machine.
pub fn encode(value: &Variant) -> Value {
    if holds_local(value, 0) { Value::default() } else { var_to_bytes(value).as_slice().into() }
}

/// It never makes an object.
pub fn decode(value: &Value) -> Option<Variant> {
    (!value.is_empty()).then(|| bytes_to_var(&PackedByteArray::from(&value[..])))
}

impl Variable {
    pub fn new(node: Gd<Node>, name: StringName) -> Self {
        Self { node, name, known: RefCell::default() }
    }

    pub fn value(&self) -> Value {
        self.known.borrow().1.clone()
    }

    /// Makes its next look count as a change.
    pub fn forget(&self) {
        self.known.take();
    }

    /// Looks at the node. Returns whether the variable has changed.
    pub fn refresh(&self) -> bool {
        if !self.node.is_instance_valid() {
            return false;
        }
        let now = self.node.get(&self.name);
        let mut known = self.known.borrow_mut();
        if known.0.as_ref().is_some_and(|old| old.get_type() == now.get_type() && *old == now) {
            return false;
        }
        let (bytes, is_plain) = (encode(&now), now.get_type().ord() < VariantType::RID.ord());
        std::mem::replace(&mut *known, (is_plain.then_some(now), bytes)).1 != known.1
    }

    /// Its setter runs only if that changes it.
    pub fn write(&self, value: &Value) {
        self.refresh();
        if self.value() != *value && self.node.is_instance_valid() {
            decode(value).inspect(|decoded| self.node.clone().set(&self.name, decoded));
        }
    }
}
