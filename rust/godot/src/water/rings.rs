//! The mesh that `water_surface.gdshader` lays around the camera.

use crate::maps::meshes;
use crate::shaders::shared;
use godot::classes::ArrayMesh;
use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use std::f64::consts::TAU;
use surefoot_sim::water::WaterBody;

/// From a ring's centre to its edge, as in the shader.
const RING_CELLS: i32 = 48;
const MAX_RINGS: f64 = 16.0;
/// How far the innermost ring's flat cells may be from the waves, in metres.
const ERROR_METRES: f64 = 0.0008;

/// The mesh for a body, and the size of its finest cells in metres.
pub fn for_body(body: &WaterBody) -> (Gd<ArrayMesh>, f64) {
    let curvature: f64 =
        body.waves.0.iter().map(|wave| wave.amplitude * wave.number.length_squared() * TAU * TAU).sum();
    // The camera may be at one end of the water, and a ring lags it by up to a cell.
    let coarsest = 2.0 * body.half_size.max_element() / f64::from(RING_CELLS - 2);
    let finest = (4.0 * ERROR_METRES / curvature).sqrt().clamp(coarsest / (MAX_RINGS - 1.0).exp2(), coarsest);
    let rings = (coarsest / finest).log2().ceil() as i32 + 1;
    (shared(&format!("{rings} rings"), || build(rings)), finest)
}

fn build(rings: i32) -> Gd<ArrayMesh> {
    const WIDTH: i32 = 2 * RING_CELLS + 1;
    let (mut vertices, mut indices) = (PackedVector3Array::new(), PackedInt32Array::new());
    let square = || (-RING_CELLS..=RING_CELLS).flat_map(|z| (-RING_CELLS..=RING_CELLS).map(move |x| (x, z)));
    for ring in 0..rings {
        for (index, (x, z)) in (vertices.len() as i32..).zip(square()) {
            vertices.push(Vector3::new(x as f32, ring as f32, z as f32));
            let is_hole = ring > 0 && [x, z].iter().all(|at| (-RING_CELLS / 2..RING_CELLS / 2).contains(at));
            if x < RING_CELLS && z < RING_CELLS && !is_hole {
                indices.extend([0, 1, WIDTH + 1, 0, WIDTH + 1, WIDTH].map(|offset| index + offset));
            }
        }
    }
    meshes::of_arrays([(ArrayType::VERTEX, vertices.to_variant()), (ArrayType::INDEX, indices.to_variant())])
}
