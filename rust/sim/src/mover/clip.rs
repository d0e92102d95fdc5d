use crate::collision::PARALLEL;
use glam::DVec3;

/// The most surfaces that one move slides along.
pub const MAX_PLANES: usize = 8;

/// The surfaces that a move has met.
#[derive(Clone, Copy, Default)]
pub struct Planes {
    normals: [DVec3; MAX_PLANES],
    count: usize,
}

/// A vector with all that led into the planes taken out.
pub struct Clipped {
    pub vector: DVec3,
    /// How many planes hold it: one is a slide, two a crease and three a stop.
    pub held_by: usize,
}

impl Planes {
    /// Adds a unit normal. When full, it replaces the latest.
    pub fn add(&mut self, normal: DVec3) {
        self.count = (self.count + 1).min(MAX_PLANES);
        self.normals[self.count - 1] = normal;
    }

    pub fn map(&self, change: impl Fn(DVec3) -> DVec3) -> Self {
        let mut changed = *self;
        changed.normals[..self.count].iter_mut().for_each(|normal| *normal = change(*normal));
        changed
    }

    /// The nearest vector to `wish` that leads into no plane.
    ///
    /// Clipping the original wish against all planes at once, not the last result against the next, is what keeps
    /// a pawn still in a corner.
    pub fn clip(&self, wish: DVec3) -> Clipped {
        let normals = &self.normals[..self.count];
        let is_free = |vector: &DVec3| {
            let tolerance = -0.5 * PARALLEL * vector.abs().element_sum();
            normals.iter().all(|normal| normal.dot(*vector) >= tolerance)
        };
        if is_free(&wish) {
            return Clipped { vector: wish, held_by: 0 };
        }
        let mut slides =
            normals.iter().filter(|normal| normal.dot(wish) < 0.0).map(|it| wish.reject_from_normalized(*it));
        if let Some(vector) = slides.find(is_free) {
            return Clipped { vector, held_by: 1 };
        }
        let creases =
            (0..normals.len()).flat_map(|first| (0..first).map(move |second| normals[first].cross(normals[second])));
        creases
            .filter_map(DVec3::try_normalize)
            .map(|crease| wish.project_onto_normalized(crease))
            .filter(is_free)
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .map_or(Clipped { vector: DVec3::ZERO, held_by: 3 }, |vector| Clipped { vector, held_by: 2 })
    }
}
