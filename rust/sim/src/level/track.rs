use super::{LevelError, Pose, shape::in_range, within};
use glam::DAffine3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// The most poses in a track: over half an hour at 60 a second.
pub const MAX_TRACK_POSES: usize = 1 << 17;

/// A platform's looping motion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// The length of one loop.
    pub seconds: f64,
    /// Evenly spaced, the first at the loop's start and the last at its end.
    pub poses: Vec<Pose>,
}

impl Track {
    pub fn validate(&self) -> Result<(), LevelError> {
        within("poses in a track", self.poses.len(), MAX_TRACK_POSES)?;
        if self.poses.len() < 2 || !(1.0e-3..=1.0e6).contains(&self.seconds) {
            return Err(LevelError::OutOfRange("track's length"));
        }
        let is_valid = |pose: &Pose| in_range(pose.position) && pose.rotation.is_normalized();
        if self.poses.iter().all(is_valid) { Ok(()) } else { Err(LevelError::OutOfRange("track")) }
    }

    /// The pose at `time`, in seconds since the world began.
    pub fn pose_at(&self, time: f64) -> DAffine3 {
        let spans = self.poses.len() - 1;
        let along = time.rem_euclid(self.seconds) / self.seconds * spans as f64;
        let index = (along as usize).min(spans - 1);
        let (from, to, fraction) = (self.poses[index], self.poses[index + 1], along - index as f64);
        let rotation = from.rotation.as_dquat().normalize().lerp(to.rotation.as_dquat().normalize(), fraction);
        DAffine3::from_rotation_translation(rotation, from.position.as_dvec3().lerp(to.position.as_dvec3(), fraction))
    }

    /// What takes a rider's place at `from` to its place at `to`. A jump back to the loop's start takes nobody along.
    pub fn motion(&self, from: f64, to: f64) -> DAffine3 {
        let wrapped = from.div_euclid(self.seconds) != to.div_euclid(self.seconds);
        if wrapped && !self.is_closed() { DAffine3::IDENTITY } else { self.pose_at(to) * self.pose_at(from).inverse() }
    }

    fn is_closed(&self) -> bool {
        const LARGEST_GAP_METRES: f32 = 0.01;
        const LEAST_ALIGNMENT: f32 = 0.9999;
        let (first, last) = (self.poses[0], self.poses[self.poses.len() - 1]);
        first.position.distance(last.position) < LARGEST_GAP_METRES
            && first.rotation.dot(last.rotation).abs() > LEAST_ALIGNMENT
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3Default) {
        hasher.update(&self.seconds.to_le_bytes());
        for pose in &self.poses {
            hasher.update(bytemuck::bytes_of(&pose.position));
            hasher.update(bytemuck::bytes_of(&pose.rotation));
        }
    }
}
