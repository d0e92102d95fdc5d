use godot::prelude::*;

struct Surefoot;

#[gdextension]
unsafe impl ExtensionLibrary for Surefoot {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            crate::log::route_to_godot();
        }
    }
}
