//! Exported collections that are typed in the inspector, yet take a plain literal from a script as Godot's own do.
//! godot-rust's typed collections refuse one.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

macro_rules! loose {
    ($name:ident: $typed:ty as $any:ty, $upcast:ident) => {
        pub struct $name(pub $any);

        impl Default for $name {
            fn default() -> Self {
                Self(<$typed>::new().$upcast())
            }
        }

        impl GodotConvert for $name {
            type Via = $any;

            fn godot_shape() -> GodotShape {
                <$typed>::godot_shape()
            }
        }

        impl Var for $name {
            type PubType = $any;

            fn var_get(field: &Self) -> $any {
                field.0.clone()
            }

            fn var_set(field: &mut Self, value: $any) {
                field.0 = value;
            }

            fn var_pub_get(field: &Self) -> $any {
                Self::var_get(field)
            }

            fn var_pub_set(field: &mut Self, value: $any) {
                Self::var_set(field, value);
            }
        }

        impl Export for $name {}
    };
}

loose!(Scenes: Array<Option<Gd<PackedScene>>> as AnyArray, upcast_any_array);
loose!(MaterialsByName: Dictionary<GString, Option<Gd<super::surface::SurefootMaterial>>> as AnyDictionary, upcast_any_dictionary);
loose!(ScenesByName: Dictionary<GString, Option<Gd<PackedScene>>> as AnyDictionary, upcast_any_dictionary);
