extends "res://case.gd"
## Spawning, and the ready-made player with its devices.


func _player():
	var world = make_world()
	world.player_scene = PLAYER
	world.auto_step = true
	await frames(2)
	return world.get_local_mover()


func _key(code, pressed):
	var event = InputEventKey.new()
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)


func _axis(axis, value):
	var event = InputEventJoypadMotion.new()
	event.device = 2
	event.axis = axis
	event.axis_value = value
	Input.parse_input_event(event)


func test_keys_work_in_a_project_without_actions():
	var mover = await _player()
	var jumps = record(mover.jumped)
	_key(KEY_W, true)
	_key(KEY_SHIFT, true)
	await frames(30)
	near(mover.velocity, Vector3(0, 0, -10.16))
	for code in [KEY_W, KEY_SHIFT]:
		_key(code, false)
	_key(KEY_SPACE, true)
	_key(KEY_SPACE, false)
	await frames(120)
	equal([jumps.size(), mover.velocity], [1, Vector3.ZERO], "a tap within one frame is one jump")


func test_a_gamepad_walks_and_looks():
	var mover = await _player()
	_axis(JOY_AXIS_LEFT_X, 1)
	await frames(30)
	near(mover.velocity, Vector3(5.08, 0, 0))
	_axis(JOY_AXIS_LEFT_X, 0)
	_axis(JOY_AXIS_RIGHT_X, -1)
	await frames(15)
	_axis(JOY_AXIS_RIGHT_X, 0)
	await frames(2)
	near(mover.get_yaw(), deg_to_rad(200.0 / 4), 0.06)


func test_a_projects_own_action_replaces_ours():
	var mover = await _player()
	var event = InputEventKey.new()
	event.physical_keycode = KEY_I
	InputMap.add_action("move_forward")
	InputMap.action_add_event("move_forward", event)
	for case in [[KEY_W, 0], [KEY_I, -5.08]]:
		_key(case[0], true)
		await frames(30)
		near(mover.velocity.z, case[1])
		_key(case[0], false)
	await frames(2)
	InputMap.erase_action("move_forward")


func test_typing_in_a_field_does_not_walk():
	var mover = await _player()
	var field = LineEdit.new()
	add_child(field)
	field.grab_focus()
	_key(KEY_W, true)
	await frames(10)
	_key(KEY_W, false)
	equal(mover.velocity, Vector3.ZERO)


func test_the_camera_smooths_a_step_and_the_aim_and_ears_do_not():
	var mover = await _player()
	var camera = get_viewport().get_camera_3d()
	equal(camera, mover.get_node("Camera"))
	add_box(mover.get_parent().get_parent(), Vector3(0, 0, -22), Vector3(9, 1, 40))
	mover.set_input(FORWARD, 0, 0, 0)
	await until(func(): return mover.global_position.y > 0.49)
	near(mover.get_eye_transform().origin.y, 2.13)
	near(get_viewport().get_audio_listener_3d().global_position.y, 2.13)
	near(camera.global_position.y, 1.63 + 5.08 / 60 * tan(acos(0.7)), 0.01)
	await frames(10)
	near(camera.global_position.y, 2.13)


func test_a_player_takes_the_first_spawn_point():
	var world = make_world()
	for x in [4, 8]:
		var spawn = SurefootSpawn.new()
		spawn.position.x = x
		spawn.rotation.y = 1
		world.add_child(spawn)
	world.player_scene = PLAYER
	var added = record(world.mover_added)
	var mover = world.get_local_mover()
	equal([mover.player_id, mover.player_name, mover.is_local(), added], [1, "Player", true, [[mover]]])
	near(mover.global_position, Vector3(4, 0, 0))
	world.step(1)
	near(mover.get_yaw(), 1)


func test_the_callback_chooses_scene_and_place():
	var world = make_world()
	var bare = CharacterMover.new()
	var scene = PackedScene.new()
	scene.pack(bare)
	bare.free()
	world.player_scene = PLAYER
	world.spawnable_scenes = [scene]
	world.spawn_callback = func(id): return {"scene": scene, "position": Vector3(id, 0, 7), "yaw": 2}
	var first = world.get_local_mover()
	equal([first.get_child_count(), first.global_position], [0, Vector3(1, 0, 7)])
	world.spawn_callback = func(_id): return {"position": Vector3(9, 0, 9)}
	first.respawn()
	world.step(1)
	near(first.global_position, Vector3(9, 0, 9))
	var second = world.spawn_player(1)
	check(second.has_node("Camera") and first.is_queued_for_deletion())
	equal([world.get_movers(), second.name], [[second], &"1"])


func test_a_wrong_player_scene_or_callback_is_named():
	var world = make_world()
	var wrong = Node3D.new()
	world.player_scene = PackedScene.new()
	world.player_scene.pack(wrong)
	wrong.free()
	world.spawn_callback = func(_id): return {"pos": Vector3.ZERO}
	expect_log('not "pos"')
	expect_log("has a Node3D at its root, not a CharacterMover")
	equal(world.get_local_mover(), null)
