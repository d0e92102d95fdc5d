//! Which surface each piece of a node's collision has.

use super::changes::{Changes, Watch};
use super::shapes::corners;
use crate::nodes::surface::{SurefootMaterial, SurefootSurface};
use crate::report::{self, Code};
use glam::DAffine3;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{ArrayMesh, Material, Mesh, MeshInstance3D};
use godot::prelude::*;
use std::rc::Rc;
use surefoot_sim::level::{MAX_SURFACES, Surface};

/// The surfaces that apply to one node.
pub struct Palette {
    /// The first is for everything without a name.
    pub surfaces: Vec<Surface>,
    names: Vec<String>,
}

impl Palette {
    /// From the nearest `SurefootSurface` in or above `node`. `placement` turns a jump pad's launch.
    pub fn of(
        node: Gd<Node>,
        friction: Option<f32>,
        placement: &DAffine3,
        changes: &Changes,
        watches: &mut Vec<Rc<Watch>>,
    ) -> Self {
        let mut above =
            std::iter::successors(Some(node), |node| node.get_parent()).take_while(|_| changes.has_modifiers());
        let found = above.find_map(|node| changes.modifier::<SurefootSurface>(node.instance_id()));
        let found = found.as_ref().map(Gd::bind);
        let mut surface = |material: Option<Gd<SurefootMaterial>>| {
            watches.extend(material.as_ref().map(Watch::new));
            watches.extend(material.as_ref().and_then(|material| material.bind().water.as_ref().map(Watch::new)));
            let own = material.map(|material| material.bind().surface()).unwrap_or_default();
            Surface { grip: own.grip.or(friction), ..own }.turned(placement)
        };
        let first = surface(found.as_ref().and_then(|found| found.material.clone()));
        if let Some(found) = found.as_ref().filter(|found| found.by_name.0.len() >= MAX_SURFACES) {
            let fault = format!("has more than {} names in by_name, and the rest are ignored", MAX_SURFACES - 1);
            report::on_node(&found.base(), Code::NodeIdle, fault);
        }
        let named = found.iter().flat_map(|found| found.by_name.0.iter_shared()).take(MAX_SURFACES - 1);
        let (names, surfaces) = [(String::new(), first)]
            .into_iter()
            .chain(named.map(|(name, it)| (name.to_string(), surface(it.try_to().ok()))))
            .unzip();
        Self { surfaces, names }
    }

    pub fn index(&self, name: &str) -> u8 {
        self.names.iter().position(|known| known == name).unwrap_or(0) as u8
    }

    /// A surface index for each triangle of `mesh`, in the order of its faces. It is empty if no material is named.
    pub fn triangles(&self, mesh: &Gd<Mesh>, material: impl Fn(i32) -> Option<Gd<Material>>) -> Vec<u8> {
        let mut indices = Vec::new();
        let is_triangles = |part: &i32| {
            mesh.clone()
                .try_cast::<ArrayMesh>()
                .ok()
                .is_none_or(|mesh| mesh.surface_get_primitive_type(*part) == PrimitiveType::TRIANGLES)
        };
        for part in (0..mesh.get_surface_count()).filter(|_| self.names.len() > 1).filter(is_triangles) {
            let index = material(part).map_or(0, |material| self.index(&name_of(&material)));
            indices.resize(indices.len() + corners(mesh, part).len() / 3, index);
        }
        indices
    }

    /// As [`triangles`](Self::triangles), for a body whose concave shape was made from the mesh above or in it.
    pub fn triangles_of_body(&self, body: &Gd<Node3D>) -> Vec<u8> {
        if self.names.len() == 1 {
            return Vec::new();
        }
        let children = body.get_children();
        let drawn = body
            .get_parent()
            .into_iter()
            .chain(children.iter_shared())
            .find_map(|it| it.try_cast::<MeshInstance3D>().ok());
        drawn
            .and_then(|drawn| Some(self.triangles(&drawn.get_mesh()?, |part| drawn.get_active_material(part))))
            .unwrap_or_default()
    }
}

/// Its resource name, or else the name of its file.
fn name_of(material: &Gd<Material>) -> String {
    Some(material.get_name())
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| material.get_path().get_file().get_basename())
        .to_string()
}
