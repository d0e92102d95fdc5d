use super::Bounds;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

/// Leaves are padded by this many metres. The hierarchy splits by volume, of which a flat floor has none.
pub(super) const LEAF_PADDING: f32 = 0.002;

/// parry's own test is a call that cannot be inlined.
#[inline(always)]
pub(super) fn overlap(a: &Aabb, b: &Aabb) -> bool {
    (a.mins.cmple(b.maxs) & b.mins.cmple(a.maxs)).all()
}

#[inline(always)]
pub(super) fn meets(node: &BvhNode, aabb: &Aabb) -> bool {
    overlap(&Aabb { mins: node.mins(), maxs: node.maxs() }, aabb)
}

#[inline]
fn leaf(vertices: &[Vec3], corners: [u32; 3]) -> Aabb {
    let [a, b, c] = corners.map(|index| vertices[index as usize]);
    Aabb { mins: a.min(b).min(c) - LEAF_PADDING, maxs: a.max(b).max(c) + LEAF_PADDING }
}

/// A shape's triangles in its own axes, with a hierarchy to find them by.
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    surfaces: Vec<u8>,
    /// It is closed and convex, with its triangles anticlockwise from outside.
    pub solid: bool,
    pub(super) hierarchy: Bvh,
}

impl Mesh {
    /// Triangles that block from both sides. There must be at least one.
    pub fn open(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, surfaces: Vec<u8>) -> Self {
        let leaves = triangles.iter().map(|&corners| leaf(&vertices, corners));
        let hierarchy = Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate());
        Self { vertices, triangles, surfaces, solid: false, hierarchy }
    }

    /// The faces of a convex shape, wound either way. It is solid unless it is flat.
    pub(super) fn convex(vertices: Vec<Vec3>, mut triangles: Vec<[u32; 3]>) -> Self {
        const LEAST_THICKNESS_METRES: f64 = 1.0e-5;
        let centre = vertices.iter().map(|vertex| vertex.as_dvec3()).sum::<DVec3>() / vertices.len() as f64;
        let (mut volume, mut area) = (0.0, 0.0);
        for corners in &mut triangles {
            let [a, b, c] = corners.map(|index| vertices[index as usize].as_dvec3());
            let cross = (b - a).cross(c - a);
            if cross.dot(a - centre) < 0.0 {
                corners.swap(1, 2);
            }
            volume += cross.dot(a - centre).abs();
            area += cross.length();
        }
        Self { solid: volume > area * LEAST_THICKNESS_METRES, ..Self::open(vertices, triangles, Vec::new()) }
    }

    pub fn bounds(&self) -> Bounds {
        self.hierarchy.root_aabb().into()
    }

    /// A triangle's box, as the hierarchy has it.
    #[inline]
    pub(super) fn leaf(&self, triangle: u32) -> Aabb {
        leaf(&self.vertices, self.triangles[triangle as usize])
    }

    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [
            self.vertices[a as usize].as_dvec3(),
            self.vertices[b as usize].as_dvec3(),
            self.vertices[c as usize].as_dvec3(),
        ]
    }

    #[inline]
    pub fn surface(&self, triangle: u32) -> u8 {
        self.surfaces.get(triangle as usize).copied().unwrap_or(0)
    }

    /// For a mesh that lies flat at height 0: whether a triangle holds the point at this x and z.
    pub fn covers(&self, point: DVec2) -> bool {
        let aabb = Bounds::from(DVec3::new(point.x, 0.0, point.y)).to_aabb();
        self.hierarchy.leaves(|node| meets(node, &aabb)).any(|triangle| {
            let [a, b, c] = self.corners(triangle).map(|corner| corner.xz() - point);
            let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
            sides.iter().sum::<f64>() != 0.0
                && (sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0))
        })
    }

    pub(super) fn encloses(&self, point: DVec3) -> bool {
        self.bounds().contains(&point.into())
            && (0..self.triangles.len() as u32).all(|triangle| {
                let [a, b, c] = self.corners(triangle);
                (b - a).cross(c - a).dot(point - a) <= 0.0
            })
    }
}
