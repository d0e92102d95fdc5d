use super::Changes;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::Weak;

/// A hidden child that reports when its parent, or anything above that, moves or is disabled.
#[derive(GodotClass)]
#[class(init, internal, base = Node3D)]
struct SurefootTripwire {
    /// The source to report, and the list to put it on.
    report: Option<(InstanceId, Weak<RefCell<Vec<InstanceId>>>)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurefootTripwire {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as Note;
        if matches!(what, Note::TRANSFORM_CHANGED | Note::DISABLED | Note::ENABLED)
            && let Some((source, list)) = &self.report
        {
            list.upgrade().inspect(|list| list.borrow_mut().push(*source));
        }
    }
}

/// Removes its node when dropped.
pub struct Tripwire {
    node: InstanceId,
    pub parent: InstanceId,
}

impl Tripwire {
    pub fn new(parent: &mut Gd<Node3D>, source: InstanceId, changes: &Changes) -> Self {
        let report = Some((source, std::rc::Rc::downgrade(&changes.moved)));
        let mut node = Gd::from_init_fn(|base| SurefootTripwire { report, base }).upcast::<Node3D>();
        parent.add_child_ex(&node).internal(InternalMode::BACK).done();
        // Reading the transform arms the notification, and doing so first keeps entering the tree from tripping it.
        node.force_update_transform();
        node.get_global_transform();
        node.set_notify_transform(true);
        Self { node: node.instance_id(), parent: parent.instance_id() }
    }

    /// Godot notifies a node once, and again only after its transform has been read.
    pub fn rearm(&self) {
        Gd::<Node3D>::try_from_instance_id(self.node)
            .ok()
            .filter(|node| node.is_inside_tree())
            .map(|node| node.get_global_transform());
    }
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        Gd::<Node>::try_from_instance_id(self.node).into_iter().for_each(|mut node| node.queue_free());
    }
}
