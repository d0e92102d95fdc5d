//! One script variable, as the bytes that the core compares and sends.

use godot::global::{bytes_to_var, var_to_bytes};
use godot::meta::inspect::ElementType;
use godot::prelude::*;
use std::cell::RefCell;
use std::sync::LazyLock;
use surefoot_session::game::Value;
use surefoot_session::limits::{MAX_GAME_STATE_BYTES, MAX_VALUE_DEPTH};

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

enum Unsendable {
    Local,
    /// It may hold itself.
    TooLarge,
}

/// Stands for a value that is too large to encode. The core refuses it for its size, and says so.
static TOO_LARGE: LazyLock<Value> = LazyLock::new(|| vec![0; MAX_GAME_STATE_BYTES + 1].into());

fn check(value: &Variant, depth: usize, items_left: &mut usize) -> Result<(), Unsendable> {
    let mut within = |item: Variant| {
        *items_left = items_left.checked_sub(1).ok_or(Unsendable::TooLarge)?;
        check(&item, depth + 1, items_left)
    };
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY if depth == MAX_VALUE_DEPTH => Err(Unsendable::TooLarge),
        VariantType::ARRAY => value.try_to::<AnyArray>().map_or(Ok(()), |array| match array.element_type() {
            ElementType::Class(_) | ElementType::ScriptClass(_) => Err(Unsendable::Local),
            _ => array.iter_shared().try_for_each(within),
        }),
        VariantType::DICTIONARY => value
            .try_to::<AnyDictionary>()
            .map_or(Ok(()), |all| all.iter_shared().flat_map(<[_; 2]>::from).try_for_each(&mut within)),
        kind if is_local(kind) => Err(Unsendable::Local),
        _ => Ok(()),
    }
}

/// Empty for a value that stays on this machine.
pub fn encode(value: &Variant) -> Value {
    const LEAST_BYTES_PER_ITEM: usize = 4;
    match check(value, 0, &mut (MAX_GAME_STATE_BYTES / LEAST_BYTES_PER_ITEM)) {
        Ok(()) => var_to_bytes(value).as_slice().into(),
        Err(Unsendable::Local) => Value::default(),
        Err(Unsendable::TooLarge) => TOO_LARGE.clone(),
    }
}

/// It never makes an object.
pub fn decode(value: &Value) -> Option<Variant> {
    (!value.is_empty() && *value != *TOO_LARGE).then(|| bytes_to_var(&PackedByteArray::from(&value[..])))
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
