//! What a world hands on to the one that takes over its connection, as after a change of scene.

use crate::{Identity, PlayerId, Session};
use std::collections::BTreeMap;
use surefoot_prefs::{Access, Flags, Layer, Value};

/// A world's identity, preferences and overrides, for [`Session::inherit`].
pub struct Legacy {
    identity: Identity,
    /// What was set while it ran, apart from the rules of its level.
    values: Vec<(String, Layer, Value)>,
    overrides: BTreeMap<PlayerId, Vec<(String, Value)>>,
}

impl Session {
    pub fn legacy(&self) -> Legacy {
        let entries = self.prefs().entries();
        let lasting = entries
            .iter()
            .filter(|it| !(it.has(Flags::INTERNAL) || it.declaration.is_world_rule() && it.has(Flags::PERSISTED)));
        let values = lasting.flat_map(|entry| {
            [Layer::Script, Layer::Console]
                .map(|layer| Some((entry.declaration.name.clone(), layer, entry.layer(layer)?.clone())))
        });
        let named = |(&index, value): (&usize, &Value)| (entries[index].declaration.name.clone(), value.clone());
        let players = self.server().into_iter().flat_map(|server| &server.players);
        Legacy {
            identity: self.identity().clone(),
            values: values.flatten().collect(),
            overrides: players.map(|(&id, player)| (id, player.overrides.iter().map(named).collect())).collect(),
        }
    }

    /// What this world's own scripts have set by now stays.
    pub fn inherit(&mut self, Legacy { identity, mut values, overrides }: Legacy) {
        self.set_identity(identity);
        let prefs = &mut self.common_mut().prefs;
        values.retain(|(name, ..)| {
            prefs.find(name).is_ok_and(|entry| entry.layer(Layer::Script).or(entry.layer(Layer::Console)).is_none())
        });
        values.into_iter().for_each(|(name, layer, value)| _ = prefs.set(&name, value, layer, Access::Trusted));
        self.refresh();
        if let Some(server) = self.server_mut() {
            server.inherited = overrides;
        }
    }
}
