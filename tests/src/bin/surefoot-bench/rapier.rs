//! The same herd on rapier's `KinematicCharacterController`, with autostep and snapping on.

use glam::{DVec3, Vec3};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose};
use surefoot_sim::level::Shape;
use surefoot_tests::herd::yaw;
use surefoot_tests::scenes::Scene;

const SECONDS: f32 = 1.0 / 60.0;

pub struct RapierHerd {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    /// Each capsule's centre and vertical speed. They do not collide with each other, which spares rapier some work.
    pawns: Vec<(Vec3, f32)>,
    tick: u64,
    walked: f64,
}

impl RapierHerd {
    pub fn new(scene: &Scene, starts: &[DVec3]) -> anyhow::Result<Self> {
        let mut world = PhysicsWorld::new();
        for collider in &scene.colliders {
            let builder = match collider.shape.shape() {
                Shape::Box { size } => ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
                Shape::Cylinder { radius, height } => ColliderBuilder::cylinder(height / 2.0, *radius),
                Shape::Mesh { vertices, triangles, .. } => {
                    ColliderBuilder::trimesh(vertices.clone(), triangles.clone())?
                }
                other => anyhow::bail!("the benchmark scenes have no {other:?}"),
            };
            let (_, rotation, position) = collider.transform.to_scale_rotation_translation();
            world.insert_collider(builder.position(Pose::from_parts(position.as_vec3(), rotation.as_quat())), None);
        }
        world.step();
        let step = CharacterLength::Absolute(0.5);
        let autostep = CharacterAutostep {
            max_height: step,
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: false,
        };
        let controller =
            KinematicCharacterController { autostep: Some(autostep), snap_to_ground: Some(step), ..Default::default() };
        let pawns = starts.iter().map(|feet| (feet.as_vec3() + Vec3::Y * 0.915, 0.0)).collect();
        Ok(Self { world, controller, pawns, tick: 0, walked: 0.0 })
    }

    pub fn tick(&mut self) {
        self.tick += 1;
        let (queries, capsule) = (self.world.query_pipeline(), Capsule::new_y(0.515, 0.4));
        for (index, (centre, fall)) in self.pawns.iter_mut().enumerate() {
            let (sin, cos) = (yaw(index, self.tick) as f32).sin_cos();
            *fall -= 20.32 * SECONDS;
            let wish = Vec3::new(-5.08 * sin, *fall, -5.08 * cos) * SECONDS;
            let moved =
                self.controller.move_shape(SECONDS, &queries, &capsule, &Pose::from_translation(*centre), wish, |_| {});
            *centre += moved.translation;
            self.walked += f64::from(moved.translation.with_y(0.0).length());
            if moved.grounded {
                *fall = 0.0;
            }
        }
    }

    /// Its pawns' mean speed over the ground, in m/s.
    pub fn speed(&self) -> f64 {
        self.walked / (self.tick as f64 * self.pawns.len() as f64) * 60.0
    }
}
