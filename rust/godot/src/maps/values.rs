//! A script's values as RON, for patches.

use godot::prelude::*;
use surefoot_sim::map::{Patch, quote};

const MAX_DEPTH: usize = 8;

fn ron(value: &Variant, depth: usize) -> Result<String, String> {
    let tuple = |numbers: [f32; 3]| format!("({}, {}, {})", numbers[0], numbers[1], numbers[2]);
    Ok(match value.get_type() {
        _ if depth > MAX_DEPTH => return Err(format!("its value is nested past the limit of {MAX_DEPTH} deep")),
        VariantType::BOOL | VariantType::INT => value.to_string(),
        VariantType::FLOAT => value.to::<f64>().to_string(),
        VariantType::STRING | VariantType::STRING_NAME => quote(&value.to_string()),
        VariantType::VECTOR2 | VariantType::VECTOR2I => value.to_string(),
        VariantType::VECTOR3 => tuple(value.to::<Vector3>().to_array()),
        VariantType::VECTOR3I => tuple(value.to::<Vector3i>().to_vector3().to_array()),
        VariantType::COLOR => tuple([value.to::<Color>().r, value.to::<Color>().g, value.to::<Color>().b]),
        VariantType::ARRAY => {
            let items = value
                .to::<AnyArray>()
                .iter_shared()
                .map(|item| ron(&item, depth + 1))
                .collect::<Result<Vec<_>, _>>()?;
            let is_list = items.first().is_none_or(|first| first.contains(':'));
            if is_list { format!("[{}]", items.join(", ")) } else { format!("({})", items.join(", ")) }
        }
        VariantType::DICTIONARY => {
            let field = |(key, item): (Variant, Variant)| match key.to_string() {
                key if key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => {
                    Ok(format!("{key}: {}", ron(&item, depth + 1)?))
                }
                key => Err(format!("\"{key}\" is not the name of a field")),
            };
            format!(
                "({})",
                value.to::<AnyDictionary>().iter_shared().map(field).collect::<Result<Vec<_>, _>>()?.join(", ")
            )
        }
        other => {
            return Err(format!(
                "a map cannot hold a value of type {}",
                godot::global::type_string(other.ord().into())
            ));
        }
    })
}

/// From values by path, in which `null` removes.
pub fn patches(values: &AnyDictionary) -> Result<Vec<Patch>, String> {
    let patch = |(path, value): (Variant, Variant)| {
        let text = (!value.is_nil()).then(|| ron(&value, 0)).transpose().map_err(|cause| format!("{path}: {cause}"))?;
        Ok((path.to_string(), text))
    };
    values.iter_shared().map(patch).collect()
}
