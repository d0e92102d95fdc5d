use super::mover::{CharacterMover, eye_transform};
use super::mover_link::SharedLink;
use super::orbit::Orbit;
use crate::report::{self, Code};
use godot::classes::input::MouseMode;
use godot::classes::node::InternalMode;
use godot::classes::{AudioListener3D, Camera3D, ICamera3D, Input, InputEvent, InputEventMouseButton};
use godot::prelude::*;

/// A first-person or orbiting camera for a `CharacterMover`.
///
/// Make it a child of the mover. It follows the eyes, smooths steps, and becomes current when that mover is the local
/// player's.
#[derive(GodotClass)]
#[class(base = Camera3D)]
pub struct SurefootCamera {
    /// Captures the mouse when it becomes current or is clicked on, and frees it on `ui_cancel`.
    #[export]
    capture_mouse: bool,

    /// Where it sits from the eyes, in metres at scale 1 and in the aim's axes: z is how far behind. A wall pushes it
    /// in. Zero is first person.
    #[export]
    orbit_offset: Vector3,
    orbit: Orbit,
    link: Option<SharedLink>,
    /// It stays at the true eyes, so that smoothing the view moves no sound.
    listener: Option<Gd<AudioListener3D>>,
    was_local: bool,
    /// As set in the scene, for a pawn of scale 1.
    unscaled_near: f32,
    base: Base<Camera3D>,
}

#[godot_api]
impl ICamera3D for SurefootCamera {
    fn init(base: Base<Camera3D>) -> Self {
        super::hear(
            base.to_init_gd(),
            &[("ready", "_prepare"), ("tree_entered", "_attach"), ("tree_exiting", "_detach")],
        );
        // Godot hears of a camera's moves only to draw from it.
        base.to_init_gd().set_notify_transform(super::has_display());
        Self {
            capture_mouse: true,
            orbit_offset: Vector3::ZERO,
            orbit: Orbit::default(),
            link: None,
            listener: None,
            was_local: false,
            unscaled_near: 0.0,
            base,
        }
    }

    fn unhandled_input(&mut self, event: Gd<InputEvent>) {
        if !self.was_local || !self.base().is_current() {
            return;
        }
        if event.is_action_pressed("ui_cancel") {
            self.set_mouse_mode(MouseMode::VISIBLE);
        } else if event.is_pressed() && event.try_cast::<InputEventMouseButton>().is_ok() {
            self.set_mouse_mode(MouseMode::CAPTURED);
        }
    }
}

/// A camera as its mover knows it.
pub struct Mount {
    camera: Gd<SurefootCamera>,
    was_in_use: bool,
}

/// Puts a mover's cameras at its eyes. One that nobody looks through needs no more than that, and in a turn a script has
/// to find each there on every peer.
pub fn follow_eyes(link: &SharedLink, is_for_turn: bool) {
    let mut mounts = std::mem::take(&mut link.borrow_mut().cameras);
    for Mount { camera, was_in_use } in mounts.iter_mut().filter(|mount| mount.camera.is_instance_valid()) {
        let (appearance, is_in_use) = (link.borrow().appearance, link.borrow().is_local || camera.is_current());
        if !is_for_turn && (std::mem::replace(was_in_use, is_in_use) || is_in_use) {
            camera.bind_mut().follow();
        } else {
            camera.set_transform(eye_transform(&appearance, appearance.view_offset));
        }
    }
    link.borrow_mut().cameras.append(&mut mounts);
}

#[godot_api]
impl SurefootCamera {
    #[func(rename = _attach)]
    fn attach(&mut self) {
        let Some(mover) = self.base().get_parent().and_then(|parent| parent.try_cast::<CharacterMover>().ok()) else {
            return report::on_node(&self.base(), Code::NodeMisplaced, "must be a child of a CharacterMover");
        };
        let mount = Mount { camera: self.to_gd(), was_in_use: true };
        self.link.insert(mover.bind().link.clone()).borrow_mut().cameras.push(mount);
    }

    #[func(rename = _detach)]
    fn detach(&mut self) {
        self.set_local(false);
        let id = self.base().instance_id();
        self.link.take().inspect(|link| link.borrow_mut().cameras.retain(|it| it.camera.instance_id_unchecked() != id));
    }

    #[func(rename = _prepare)]
    fn prepare(&mut self) {
        self.unscaled_near = self.base().get_near();
        let mut listener = self.listener.insert(AudioListener3D::new_alloc()).clone();
        listener.set_notify_transform(super::has_display());
        self.base_mut().add_child_ex(&listener).internal(InternalMode::BACK).done();
        // Godot makes the first camera in a viewport current, whoever's it is.
        self.base_mut().clear_current_ex().enable_next(false).done();
        self.follow();
    }

    fn follow(&mut self) {
        let Some(link) = self.link.clone() else { return };
        let (appearance, is_local, field_of_view) = {
            let link = link.borrow();
            (link.appearance, link.is_local, link.field_of_view)
        };
        self.set_local(is_local);
        let mut view = eye_transform(&appearance, appearance.view_offset);
        let mover = (self.orbit_offset != Vector3::ZERO)
            .then(|| self.base().get_parent()?.try_cast::<CharacterMover>().ok())
            .flatten();
        if let Some(mover) = mover.filter(|mover| mover.is_inside_tree()) {
            let (reach, body) =
                (view.basis * self.orbit_offset * appearance.scale as f32, mover.get_global_transform());
            view.origin += reach
                * self.orbit.share(
                    &mover.clone().upcast::<Node>(),
                    body * view.origin,
                    body.basis * reach,
                    appearance.scale,
                    mover.get_collision_mask(),
                );
        }
        self.base_mut().set_transform(view);
        let near = self.unscaled_near * appearance.scale as f32;
        if self.base().get_near() != near {
            self.base_mut().set_near(near);
        }
        if let Some(degrees) = field_of_view.filter(|degrees| *degrees != self.base().get_fov()) {
            self.base_mut().set_fov(degrees);
        }

        let is_current = self.base().is_current();
        let nobody_listens =
            self.base().get_viewport().is_some_and(|viewport| viewport.get_audio_listener_3d().is_none());
        let Some(listener) = &mut self.listener else { return };
        if is_current && nobody_listens {
            listener.make_current();
        } else if !is_current && listener.is_current() {
            listener.clear_current();
        }
        if is_current {
            listener.set_position(view.affine_inverse() * eye_transform(&appearance, 0.0).origin);
        }
    }

    fn set_local(&mut self, is_local: bool) {
        if std::mem::replace(&mut self.was_local, is_local) == is_local {
            return;
        }
        if is_local {
            self.base_mut().make_current();
        }
        self.set_mouse_mode(if is_local { MouseMode::CAPTURED } else { MouseMode::VISIBLE });
    }

    fn set_mouse_mode(&self, mode: MouseMode) {
        if self.capture_mouse {
            Input::singleton().set_mouse_mode(mode);
        }
    }
}
