//! The core's rays, sweeps and overlaps, answered with nodes.

use crate::convert::{affine, dvec3, vector3};
use crate::nodes::mover::CharacterMover;
use crate::world::Runtime;
use glam::DAffine3;
use godot::prelude::*;
use surefoot_session::PawnId;
use surefoot_session::game::{EntityId, Target, Viewer};
use surefoot_sim::collision::Capsule;
use surefoot_sim::level::WORLD_EXTENT;

/// What a ray or a moving sphere has touched first.
///
/// `cast_ray` and `cast_sphere` return one, on a `SurefootWorld` or a `CharacterMover`. Its properties are read-only.
#[derive(GodotClass)]
#[class(no_init)]
pub struct SurefootHit {
    /// What was hit: a mover, an entity's root, or the body, prop or map that the collision came from. It is `null` for
    /// collision that only the server has a node for.
    #[var(no_set)]
    node: Option<Gd<Node3D>>,
    /// `node` if that is a mover, and otherwise `null`.
    #[var(no_set)]
    mover: Option<Gd<CharacterMover>>,
    /// The global point of the touch.
    #[var(no_set)]
    position: Vector3,
    /// The global normal at the touch, pointing out of what was hit.
    #[var(no_set)]
    normal: Vector3,
    /// How far the ray or the sphere's centre went, in metres.
    #[var(no_set)]
    distance: f64,
    /// The name of the `SurefootHitbox` that was hit, or empty if none was.
    #[var(no_set)]
    hitbox: StringName,
    /// The tag of the level's surface there. It is empty for a mover, an entity or a surface without one.
    #[var(no_set)]
    surface: GString,
}

impl Runtime {
    /// The sphere in the world's axes, and the transform back.
    fn probe(&self, points: [Vector3; 2], radius: f64) -> Result<(Capsule, DAffine3), String> {
        self.catch_up_with_arrivals();
        let to_global = affine(self.world().ok_or("the world is not ready")?.get_global_transform());
        if !points.iter().all(|point| dvec3(*point).length() <= 2.0 * WORLD_EXTENT) {
            return Err(format!("it takes finite points within {} m of the origin", 2.0 * WORLD_EXTENT));
        }
        if !(0.0..=WORLD_EXTENT).contains(&radius) {
            return Err(format!("it takes a radius from 0 to {WORLD_EXTENT} m"));
        }
        Ok((Capsule::sphere(to_global.inverse().transform_point3(dvec3(points[0])), radius), to_global))
    }

    fn viewer(&self, pawn: Option<PawnId>) -> Viewer {
        pawn.map_or_else(|| Viewer::Place(self.acting_place()), Viewer::Pawn)
    }

    fn node_of(&self, target: Target) -> Option<Gd<Node3D>> {
        let node = match target {
            Target::Entity(id) => self.game.node(id)?,
            Target::Collider(id) => {
                let map = || self.map_node(self.session.borrow().map_with(id)?).map(Gd::upcast);
                self.prop_node(id).or_else(|| self.level.borrow().node_of(id)).or_else(map)?
            }
        };
        let own = self
            .game
            .act
            .borrow()
            .as_ref()
            .and_then(|act| act.pawn)
            .filter(|_| self.session.borrow().client().is_some());
        let holder =
            own.and_then(|own| self.game.holder_of(node.clone().upcast()).filter(|(id, _)| id.owner != Some(own)));
        self.game.touched.borrow_mut().extend(holder.map(|(id, _)| id));
        Some(node)
    }

    /// It passes through `viewer`, and through the entity whose tick is running.
    pub fn cast(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f64,
        mask: u32,
        viewer: Option<PawnId>,
    ) -> Result<Option<Gd<SurefootHit>>, String> {
        let (sphere, to_global) = self.probe([from, to], radius)?;
        let motion = to_global.inverse().transform_vector3(dvec3(to) - dvec3(from));
        let ticking = self.game.act.borrow().as_ref().map(|act| act.source.get());
        let passed: Vec<_> = viewer.map(EntityId::of).into_iter().chain(ticking).collect();
        let viewer = self.viewer(viewer);
        let Some(struck) = self.session.borrow().cast(sphere, motion, mask, viewer, &passed) else { return Ok(None) };
        let (node, hit) = (self.node_of(struck.target), struck.hit);
        let surface = match struck.target {
            Target::Collider(id) => {
                GString::from(&self.session.borrow().place_for(viewer).surface(id, hit.source.surface).tag)
            }
            Target::Entity(_) => GString::new(),
        };
        Ok(Some(Gd::from_object(SurefootHit {
            mover: node.clone().and_then(|node| node.try_cast().ok()),
            node,
            position: vector3(to_global.transform_point3(hit.point)),
            normal: vector3(to_global.transform_vector3(hit.normal)),
            distance: hit.fraction * motion.length(),
            hitbox: struck.hitbox.as_deref().unwrap_or_default().into(),
            surface,
        })))
    }

    pub fn overlap(
        &self,
        centre: Vector3,
        radius: f64,
        mask: u32,
        viewer: Option<PawnId>,
    ) -> Result<Array<Gd<Node3D>>, String> {
        let (sphere, _) = self.probe([centre; 2], radius)?;
        let (targets, mut seen) =
            (self.session.borrow().overlap(sphere, mask, self.viewer(viewer)), rustc_hash::FxHashSet::default());
        Ok(targets
            .into_iter()
            .filter_map(|target| self.node_of(target))
            .filter(|node| seen.insert(node.instance_id()))
            .collect())
    }
}
