extends "res://game_case.gd"
## What scripts can do on a tick: input, triggers, queries, and anything reckless.


func _player(source, others = []):
	var mover = CharacterMover.new()
	mover.buttons = ["use"]
	mover.axes = ["throttle"]
	return scene(mover, [actor(source)] + others)


func _offline(source, scenes = []):
	var world = make_world()
	world.player_scene = _player(source)
	world.spawnable_scenes = scenes
	world.step(0)
	return world


func test_buttons_and_axes_come_from_devices_and_scripts_and_zero_arrives():
	var source = """
var presses = 0
var throttle = 9.0
var luck = 0.0
func _tick(tick):
	presses += int(tick.is_just_pressed("use"))
	throttle = tick.get_axis("throttle")
	luck = tick.randf()
	tick.mover.speed_scale = 1.0 + throttle
"""
	var worlds = pair([], _player(source))
	worlds[0].local_player = false
	var mover = await join(worlds[1], host(worlds[0]))
	var truth = worlds[0].get_player_mover(mover.player_id).get_child(0)
	for action in ["use", "throttle_negative"]:
		InputMap.add_action(action)
		Input.action_press(action, 0.5)
	await frames(30)
	equal([truth.presses, truth.throttle], [1, -0.5])
	for action in ["use", "throttle_negative"]:
		Input.action_release(action)
	await frames(30)
	equal(truth.throttle, 0.0)
	["use", "throttle_negative"].map(InputMap.erase_action)
	mover.set_button("use", true)
	mover.set_axis("throttle", 1.0)
	for frame in 60:
		mover.set_input(FORWARD, 0, 0, 0)
		await frames(1)
	near(mover.velocity.z, -10.16)
	equal([truth.presses, worlds[1].get_stats().corrections], [2, 0])
	check(truth.luck > 0 and truth.luck < 1 and truth.luck != mover.get_child(0).luck)


func test_a_trigger_teleports_without_a_correction_and_a_thin_one_is_not_missed():
	var worlds = pair()
	var heard = []
	for world in worlds:
		var portal = shaped(SurefootTrigger.new(), Vector3(9, 4, 1), Vector3(0, 2, -5))
		var film = shaped(SurefootTrigger.new(), Vector3(9, 0.01, 9), Vector3(50, 30, 0))
		portal.mover_entered.connect(func(mover, _tick): mover.teleport(Vector3(50, 400, 0), 1.0))
		heard.append([record(film.mover_entered), record(film.mover_exited)])
		world.add_child(portal, true)
		world.add_child(film, true)
	worlds[0].local_player = false
	worlds[0].execute("world.topSpeed 1000; world.gravity 200")
	var mover = await join(worlds[1], host(worlds[0]))
	mover.set_input(FORWARD, 0, 0, 0)
	await until(func(): return mover.global_position.y > 100)
	near(mover.get_yaw(), 1.0)
	await until(mover.is_on_floor)
	await frames(30)
	equal(heard.map(func(both): return both.map(func(it): return it.size())), [[1, 1], [1, 1]])
	equal(worlds[1].get_stats().corrections, 0)


func test_queries_return_nodes():
	var eye = shaped(SurefootHitbox.new(), Vector3.ONE * 0.4, Vector3.UP)
	eye.name = "Eye"
	eye.collision_layer = 2
	var turret = scene(Node3D.new(), [eye])
	var world = make_world()
	world.spawnable_scenes = [turret]
	var mover = add_mover(world, Vector3(0, 0, -5))
	var crate = add_box(world, Vector3(5, 0.5, 0), Vector3.ONE, SurefootProp.new())
	var spawned = world.spawn(turret, at(0, 0, -9))
	world.step(30)
	var hit = world.cast_ray(Vector3.UP, Vector3(0, 1, -20))
	equal([hit.node, hit.mover, hit.hitbox], [mover, mover, &""])
	near(hit.position, Vector3(0, 1, -4.6))
	near(hit.normal, Vector3.BACK)
	for past in [mover.cast_ray(Vector3.UP, Vector3(0, 1, -20)), world.cast_ray(Vector3.UP, Vector3(0, 1, -20), 2)]:
		equal([past.node, past.mover, past.hitbox], [spawned, null, &"Eye"])
		near(past.distance, 8.8)
	hit = world.cast_sphere(Vector3(0, 0.5, 0), Vector3(9, 0.5, 0), 0.25)
	equal(hit.node, crate)
	near(hit.distance, 4.25, 0.01)
	equal(world.cast_ray(Vector3.UP, Vector3.DOWN).node, world.get_node("Floor"))
	equal(world.cast_ray(Vector3.UP, Vector3.UP * 9), null)
	equal(world.overlap_sphere(Vector3(0, 1, -7), 1.9), [mover, spawned, world.get_node("Floor")])
	equal(world.overlap_sphere(Vector3(0, 1, -7), 0.9), [])
	expect_log("finite points")
	equal(world.cast_ray(Vector3.INF, Vector3.ZERO), null)


func test_a_hitbox_on_an_animated_bone_is_rewound():
	var arm = shaped(SurefootHitbox.new(), Vector3.ONE * 0.2)
	var socket = BoneAttachment3D.new()
	var skeleton = Skeleton3D.new()
	var mill = actor(
		"func _tick(tick):\n\tget_child(0).set_bone_pose_position(0, Vector3(sin(tick.number / 30.0), 2, 0))"
	)
	skeleton.add_bone("arm")
	socket.bone_name = "arm"
	mill.add_child(skeleton)
	skeleton.add_child(socket)
	socket.add_child(arm)
	for node in [skeleton, socket, arm]:
		node.owner = mill
	mill = scene(mill)
	var worlds = pair([mill])
	var mover = await join(worlds[1], host(worlds[0]))
	var hitbox = worlds[0].spawn(mill, at(0, 0, -9)).find_children("", "SurefootHitbox")[0]
	await frames(120)
	await until(func(): return absf(hitbox.global_position.x) < 0.03)
	var shooter = worlds[0].get_player_mover(mover.player_id)
	var finds = func(asker, x): return asker.cast_ray(Vector3(x, 2, -5), Vector3(x, 2, -20)) != null
	check(finds.call(worlds[0], 0.0) and not finds.call(shooter, 0.0))
	check([-0.6, -0.45, -0.3, 0.3, 0.45, 0.6].any(func(x): return finds.call(shooter, x)))


func test_a_client_takes_back_what_its_tick_did_to_another():
	var source = """
var health = 100
func _tick(tick):
	if not tick.is_server:
		for node in tick.mover.overlap_sphere(global_position, 9):
			if node is CharacterMover and node != tick.mover:
				node.get_child(0).health -= 1
				node.apply_impulse(Vector3.UP)
"""
	var worlds = pair([], _player(source))
	await join(worlds[1], host(worlds[0]))
	await frames(30)
	equal(worlds[1].get_player_mover(1).get_child(0).health, 100)


func test_a_tick_may_do_anything():
	var deeds = [
		"tick.mover.queue_free()",
		"get_world().spawn_player(1)",
		"get_world().leave()",
		"get_world().execute('restart')",
		"tick.spawn(get_world().spawnable_scenes[0], transform).free()",
		"if tick.is_server: get_world().spawn(get_world().spawnable_scenes[0]).free()",
		"for other in get_world().get_movers().filter(func(it): return it != tick.mover): other.free()",
		"get_world().queue_free(); get_world().get_parent().remove_child(get_world())",
		"get_world().queue_free()",
		"despawn()",
		"tick.mover.get_parent().remove_child(tick.mover); tick.mover.queue_free()",
	]
	for deed in deeds:
		var source = "var _is_due = false\nfunc _tick(tick):\n\tif _is_due:\n\t\t_is_due = false\n\t\t" + deed
		for side in 1 if "spawn_player" in deed else 2:
			var worlds = pair([scene(actor("func _tick(_tick):\n\tpass"))], _player(source))
			await join(worlds[1], host(worlds[0]))
			var script = worlds[side].get_local_mover().get_child(0)
			script._is_due = true
			await frames(20)
			check(not is_instance_valid(script) or not script._is_due, deed)


func test_a_kept_tick_and_an_unknown_name_are_refused():
	var thing = scene(Node3D.new())
	var world = _offline("var _kept\nfunc _tick(tick):\n\t_kept = tick\n\ttick.is_pressed('fier')", [thing])
	expect_log('has no button "fier"')
	world.step(5)
	expect_log("its tick is over")
	equal(world.get_local_mover().get_child(0)._kept.spawn(thing, at(0)), null)


func test_a_third_person_camera_stops_at_walls_and_the_body_faces_its_way():
	var world = make_world()
	world.player_scene = load("res://addons/surefoot/scenes/third_person_player.tscn")
	world.auto_step = true
	var mover = world.get_local_mover()
	var camera = mover.get_node("Camera")
	await frames(30)
	near(camera.global_position, Vector3(0, 1.63, 0) + camera.orbit_offset)
	var wall = add_box(world, Vector3(0, 2, 2), Vector3(90, 9, 1))
	await frames(2)
	near(camera.global_position.z, 1.25)
	wall.free()
	mover.set_input(Vector2.LEFT, 0, 0, 0)
	await frames(60)
	near(camera.global_position.z, camera.orbit_offset.z)
	near(Vector3(mover.get_facing(), mover.get_yaw(), 0), Vector3(PI / 2, 0, 0))
	near(mover.get_local_velocity(), Vector3(0, 0, -5.08), 0.01)


func test_a_spectator_flies_and_follows_each_mover_in_turn():
	var world = make_world()
	var movers = [add_mover(world, Vector3(9, 0, 0)), add_mover(world, Vector3(-9, 0, 0))]
	var camera = SurefootSpectator.new()
	world.add_child(camera)
	camera.make_current()
	await frames(2)
	Input.action_press("surefoot_move_forward")
	await frames(60)
	Input.action_release("surefoot_move_forward")
	near(camera.position, Vector3(0, 0, -10), 0.2)
	for mover in movers:
		camera.follow_next()
		await frames(2)
		near(camera.position, mover.position + Vector3(0, 1.63, 3))
	movers[1].free()
	await frames(2)
	equal(camera.target, null)


func test_a_pickup_that_goes_and_a_mover_that_dies_play_their_effects_once():
	var source = """
var taken = 0
var friends = []
func _tick(tick):
	friends = [{"self": tick.mover}]
	if tick.is_just_pressed("use"):
		tick.play_effect(get_world().spawnable_scenes[0], transform)
		despawn()
"""
	var take = """
func _ready():
	get_child(0).mover_entered.connect(func(mover, tick):
		mover.get_child(0).taken += 1
		tick.play_effect(get_world().spawnable_scenes[0], transform)
		despawn())
"""
	var pickup = scene(actor(take), [shaped(SurefootTrigger.new(), Vector3.ONE * 2)])
	var worlds = pair([scene(Node3D.new()), pickup], _player(source))
	worlds[0].local_player = false
	var mover = await join(worlds[1], host(worlds[0]))
	worlds[0].spawn(pickup, at(0, 1, -4))
	mover.set_input(FORWARD, 0, 0, 0)
	await frames(120)
	equal([mover.get_child(0).taken, worlds[1].get_stats().corrections, entities(worlds[1])], [1, 0, []])
	mover.set_button("use", true)
	await frames(60)
	equal([worlds[1].get_local_mover(), worlds[1].get_node("Scenery").get_child_count()], [null, 2])


func test_a_player_whose_names_differ_is_told_which():
	var cases = [
		["var health = 1\nvar extra = 2", ["use"], ["throttle"], "variables"],
		["var armour = 1", ["use"], ["throttle"], "variables"],
		["var health = 1", ["dash", "use"], ["throttle"], "buttons"],
		["var health = 1", ["use"], ["brake"], "axes"],
		["var health = 1\nvar _own = 2", ["use", "dash"], [], ""],
	]
	for case in cases:
		var worlds = pair([], _player("var health = 1"))
		var mover = CharacterMover.new()
		mover.buttons = case[1]
		mover.axes = case[2]
		worlds[1].player_scene = scene(mover, [actor(case[0])])
		worlds[0].local_player = false
		var reasons = record(worlds[1].disconnected)
		if case[3] == "variables":
			expect_log("is not sent its variables")
		await join(worlds[1], host(worlds[0]))
		await frames(30)
		var reason = "This game's player has other %s than the server's. Use the same version of the game." % case[3]
		equal(reasons, [[reason]] if case[3] else [])


func test_a_signal_may_free_its_source_or_the_world():
	for round in 12:
		var world = make_world()
		var trigger = shaped(SurefootTrigger.new(), Vector3.ONE)
		var mover = add_mover(world, Vector3.UP)
		var doomed = [trigger, world, mover][round % 3]
		world.add_child(trigger)
		(mover.landed if round % 2 else trigger.mover_entered).connect(func(..._all): doomed.free())
		world.auto_step = true
		await frames(40)
		check(not is_instance_valid(doomed))


func test_the_order_of_scenes_is_free_and_a_physics_body_is_not_predicted():
	var scenes = [load("res://tutorial/rocket.tscn"), load("res://tutorial/flash.tscn"), scene(RigidBody3D.new())]
	var worlds = pair(scenes)
	worlds[1].spawnable_scenes = [scenes[1], scenes[0]]
	await join(worlds[1], host(worlds[0]))
	var shown = record(worlds[1].get_node("Scenery").child_entered_tree)
	worlds[0].play_effect(scenes[1], at(0))
	await until(func(): return shown)
	equal(shown[0][0].scene_file_path, scenes[1].resource_path)
	expect_log("cannot be predicted")
	_offline("func _tick(tick):\n\ttick.spawn(get_world().spawnable_scenes[2], transform)", scenes).step(1)
