//! Levels, each defined once for tests and benchmarks.

use crate::maps::{MAP, sound_map};
use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use surefoot_session::maps::Mount;
use surefoot_session::{Session, registry};
use surefoot_sim::Tick;
use surefoot_sim::collision::Place;
use surefoot_sim::level::{Collider, ColliderId, Edit, Motion, Pose, Prop, Shape, Simulator, Surface, Track};
use surefoot_sim::map::Spawn;
use surefoot_sim::water::WaterSpec;

pub const TEST_MAP: &str = include_str!("../../maps/test.ron");

#[derive(Clone, Default)]
pub struct Scene {
    pub colliders: Vec<Collider>,
    pub spawns: Vec<Spawn>,
}

impl Scene {
    /// A floor whose top is at height 0.
    pub fn floor(width: f64) -> Self {
        Self::default().block(dvec3(-width / 2.0, -1.0, -width / 2.0), dvec3(width / 2.0, 0.0, width / 2.0))
    }

    pub fn with(mut self, shape: Shape, transform: DAffine3) -> Self {
        let id = ColliderId(self.colliders.len() as u64 + 1);
        self.colliders.push(Collider::new(id, shape.share().expect("scenes have valid shapes"), transform));
        self
    }

    pub fn slab(self, centre: DVec3, size: DVec3, rotation: DQuat) -> Self {
        self.with(Shape::Box { size: size.as_vec3() }, DAffine3::from_rotation_translation(rotation, centre))
    }

    pub fn block(self, min: DVec3, max: DVec3) -> Self {
        self.slab((min + max) / 2.0, max - min, DQuat::IDENTITY)
    }

    /// A mesh of quadrilaterals, each given by its corners in order.
    pub fn quads(self, quads: impl IntoIterator<Item = [DVec3; 4]>) -> Self {
        let vertices = quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|corner| corner.as_vec3());
        self.with(Shape::from_faces(vertices.collect(), Vec::new()), DAffine3::IDENTITY)
    }

    /// A wide slope through the origin that rises toward -z.
    pub fn slope(degrees: f64, length: f64) -> Self {
        let rotation = DQuat::from_rotation_x(degrees.to_radians());
        Self::default().slab(rotation * DVec3::NEG_Y * 0.5, dvec3(length, 1.0, length), rotation)
    }

    /// A square height map of `cells` a side, centred on `centre`, with heights from world x and z.
    pub fn height_map(self, centre: DVec3, cells: u32, height: impl Fn(f64, f64) -> f64) -> Self {
        let coordinate = |index: u32| f64::from(index) - f64::from(cells) / 2.0;
        let points = (0..=cells).flat_map(|z| (0..=cells).map(move |x| (coordinate(x), coordinate(z))));
        let heights = points.map(|(x, z)| height(centre.x + x, centre.z + z) as f32).collect();
        self.with(Shape::HeightMap { width: cells + 1, heights }, DAffine3::from_translation(centre))
    }

    /// A block of a preset's water. Its waves have this height, or else the preset's.
    pub fn water(self, min: DVec3, max: DVec3, preset: &str, wave_height: Option<f32>) -> Self {
        let water = WaterSpec { wave_height, ..WaterSpec::of(preset) }.resolve().expect("scenes have valid water");
        self.block(min, max).surfaced(Surface { water: Some(water.into()), ..Surface::DEFAULT })
    }

    /// Water up to height 0, 6 m deep, from z = -40 to 0. The bank beyond has its top at `bank`.
    pub fn pool(preset: &str, wave_height: Option<f32>, bank: f64) -> Self {
        Self::default()
            .block(dvec3(-40.0, -7.0, -40.0), dvec3(40.0, -6.0, 0.0))
            .block(dvec3(-40.0, -7.0, 0.0), dvec3(40.0, bank, 40.0))
            .water(dvec3(-40.0, -6.0, -40.0), dvec3(40.0, 0.0, 0.0), preset, wave_height)
    }

    pub fn prop(self, centre: DVec3, size: DVec3, mass: f32, simulator: Simulator) -> Self {
        let motion = Motion::Loose(Prop { mass, simulator, ..Prop::default() });
        self.slab(centre, size, DQuat::IDENTITY).last(|collider| collider.motion = motion)
    }

    pub fn last_id(&self) -> ColliderId {
        ColliderId(self.colliders.len() as u64)
    }

    /// Changes the collider that was added last.
    pub fn last(mut self, change: impl FnOnce(&mut Collider)) -> Self {
        change(self.colliders.last_mut().expect("a collider was added"));
        self
    }

    pub fn surfaced(self, surface: Surface) -> Self {
        self.last(|collider| collider.surfaces = vec![surface])
    }

    pub fn transformed(mut self, transform: DAffine3) -> Self {
        self.colliders.iter_mut().for_each(|collider| collider.transform = transform * collider.transform);
        self
    }

    pub fn scaled(self, scale: f64) -> Self {
        self.transformed(DAffine3::from_scale(DVec3::splat(scale)))
    }

    pub fn edits(&self) -> Vec<Edit> {
        self.colliders.iter().cloned().map(Edit::Put).collect()
    }

    pub fn place(&self) -> Place {
        let mut place = Place::default();
        assert_eq!(place.apply(self.edits().into_iter(), Tick(0)), []);
        place
    }

    pub fn test_map() -> Self {
        let map = sound_map(TEST_MAP).expect("the test map is sound");
        let (spawns, mut session) = (map.spawns().collect(), Session::new(registry(), [0; 32]));
        // With the ids that a world gives them, so that the pinned hash holds inside Godot too.
        session.load_map(MAP, Some((String::new(), map, Mount::default())));
        Self { colliders: session.place().colliders().cloned().collect(), spawns }
    }

    /// Rolling ground as a triangle mesh of 1 m cells. 128 m gives 32,768 triangles.
    pub fn terrain(width: u32) -> Self {
        let coordinate = |index: u32| f64::from(index) - f64::from(width) / 2.0;
        let vertex = |x, z| Vec3::new(x as f32, terrain_height(x, z) as f32, z as f32);
        let vertices = (0..=width).flat_map(|z| (0..=width).map(move |x| vertex(coordinate(x), coordinate(z))));
        let cells = (0..width).flat_map(|z| (0..width).map(move |x| z * (width + 1) + x));
        let triangles = cells.flat_map(|at| [[at, at + 1, at + width + 1], [at + 1, at + width + 2, at + width + 1]]);
        let mesh = Shape::Mesh { vertices: vertices.collect(), triangles: triangles.collect(), surfaces: Vec::new() };
        Self::default().with(mesh, DAffine3::IDENTITY)
    }

    /// 128 m of flights that go up and down along z, each step a box.
    pub fn staircases() -> Self {
        const TREAD: f64 = 0.32;
        (0..400).fold(Self::floor(140.0), |scene, step| {
            let (height, z) = (0.18 * f64::from(1 + (step % 20i32 - 10).abs()), f64::from(step) * TREAD - 64.0);
            scene.block(dvec3(-64.0, 0.0, z), dvec3(64.0, height, z + TREAD))
        })
    }

    /// 128 m of roofed rooms with doorways, crates, barrels, tables and pillars.
    pub fn interior() -> Self {
        let random = &mut fastrand::Rng::with_seed(3);
        let mut scene = Self::floor(140.0).block(dvec3(-70.0, 3.0, -70.0), dvec3(70.0, 3.3, 70.0));
        for corner in
            (0..256).map(|room| dvec3(f64::from(room % 16), 0.0, f64::from(room / 16)) * 8.0 - dvec3(64.0, 0.0, 64.0))
        {
            for start in [0.0, 5.0] {
                scene = scene.block(corner + dvec3(start, 0.0, -0.1), corner + dvec3(start + 3.0, 3.0, 0.1));
                scene = scene.block(corner + dvec3(-0.1, 0.0, start), corner + dvec3(0.1, 3.0, start + 3.0));
            }
            for (item, (x, z)) in
                [(1.5, 1.5), (6.5, 1.5), (1.5, 6.5), (6.5, 6.5), (4.0, 1.8), (1.8, 4.0)].into_iter().enumerate()
            {
                let at = corner + dvec3(x + random.f64() - 0.5, 0.0, z + random.f64() - 0.5);
                let (turn, size) = (DQuat::from_rotation_y(random.f64() * 3.0), 0.3 + random.f64() * 0.8);
                scene = match item % 3 {
                    0 => scene.slab(at + DVec3::Y * size / 2.0, DVec3::splat(size), turn),
                    1 => scene.slab(at + DVec3::Y * 0.75, dvec3(1.4, 0.06, 0.8), turn),
                    _ => scene.with(
                        Shape::Cylinder { radius: 0.3, height: 0.9 },
                        DAffine3::from_translation(at + DVec3::Y * 0.45),
                    ),
                };
            }
        }
        scene
    }
}

/// Hills with bumps on them, nowhere steeper than about 30°.
pub fn terrain_height(x: f64, z: f64) -> f64 {
    1.5 * (x * 0.15).sin() * (z * 0.13).cos() + 0.15 * (x * 1.3 + z * 0.4).sin() + 0.15 * (z * 1.1 - x * 0.5).sin()
}

/// A track of `seconds` whose pose is `pose` of the share of the loop that has passed.
pub fn track(seconds: f64, pose: impl Fn(f32) -> (Vec3, glam::Quat)) -> Motion {
    let poses =
        (0..=240u8).map(|index| pose(f32::from(index) / 240.0)).map(|(position, rotation)| Pose { position, rotation });
    Motion::Track(Track { seconds, poses: poses.collect() }.into())
}

/// There and back by `travel` in `seconds`, at a steady speed.
pub fn shuttle(travel: Vec3, seconds: f64) -> Motion {
    track(seconds, |share| (travel * (1.0 - (1.0 - 2.0 * share).abs()), glam::Quat::IDENTITY))
}
