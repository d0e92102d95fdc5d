extends "res://case.gd"


func test_walking_gives_the_simulated_position_and_velocity():
	var world = make_world()
	var mover = add_mover(world)
	mover.set_input(FORWARD, PI / 2, 0.5, 0)
	world.step(8)
	near(mover.velocity, Vector3(-5.08, 0, 0), 1e-5)
	var start = mover.global_position
	world.step(60)
	near(mover.global_position - start, Vector3(-5.08, 0, 0), 1e-4)
	near(-mover.global_basis.z, Vector3.LEFT)
	near(mover.get_eye_transform().origin, mover.global_position + Vector3.UP * 1.63)
	near(-mover.get_eye_transform().basis.z.y, sin(0.5))
	check(mover.is_on_floor())
	equal([world.get_stats().tick, world.get_movers(), world.get_local_mover()], [68, [mover], mover])


func test_the_recorded_run_gives_the_pinned_hash():
	var world = make_world(false)
	var map = SurefootMap.new()
	map.name = "Map"
	map.path = "res://maps/test.ron"
	world.add_child(map)
	world.player_scene = PLAYER
	var lines = FileAccess.get_file_as_string("res://recorded_run.txt").split("\n", false).slice(2)
	for line in lines.slice(1):
		var numbers = line.split_floats(" ")
		world.get_local_mover().set_input(Vector2(numbers[1], numbers[2]), numbers[3], numbers[4], numbers[5])
		world.step(numbers[0])
	equal(world.get_stats().state_hash, lines[0])


func test_signals_fire_once_on_the_tick_that_caused_them():
	var world = make_world()
	var mover = add_mover(world)
	var jumps = record(mover.jumped)
	var landings = []
	mover.landed.connect(func(speed): landings.append([speed, world.get_stats().tick, mover.global_position.y]))
	mover.set_input(Vector2.ZERO, 0, 0, CharacterMover.BUTTON_JUMP)
	world.step(200)
	equal([jumps.size(), landings.size()], [1, 1])
	near(landings[0][0], sqrt(2 * 20.32 * 1.143), 0.35)
	near(landings[0][1], 40, 1)
	near(landings[0][2], 0)


func test_teleport_impulse_freeze_scale_and_respawn():
	var world = make_world()
	var mover = add_mover(world, Vector3(1, 0, 2))
	world.step(1)
	equal(mover.teleport(Vector3(5, 3, 5), 1.0), OK)
	equal(mover.global_position, Vector3(5, 3, 5))
	mover.frozen = true
	world.step(30)
	equal(mover.global_position, Vector3(5, 3, 5))
	near(mover.get_yaw(), 1.0)
	mover.frozen = false
	world.step(60)
	mover.apply_impulse(Vector3.UP * 4)
	mover.apply_impulse(Vector3.UP * 6.16)
	world.step(30)
	near(mover.global_position.y, 10.16 * 10.16 / (2 * 20.32))
	mover.body_scale = 2
	mover.respawn()
	world.step(1)
	near(mover.global_position, Vector3(1, 0, 2))
	near(mover.get_hull_height(), 3.66)
	mover.global_position = Vector3(-4, 0, 0)
	world.step(5)
	near(mover.global_position, Vector3(-4, 0, 0))


func test_non_finite_values_are_refused_and_change_nothing():
	var world = make_world()
	var mover = add_mover(world)
	for what in ["teleport", "apply_impulse", "velocity", "body_scale", "set_input"]:
		expect_log(what + " on")
	equal(mover.teleport(Vector3(NAN, 0, 0)), ERR_INVALID_PARAMETER)
	equal(mover.teleport(Vector3.ONE, INF), ERR_INVALID_PARAMETER)
	equal(world.get_diagnostics().map(func(it): return [it.code, it.count]), [["call-refused", 2]])
	equal(mover.apply_impulse(Vector3.INF), ERR_INVALID_PARAMETER)
	mover.velocity = Vector3(0, NAN, 0)
	mover.body_scale = NAN
	mover.set_input(FORWARD, NAN, 0, 0)
	world.step(10)
	near(mover.global_position, Vector3.ZERO, 1e-6)
	equal([mover.velocity, mover.body_scale], [Vector3.ZERO, 1.0])


func test_a_fall_past_the_kill_height_respawns():
	var world = make_world(false)
	var mover = add_mover(world, Vector3(1, 2, 3))
	var falls = record(mover.fell)
	world.execute("world.killHeight -5")
	world.step(51)
	equal(falls.size(), 1)
	near(mover.global_position, Vector3(1, 2, 3), 0.05)


func test_areas_and_rays_see_a_mover():
	var world = make_world()
	var mover = add_mover(world, Vector3(0, 0, 5))
	var area = add_box(world, Vector3(0, 1.5, 0), Vector3.ONE, Area3D.new())
	var entered = record(area.body_entered)
	world.auto_step = true
	mover.set_input(FORWARD, 0, 0, 0)
	await frames(90)
	equal(entered, [[mover]])
	check(mover.global_position.z < -1, "an area blocks nobody")
	for case in [[0, true], [CharacterMover.BUTTON_CROUCH, false]]:
		mover.set_input(Vector2.ZERO, 0, 0, case[0])
		await frames(40)
		var chest = mover.global_position + Vector3.UP * 1.3
		var ray = PhysicsRayQueryParameters3D.create(chest + Vector3.RIGHT * 5, chest)
		equal(world.get_world_3d().direct_space_state.intersect_ray(ray).get("collider") == mover, case[1])


func test_a_world_simulates_in_its_own_axes_beside_another():
	var worlds = [make_world(), make_world()]
	worlds[1].position = Vector3(500, 30, 0)
	worlds[1].execute("world.maxSpeed 2")
	for world in worlds:
		add_mover(world).set_input(FORWARD, 0, 0, 0)
		world.step(60)
	near(worlds[0].get_local_mover().velocity.z, -5.08)
	near(worlds[1].get_local_mover().velocity.z, -2)
	near(worlds[1].get_local_mover().global_position, Vector3(500, 30, -2), 0.3)


func test_a_turned_world_or_parent_walks_like_any_other():
	for turns_world in [true, false]:
		var world = make_world()
		var parent = Node3D.new()
		world.add_child(parent)
		(world if turns_world else parent).transform = Transform3D(Basis(Vector3.UP, 1), Vector3(10.3, 0, 3.7))
		var mover = add_mover(parent)
		mover.set_input(FORWARD, 0, 0, 0)
		for tick in 60:
			world.step(1)
		near(mover.velocity.length(), 5.08)
		mover.rotation.y += 0.5
		world.step(1)
		near(mover.get_yaw(), 0.5)


func test_a_game_script_with_its_own_callbacks_leaves_ours_working():
	var scripted = func(node):
		var script = GDScript.new()
		script.source_code = "extends %s\n" % node.get_class()
		for callback in ["_enter_tree()", "_ready()", "_process(_delta)", "_exit_tree()"]:
			script.source_code += "func %s:\n\tpass\n" % callback
		script.reload()
		node.set_script(script)
		return node
	var world = scripted.call(SurefootWorld.new())
	var mover = scripted.call(CharacterMover.new())
	world.add_child(mover)
	add_child(world)
	await frames(30)
	check(mover.global_position.y < -1)


func test_handlers_may_call_back_and_free_things():
	var world = make_world()
	var movers = [add_mover(world), add_mover(world, Vector3(3, 0, 0))]
	movers[0].jumped.connect(
		func():
			movers[1].free()
			world.get_node("Floor").queue_free()
			check(world.execute("world.gravity 0").ok)
			expect_log("in the middle of a tick")
			world.step(1)
			movers[0].teleport(Vector3(9, 9, 9))
	)
	for mover in movers:
		mover.set_input(Vector2.ZERO, 0, 0, CharacterMover.BUTTON_JUMP)
	world.step(10)
	equal([movers[0].global_position, world.get_movers().size()], [Vector3(9, 9, 9), 1])
