use super::{in_editor, needs_world};
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use std::rc::{Rc, Weak};
use surefoot_session::{CommandAccess, GameCommand};

#[derive(Clone, Copy, Debug, Default, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Access {
    #[default]
    Authority,
    Everyone,
    Cheat,
    Local,
}

/// A game's own console command.
///
/// Put it below a `SurefootWorld` on every peer, and connect `invoked`.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct ConsoleCommand {
    /// What players type. Letter case is ignored.
    #[export]
    #[var(set = set_command)]
    command: GString,
    /// What the console's `help` command says of it.
    #[export(multiline)]
    #[var(set = set_help)]
    help: GString,
    /// Who may use it. Authority: those with authority over the world. Everyone: every player. Cheat: every player
    /// while `world.cheats` is on. Those three run on the server, and Local runs on the machine where it is typed.
    #[export]
    #[var(set = set_access)]
    access: Access,

    /// The world that has it, and the name that it has there.
    registered: Option<(Weak<Runtime>, String)>,
    base: Base<Node>,
}

#[godot_api]
impl INode for ConsoleCommand {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.register(),
            NodeNotification::EXIT_TREE => self.unregister(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        needs_world(&self.base())
    }
}

#[godot_api]
impl ConsoleCommand {
    /// A player ran it, with `arguments` as the words after its name. The host's `player_id` is 1.
    #[signal]
    fn invoked(arguments: PackedStringArray, player_id: i64);

    /// Sets `command`.
    #[func]
    fn set_command(&mut self, command: GString) {
        self.command = command;
        self.register();
    }

    /// Sets `help`.
    #[func]
    fn set_help(&mut self, help: GString) {
        self.help = help;
        self.register();
    }

    /// Sets `access`.
    #[func]
    fn set_access(&mut self, access: Access) {
        self.access = access;
        self.register();
    }

    fn register(&mut self) {
        self.unregister();
        if in_editor() || !self.base().is_inside_tree() || self.command.is_empty() {
            return;
        }
        let Some(runtime) = Runtime::above(&self.base()) else { return };
        let access = [CommandAccess::Authority, CommandAccess::Everyone, CommandAccess::Cheat, CommandAccess::Local]
            [self.access as usize];
        let name = self.command.to_string();
        let added = runtime.session.borrow_mut().add_command(GameCommand {
            name: name.clone(),
            help: self.help.to_string(),
            access,
        });
        if let Err(cause) = added {
            return report::on_node(&self.base(), Code::NodeMisplaced, format!("was not added: {cause}"));
        }
        runtime.commands.borrow_mut().insert(name.clone(), self.to_gd());
        self.registered = Some((Rc::downgrade(&runtime), name));
    }

    fn unregister(&mut self) {
        if let Some((runtime, name)) =
            self.registered.take().and_then(|(runtime, name)| Some((runtime.upgrade()?, name)))
        {
            runtime.session.borrow_mut().remove_command(&name);
            runtime.commands.borrow_mut().remove(&name);
        }
    }
}
