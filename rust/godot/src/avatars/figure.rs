//! One model, sized and posed as its pawn is.

use crate::level::descendants;
use godot::classes::animation::LoopMode;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{AnimationPlayer, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use surefoot_session::Appearance;
use surefoot_session::avatars::Gait;

/// However it is shaped, it is no wider than this many times its pawn's height.
const WIDEST: f32 = 1.3;
const BLEND_SECONDS: f64 = 0.15;

pub struct Figure {
    /// It holds the model, so that a clip may move that model's root.
    pub frame: Gd<Node3D>,
    pub model: Gd<Node3D>,
    pub title: String,
    /// Makes it one metre tall, standing on the origin and facing -z.
    fit: Transform3D,
    meshes: Vec<Gd<MeshInstance3D>>,
    player: Option<Gd<AnimationPlayer>>,
    clips: Vec<String>,
    gait: Option<Gait>,
    /// It has no clip for crouching, and is squashed instead.
    squashes: bool,
    is_hidden: bool,
}

/// In the axes of the model's parent. It need not be in the tree.
fn placement(node: Gd<Node3D>) -> Transform3D {
    std::iter::successors(Some(node), |node| node.get_parent()?.try_cast().ok())
        .fold(Transform3D::IDENTITY, |below, node| node.get_transform() * below)
}

/// A skinned mesh is where its bones put it, which can be another size altogether.
fn bounds(mesh: &Gd<MeshInstance3D>) -> Aabb {
    let skinned = mesh.get_skin().filter(|skin| skin.get_bind_count() > 0).and_then(|skin| {
        let skeleton = mesh.try_get_node_as::<Skeleton3D>(&mesh.get_skeleton_path())?;
        let bone = skeleton.find_bone(&GString::from(&skin.get_bind_name(0))).max(skin.get_bind_bone(0));
        let rest = (0..skeleton.get_bone_count()).contains(&bone).then(|| skeleton.get_bone_global_rest(bone))?;
        Some(placement(skeleton.upcast()) * rest * skin.get_bind_pose(0))
    });
    skinned.unwrap_or_else(|| placement(mesh.clone().upcast())) * mesh.get_aabb()
}

impl Figure {
    /// The model faces +z, as glTF's do.
    pub fn new(scene: &Gd<PackedScene>, title: String) -> Result<Self, String> {
        let model = scene.instantiate().ok_or("its scene is empty")?.try_cast::<Node3D>().map_err(|root| {
            root.free();
            "its root is not a Node3D"
        })?;
        let nodes: Vec<_> = descendants(model.clone().upcast(), false).collect();
        let meshes: Vec<Gd<MeshInstance3D>> = nodes.iter().filter_map(|node| node.clone().try_cast().ok()).collect();
        let Aabb { position, size } = meshes.iter().map(bounds).reduce(Aabb::merge).unwrap_or_default();
        let scale = 1.0 / size.y.max(size.x.max(size.z) / WIDEST);
        let turn = Basis::from_axis_angle(Vector3::UP, std::f32::consts::PI) * scale;
        let fit = Transform3D::new(turn, turn * -(position + size * Vector3::new(0.5, 0.0, 0.5)));
        if !fit.is_finite() || scale <= 0.0 {
            model.free();
            return Err("it has no size".into());
        }
        let player = nodes.iter().find_map(|node| node.clone().try_cast::<AnimationPlayer>().ok());
        let listed = player.iter().flat_map(|player| player.get_animation_list().to_vec());
        let clips: Vec<_> = listed.map(|clip| clip.to_string()).filter(|clip| clip != "RESET").collect();
        let squashes =
            !Gait::Crouch.choose(&clips).is_some_and(|clip| clip.to_lowercase().contains(Gait::Crouch.words()[0]));
        let mut frame = Node3D::new_alloc();
        frame.add_child(&model);
        Ok(Self { frame, model, title, fit, meshes, player, clips, gait: None, squashes, is_hidden: false })
    }

    /// `turn` is from the pawn's aim to its facing. Returns the clip that it was to start, if it has none.
    pub fn pose(&mut self, pawn: &Appearance, stand_height: f64, turn: f64) -> Result<(), &'static str> {
        let size = Vector3::splat(stand_height as f32);
        let size = if self.squashes { Vector3 { y: pawn.height as f32, ..size } } else { size };
        self.frame.set_transform(
            Transform3D::new(Basis::from_axis_angle(Vector3::UP, turn as f32).scaled(size), Vector3::ZERO) * self.fit,
        );
        let (gait, speed) = Gait::of(pawn);
        let is_new = self.gait.replace(gait) != Some(gait);
        let Some(player) = self.player.as_mut().filter(|player| player.is_instance_valid() && !self.clips.is_empty())
        else {
            return Err(gait.words()[0]);
        };
        if let Some(clip) = is_new.then(|| gait.choose(&self.clips)).flatten() {
            let is_once = gait == Gait::Jump && clip.to_lowercase().contains(gait.words()[0]);
            let looped =
                player.get_animation(clip).filter(|animation| !is_once && animation.get_loop_mode() == LoopMode::NONE);
            looped.into_iter().for_each(|mut animation| animation.set_loop_mode(LoopMode::LINEAR));
            player.play_ex().name(clip).custom_blend(BLEND_SECONDS).done();
            // A clip that stands still has to be blended into first.
            player.set_speed_scale(1.0);
            player.advance(if speed < 0.5 { BLEND_SECONDS } else { 0.0 });
        }
        player.set_speed_scale(speed as f32);
        Ok(())
    }

    /// Through its own eyes, only its shadow shows.
    pub fn hide_from_view(&mut self, is_hidden: bool) {
        if std::mem::replace(&mut self.is_hidden, is_hidden) != is_hidden {
            let setting = if is_hidden { ShadowCastingSetting::SHADOWS_ONLY } else { ShadowCastingSetting::ON };
            self.meshes
                .iter_mut()
                .filter(|mesh| mesh.is_instance_valid())
                .for_each(|mesh| mesh.set_cast_shadows_setting(setting));
        }
    }
}
