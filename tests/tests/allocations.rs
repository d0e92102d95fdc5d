use surefoot_tests::herd::{Herd, starts};
use surefoot_tests::scenes::Scene;

#[test]
fn a_step_allocates_nothing_once_its_buffers_have_grown() {
    for (scene, scale) in
        [(Scene::terrain(128), 1.0), (Scene::staircases(), 1.0), (Scene::interior(), 1.0), (Scene::terrain(512), 20.0)]
    {
        let starts = starts(&scene, 16, 96.0);
        let mut herd = Herd::new(&scene, &starts);
        herd.pawns.iter_mut().for_each(|pawn| pawn.wanted_scale = scale);
        let warming = allocation_counter::measure(|| (0..800).for_each(|_| herd.tick()));
        let running = allocation_counter::measure(|| (0..400).for_each(|_| herd.tick()));
        assert!(warming.count_total > 0 && running.count_total == 0, "{running:?}");
    }
}
