use super::{in_editor, needs_world};
use crate::convert::variant;
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use std::rc::{Rc, Weak};
use surefoot_prefs::{Declaration, Flags, Value};
use surefoot_session::PlayerId;

#[derive(Clone, Copy, Debug, Default, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Kind {
    #[default]
    Float,
    Int,
    Bool,
    Text,
}

#[derive(Clone, Copy, Debug, Default, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Scope {
    #[default]
    Replicated,
    PerPlayer,
    Server,
    HostOnly,
    Local,
}

/// A game's own preference.
///
/// It has the same console, completion, panels, replication and saving as Surefoot's own. Put it below a
/// `SurefootWorld` on every peer, and set its properties before it enters the tree.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct ConsolePreference {
    /// Its name, such as `game.fragLimit`. One that starts with `world.` is saved with the map that it was set on.
    #[export]
    preference: GString,
    /// The type of its value.
    #[export]
    kind: Kind,
    /// Its default, as it would be typed in the console. Empty is zero, off or no text.
    #[export]
    default_value: GString,
    /// The least that a number is clamped to. If this and `maximum` are both 0, there are no limits.
    #[export]
    minimum: f64,
    /// The most that a number is clamped to. If this and `minimum` are both 0, there are no limits.
    #[export]
    maximum: f64,
    /// What is shown after a number, such as "m/s".
    #[export]
    unit: GString,
    /// What the console and the panels say of it.
    #[export(multiline)]
    help: GString,
    /// The heading that lists show it under.
    #[export]
    #[init(val = "Game".into())]
    section: GString,
    /// Whose it is. Replicated: the server's, and sent to clients. Per Player: the same, and it can be overridden for
    /// one player. Server: the server's alone. Host Only: the same, and closed to operators too. Local: each player's
    /// own.
    #[export]
    scope: Scope,
    /// Whether a person's change to it is saved.
    #[export]
    #[init(val = true)]
    persisted: bool,
    /// A cheat can be changed only while `world.cheats` is on, resets when that goes off, and is never saved.
    #[export]
    cheat: bool,

    runtime: Weak<Runtime>,
    base: Base<Node>,
}

#[godot_api]
impl INode for ConsolePreference {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !in_editor() => self.declare(),
            NodeNotification::EXIT_TREE => {
                let id = self.base().instance_id();
                let runtime = std::mem::take(&mut self.runtime).upgrade();
                runtime.inspect(|runtime| {
                    runtime.preferences.borrow_mut().retain(|_, node| node.instance_id_unchecked() != id)
                });
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = needs_world(&self.base());
        let fault = self.declaration().and_then(|declaration| crate::world::new_session().declare(declaration)).err();
        warnings.extend(fault.map(|cause| GString::from(&format!("This preference cannot be declared: {cause}."))));
        warnings
    }
}

#[godot_api]
impl ConsolePreference {
    /// It has a new value, whoever changed it. One player's override does not count.
    #[signal]
    fn changed(value: Variant);

    /// Its value for the player with this id, or with 0 for the one at this machine. A client knows only its own
    /// overrides. It is `null` outside a world, or if the preference could not be declared.
    #[func]
    fn get_value(&self, #[opt(default = 0)] player_id: i64) -> Variant {
        let read = |runtime: Rc<Runtime>| {
            let session = runtime.session.borrow();
            let player = session
                .local_player()
                .filter(|_| player_id == 0)
                .unwrap_or(PlayerId(player_id.try_into().unwrap_or(0)));
            session.player_value(player, &self.preference.to_string()).map(variant)
        };
        self.runtime.upgrade().and_then(read).unwrap_or_default()
    }

    fn declaration(&self) -> Result<Declaration, String> {
        let zero = [Value::Float(0.0), Value::Int(0), Value::Bool(false), Value::Text(String::new())]
            [self.kind as usize]
            .clone();
        let typed = Some(self.default_value.to_string()).filter(|text| !text.is_empty()).map(Value::Text);
        let default = typed
            .map_or(Ok(zero.clone()), |typed| typed.converted_like(&zero))
            .map_err(|cause| format!("its default, {cause}"))?;
        let scopes =
            [Flags::REPLICATED, Flags::REPLICATED | Flags::PER_PLAYER, Flags::empty(), Flags::HOST_ONLY, Flags::LOCAL];
        let mut flags = scopes[self.scope as usize];
        flags.set(Flags::PERSISTED, self.persisted && !self.cheat);
        flags.set(Flags::CHEAT, self.cheat);
        Ok(Declaration {
            alias: None,
            choices: &[],
            name: self.preference.to_string(),
            section: self.section.to_string(),
            default,
            range: (self.minimum != 0.0 || self.maximum != 0.0).then_some(self.minimum..=self.maximum),
            unit: self.unit.to_string(),
            help: self.help.to_string(),
            flags,
        })
    }

    fn declare(&mut self) {
        let Some(runtime) = Runtime::above(&self.base()) else { return };
        let result = self.declaration().and_then(|declaration| runtime.session.borrow_mut().declare(declaration));
        if let Err(cause) = result {
            return report::on_node(&self.base(), Code::NodeMisplaced, format!("was not declared: {cause}"));
        }
        runtime.preferences.borrow_mut().insert(self.preference.to_string(), self.to_gd());
        self.runtime = Rc::downgrade(&runtime);
    }
}
