use super::in_editor;
use super::route::{Guide, Kind, Route};
use crate::convert::{alive, ancestor};
use crate::world::Runtime;
use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::notify::NodeNotification;
use godot::classes::{AnimatableBody3D, AnimationPlayer, Path3D, PathFollow3D};
use godot::prelude::*;

/// Makes its parent, an `AnimatableBody3D`, a moving platform that every peer can predict.
///
/// The body repeats an animation or follows a path on the world's clock, so riding it needs no corrections. With
/// nothing set, it uses an animation that moves the body, a `PathFollow3D` above it, or a `Path3D` in or beside it.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct SurefootPlatform {
    #[export_group(name = "Animation")]
    /// The player whose animation moves the body. The platform takes it over.
    #[export]
    animation_player: Option<Gd<AnimationPlayer>>,
    /// The animation to repeat. If empty: the one that plays by itself, or else the first that moves the body.
    #[export]
    animation: StringName,

    #[export_group(name = "Path")]
    /// The path to follow. The body goes round a closed one, and there and back on an open one.
    #[export]
    rail: Option<Gd<Path3D>>,
    /// How fast it goes along a path, in m/s.
    #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 2.0)]
    speed: f64,
    /// How long it waits at each end of an open path, in seconds.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 1.0)]
    pause: f64,
    base: Base<Node>,
}

#[godot_api]
impl INode for SurefootPlatform {
    fn on_notification(&mut self, what: NodeNotification) {
        if matches!(what, NodeNotification::ENTER_TREE | NodeNotification::EXIT_TREE)
            && !in_editor()
            && let Some((runtime, parent)) = Runtime::above(&self.base()).zip(self.base().get_parent())
        {
            runtime.changes.set_modifier(&parent, self.to_gd().upcast(), what == NodeNotification::ENTER_TREE);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.route()
            .err()
            .map(|cause| GString::from(&format!("This platform cannot move: {cause}.")))
            .into_iter()
            .collect()
    }
}

impl SurefootPlatform {
    pub fn route(&self) -> Result<Route, String> {
        let body = self.base().get_parent().and_then(|parent| parent.try_cast::<AnimatableBody3D>().ok());
        let body = body.ok_or("its parent is not an AnimatableBody3D")?;
        let follower = ancestor::<PathFollow3D>(&body);
        let followed = follower.as_ref().and_then(|follower| follower.get_parent()?.try_cast::<Path3D>().ok());
        let (player, path) = (self.animation_player.as_ref().and_then(alive), self.rail.as_ref().and_then(alive));
        let animated = match &player {
            Some(player) => Some((
                player.clone(),
                self.animation_name(player, &body).ok_or("its AnimationPlayer does not move it")?,
            )),
            None if path.is_some() => None,
            None => {
                players_around(&body).find_map(|player| self.animation_name(&player, &body).map(|name| (player, name)))
            }
        };
        let guide = match (animated, path.or(followed.clone()).or_else(|| path_near(&body))) {
            (Some((player, name)), _) => animated_by(player, name)?,
            (None, Some(path)) => self.along(&path, follower.filter(|_| followed.as_ref() == Some(&path)))?,
            (None, None) => return Err("no AnimationPlayer moves it, and it has no Path3D".into()),
        };
        Route::new(body, guide)
    }

    /// The chosen animation, the one that plays by itself, or any other, as long as it moves `body`.
    fn animation_name(&self, player: &Gd<AnimationPlayer>, body: &Gd<AnimatableBody3D>) -> Option<StringName> {
        let listed = player
            .get_animation_list()
            .to_vec()
            .into_iter()
            .filter(|name| *name != "RESET")
            .map(|name| name.to_string());
        let names = [self.animation.to_string(), player.get_autoplay().to_string()].into_iter().chain(listed);
        let mut names =
            names.take(if self.animation.is_empty() { usize::MAX } else { 1 }).map(|name| StringName::from(&name));
        names.find(|name| player.has_animation(name) && moves(player, name, body).is_some())
    }

    fn along(&self, path: &Gd<Path3D>, follower: Option<Gd<PathFollow3D>>) -> Result<Guide, String> {
        let curve = path
            .get_curve()
            .filter(|curve| curve.get_point_count() >= 2)
            .ok_or("its Path3D has fewer than two points")?;
        let ends = [0, curve.get_point_count() - 1].map(|index| curve.get_point_position(index));
        let (length, returns) = (curve.get_baked_length().into(), !curve.is_closed() && ends[0] != ends[1]);
        let kind = follower.map_or_else(|| Kind::Curve(curve, path.get_global_transform()), Kind::Follower);
        Ok(Guide { length, rate: self.speed, pause: if returns { self.pause.max(0.0) } else { 0.0 }, returns, kind })
    }
}

fn children<T: Inherits<Node>>(node: Gd<Node>) -> Vec<Gd<T>> {
    node.get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}

/// `body`, and then each node above it.
fn lineage(body: &Gd<AnimatableBody3D>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(Some(body.clone().upcast::<Node>()), |node| node.get_parent())
}

fn players_around(body: &Gd<AnimatableBody3D>) -> impl Iterator<Item = Gd<AnimationPlayer>> {
    lineage(body).flat_map(children)
}

fn path_near(body: &Gd<AnimatableBody3D>) -> Option<Gd<Path3D>> {
    lineage(body).take(2).flat_map(children).next()
}

/// A track of the animation that moves `body` or a node above it.
fn moves(player: &Gd<AnimationPlayer>, name: &StringName, body: &Gd<AnimatableBody3D>) -> Option<i32> {
    const PROPERTIES: [&str; 6] = ["position", "rotation", "quaternion", "basis", "transform", "progress"];
    let (animation, root) = (player.get_animation(name)?, player.get_node_or_null(&player.get_root_node())?);
    (0..animation.get_track_count()).find(|&track| {
        let path = animation.track_get_path(track).to_string();
        let (node, property) = path.split_once(':').unwrap_or((&path, "transform"));
        PROPERTIES.iter().any(|known| property.contains(known))
            && animation.track_get_type(track) != TrackType::METHOD
            && root.get_node_or_null(node).is_some_and(|target| lineage(body).any(|node| node == target))
    })
}

fn animated_by(player: Gd<AnimationPlayer>, name: StringName) -> Result<Guide, String> {
    let animation = player.get_animation(&name).ok_or("its animation is gone")?;
    let (length, rate) = (f64::from(animation.get_length()), f64::from(player.get_speed_scale()).abs());
    let returns = animation.get_loop_mode() == LoopMode::PINGPONG;
    Ok(Guide { length, rate, pause: 0.0, returns, kind: Kind::Animation(player, name) })
}
