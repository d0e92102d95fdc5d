//! The world's methods for entities, effects and queries.

use super::node::runtime;
use super::{Runtime, SurefootWorld};
use crate::convert::given;
use crate::game::SurefootHit;
use crate::report::or_refuse;
use godot::global::Error;
use godot::prelude::*;
use surefoot_session::game::EntityId;

fn run<T>(world: &Gd<SurefootWorld>, call: &str, work: impl FnOnce(&Runtime) -> Result<T, String>) -> Option<T> {
    or_refuse(work(&runtime(world)), call, world)
}

/// As `run`, for a call that is about `node`, and that names it if it fails.
fn change(
    world: &Gd<SurefootWorld>,
    call: &str,
    node: Option<Gd<Node3D>>,
    work: impl FnOnce(&Runtime, &Gd<Node3D>) -> Result<(), String>,
) -> Error {
    let runtime = runtime(world);
    runtime.catch_up_with_arrivals();
    let done = match given(&node) {
        Ok(node) => or_refuse(work(&runtime, node), call, node),
        Err(cause) => or_refuse(Err(cause), call, world),
    };
    done.map_or(Error::FAILED, |()| Error::OK)
}

#[godot_api(secondary)]
impl SurefootWorld {
    /// On the server: adds one of `spawnable_scenes` at a global transform, for everyone, and returns its root, or
    /// `null` if that is refused. What you set on it before the next tick is there from its first frame on clients. A
    /// `CharacterMover` becomes a pawn for scripts to steer.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        scene: Option<Gd<PackedScene>>,
        #[opt(default = Transform3D::IDENTITY)] transform: Transform3D,
    ) -> Option<Gd<Node3D>> {
        run(&this, "spawn", |runtime| runtime.spawn_entity(given(&scene)?, transform))
    }

    /// Removes an entity, as `SurefootActor.despawn` does. On the server, freeing its node does the same. Returns
    /// `FAILED` for a node that is part of no entity, and on a client outside a tick.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>, entity: Option<Gd<Node3D>>) -> Error {
        change(&this, "despawn", entity, |runtime, entity| runtime.despawn_entity(entity.clone().upcast()))
    }

    /// On the server: makes an entity a child of `target`, which is a mover or an entity or a node in one, with
    /// `offset` as its local transform. With a `bone`, `target` is the `Skeleton3D`. The entity goes when the target
    /// does. Returns `FAILED` if it is refused, and `get_diagnostics` says why.
    #[func(gd_self)]
    fn attach(
        this: Gd<Self>,
        entity: Option<Gd<Node3D>>,
        target: Option<Gd<Node3D>>,
        #[opt(default = Transform3D::IDENTITY)] offset: Transform3D,
        #[opt(default = "")] bone: GString,
    ) -> Error {
        change(&this, "attach", entity, |runtime, entity| {
            runtime.attach_entity(entity, Some((given(&target)?.clone(), bone.to_string(), offset)))
        })
    }

    /// On the server: sets an attached entity free where it is. Returns `FAILED` if it is refused, and
    /// `get_diagnostics` says why.
    #[func(gd_self)]
    fn detach(this: Gd<Self>, entity: Option<Gd<Node3D>>) -> Error {
        change(&this, "detach", entity, |runtime, entity| runtime.attach_entity(entity, None))
    }

    /// On the server: has an entity's next move drawn as a leap. Returns `FAILED` for a node that is part of no entity.
    #[func(gd_self)]
    fn skip_interpolation(this: Gd<Self>, entity: Option<Gd<Node3D>>) -> Error {
        change(&this, "skip_interpolation", entity, |runtime, entity| {
            runtime.skip_interpolation(entity.clone().upcast())
        })
    }

    /// The id of the mover or entity that `node` is part of, or 0. It is the same on every peer, so a variable can hold
    /// it.
    #[func(gd_self)]
    fn get_entity_id(this: Gd<Self>, node: Gd<Node>) -> i64 {
        let runtime = runtime(&this);
        runtime.catch_up_with_arrivals();
        node.is_instance_valid()
            .then(|| runtime.game.holder_of(node))
            .flatten()
            .map_or(0, |(id, _)| id.to_bits() as i64)
    }

    /// The mover or entity with an id from `get_entity_id`, or `null` if this machine has none.
    #[func(gd_self)]
    fn get_entity(this: Gd<Self>, id: i64) -> Option<Gd<Node3D>> {
        this.bind().runtime.game.node(EntityId::from_bits(id as u64))
    }

    /// On the server: has every player's machine show one of `spawnable_scenes` once, at a global transform. It is
    /// freed when its root emits `finished`, or else has to free itself.
    #[func(gd_self)]
    fn play_effect(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D) {
        run(&this, "play_effect", |runtime| runtime.play_effect(given(&scene)?, transform, None));
    }

    /// As `play_effect`, and passes `data` to the effect's `_play`. The data must hold no objects.
    #[func(gd_self)]
    fn play_effect_with(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D, data: Variant) {
        run(&this, "play_effect_with", |runtime| runtime.play_effect(given(&scene)?, transform, Some(&data)));
    }

    /// The first collision, mover or hitbox on the layers of `mask` between two global points, or `null`. For a
    /// player's shot, use their mover's `cast_ray`.
    #[func(gd_self)]
    fn cast_ray(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Option<Gd<SurefootHit>> {
        run(&this, "cast_ray", |runtime| runtime.cast(from, to, 0.0, mask, None)).flatten()
    }

    /// As `cast_ray`, for a sphere of `radius` metres that moves from one global point to the other. Returns `null` if
    /// nothing is hit.
    #[func(gd_self)]
    fn cast_sphere(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        radius: f64,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Option<Gd<SurefootHit>> {
        run(&this, "cast_sphere", |runtime| runtime.cast(from, to, radius, mask, None)).flatten()
    }

    /// The movers, entities with hitboxes, and nodes with collision on the layers of `mask` that a sphere touches, each
    /// once. `center` is global, and `radius` is in metres.
    #[func(gd_self)]
    fn overlap_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = u32::MAX)] mask: u32,
    ) -> Array<Gd<Node3D>> {
        run(&this, "overlap_sphere", |runtime| runtime.overlap(center, radius, mask, None)).unwrap_or_default()
    }
}
