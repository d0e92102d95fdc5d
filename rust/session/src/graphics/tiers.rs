//! What each tier gives up, beside the game's own settings.

use surefoot_prefs::{choices, preferences};

choices! {
    /// One of the [`TIERS`], or whichever the governor picks.
    pub enum Choice {
        Full = "full",
        High = "high",
        Medium = "medium",
        Low = "low",
        Lowest = "lowest",
        Auto = "auto",
    }
}

preferences! {
    /// The `client.graphics.*` preferences.
    pub struct GraphicsPrefs {
        "Graphics" =>
        /// How much a SurefootGovernor gives up for speed. With auto it goes by how long frames take.
        tier: Choice = Choice::Auto, "client.graphics.tier" OPTION;
    }
}

/// What one step of graphics gives up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tier {
    pub name: &'static str,
    /// The share of the 3D picture's width and height.
    pub resolution: f32,
    /// Multisampling, ambient occlusion, reflections and volumetric fog.
    pub has_effects: bool,
    /// What the threshold for a mesh's level of detail is multiplied by.
    pub coarseness: f32,
    /// What the side of a shadow atlas is divided by.
    shadow_divisor: u32,
    /// What the number of lights that may cast shadows is divided by.
    pub light_divisor: u32,
}

const fn tier(
    name: &'static str,
    resolution: f32,
    has_effects: bool,
    coarseness: f32,
    [shadow_divisor, light_divisor]: [u32; 2],
) -> Tier {
    Tier { name, resolution, has_effects, coarseness, shadow_divisor, light_divisor }
}

/// Best first.
pub const TIERS: [Tier; 5] = [
    tier("full", 1.0, true, 1.0, [1, 1]),
    tier("high", 0.85, true, 1.5, [1, 2]),
    tier("medium", 0.75, false, 2.0, [2, 4]),
    tier("low", 0.6, false, 3.0, [4, 8]),
    tier("lowest", 0.5, false, 4.0, [4, 16]),
];

impl Tier {
    /// The side of an atlas that the game made `own` texels wide, on a device whose textures end at `limit`. Also returns
    /// how much wider that makes a texel, which is what a depth bias is to be multiplied by.
    pub fn shadow_atlas(&self, own: u32, limit: u32) -> (u32, f32) {
        const SMALLEST: u32 = 512;
        // Godot rounds a side up in this way.
        let own = own.checked_next_power_of_two().filter(|_| own > 0).unwrap_or(0);
        let side = (own / self.shadow_divisor).max(own.min(SMALLEST)).min(1 << limit.max(1).ilog2());
        (side, if side == 0 { 1.0 } else { own as f32 / side as f32 })
    }
}

/// Which lights may cast shadows. Each comes with how far away it is, and whether it does now. The nearest do, but one
/// keeps its place until another is clearly nearer.
pub fn grant_shadows(lights: &[(f32, bool)], budget: usize) -> Vec<bool> {
    let rank = |index: usize| lights[index].0 * if lights[index].1 { 0.75 } else { 1.0 };
    let (mut order, mut granted) = (Vec::from_iter(0..lights.len()), vec![false; lights.len()]);
    order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    order.into_iter().take(budget).for_each(|index| granted[index] = true);
    granted
}
