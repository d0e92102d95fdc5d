extends "res://case.gd"
## Materials and platforms.


func _surface(parent, properties):
	var surface = SurefootSurface.new()
	surface.material = SurefootMaterial.new()
	for property in properties:
		surface.material.set(property, properties[property])
	parent.add_child(surface)
	return surface


func _grip(world):
	var mover = add_mover(world)
	mover.set_input(FORWARD, 0, 0, 0)
	world.step(1)
	var grip = mover.velocity.length() / (10 * 5.08 / 60)
	mover.free()
	return grip


func test_grip_comes_from_the_nearest_material_and_follows_changes():
	var world = make_world()
	var floor_body = world.get_node("Floor")
	world.execute("world.surfaceFriction 0.9")
	near(_grip(world), 0.9)
	floor_body.physics_material_override = PhysicsMaterial.new()
	floor_body.physics_material_override.friction = 0.7
	near(_grip(world), 0.7)
	_surface(world, {"grip": 0.5})
	near(_grip(world), 0.5)
	var nearest = _surface(floor_body.get_node("Shape"), {"grip": 0.3})
	near(_grip(world), 0.3)
	nearest.material.grip = 0.2
	near(_grip(world), 0.2)
	nearest.free()
	near(_grip(world), 0.5)


func test_footsteps_name_their_surface():
	var world = make_world()
	_surface(world.get_node("Floor"), {"tag": "gravel"})
	var mover = add_mover(world)
	var steps = record(mover.footstep)
	mover.set_input(FORWARD, 0, 0, 0)
	world.step(80)
	equal(steps, [["gravel"], ["gravel"], ["gravel"]])


func test_a_climbable_body_is_a_ladder():
	var world = make_world()
	_surface(add_box(world, Vector3(0, 2, -11), Vector3(4, 4, 20)), {"climbable": true})
	var mover = add_mover(world)
	mover.set_input(FORWARD, 0, 0, 0)
	world.step(40)
	check(mover.is_on_ladder())
	world.step(90)
	near(mover.global_position.y, 4)


func test_a_jump_pad_throws_in_its_own_axes():
	var world = make_world()
	var pad = add_box(world, Vector3.ZERO, Vector3(2, 0.2, 2))
	pad.rotation.y = PI / 2
	_surface(pad, {"launch_velocity": Vector3(0, 10, -3)})
	var mover = add_mover(world, Vector3.UP * 0.1)
	world.step(1)
	near(mover.velocity, Vector3(-3, 10, 0))


func _platform(parent):
	var body = add_box(parent, Vector3(0, -0.5, 0), Vector3(6, 1, 6), AnimatableBody3D.new())
	body.add_child(SurefootPlatform.new())
	return body


func _path(parent, points):
	var path = Path3D.new()
	path.curve = Curve3D.new()
	for point in points:
		path.curve.add_point(point)
	parent.add_child(path)
	return path


func _animate(body, property, from, to, loop_mode):
	var animation = Animation.new()
	animation.length = 4
	animation.loop_mode = loop_mode
	var track = animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(track, ".:" + property)
	animation.track_insert_key(track, 0, from)
	animation.track_insert_key(track, 4, to)
	var player = AnimationPlayer.new()
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("move", animation)
	player.autoplay = "move"
	body.add_child(player)


func test_an_animated_platform_carries_and_turns_its_rider():
	var world = make_world(false)
	var body = _platform(world)
	_animate(body, "rotation", Vector3.ZERO, Vector3(0, TAU, 0), Animation.LOOP_LINEAR)
	var mover = add_mover(world, Vector3(2, 0, 0))
	world.step(1)
	var on_deck = body.to_local(mover.global_position)
	world.step(60 + 240)
	near(body.rotation.y, TAU * 61 / 240)
	near(body.to_local(mover.global_position), on_deck)
	near(mover.get_yaw(), PI / 2)


func test_a_platform_on_a_path_goes_there_and_back_with_a_pause():
	for follows in [true, false]:
		var world = make_world(false)
		var points = [Vector3.ZERO, Vector3(0, 0, -8)]
		var parent = world
		if follows:
			parent = PathFollow3D.new()
			_path(world, points).add_child(parent)
		var body = _platform(parent)
		if not follows:
			_path(body, points)
		var mover = add_mover(world)
		for expected in [0, -2, -4, -6, -8, -8, -6, -4, -2, 0, 0, -2]:
			world.step(60)
			near(body.global_position, Vector3(0, -0.5, expected), 0.01)
			near(mover.global_position, Vector3(0, 0, expected), 0.01)


func test_each_platform_finds_its_own_animation_and_carries_what_is_below_it():
	var world = make_world(false)
	var riders = []
	for speed in [1, 2]:
		var holder = Node3D.new()
		holder.position.z = speed * 20
		world.add_child(holder, true)
		var body = _platform(holder)
		add_box(body, Vector3(0, 1, 0), Vector3(2, 1, 2))
		_animate(holder, "position:x", 0.0, speed * 4.0, Animation.LOOP_PINGPONG)
		var player = holder.get_child(-1)
		player.reparent(world)
		player.root_node = player.get_path_to(holder)
		riders.append(add_mover(world, Vector3(0, 1, speed * 20)))
	world.step(121)
	near(riders[0].global_position, Vector3(2, 1, 20))
	near(riders[1].global_position, Vector3(4, 1, 40))


func test_a_crush_is_signalled():
	var world = make_world()
	_animate(_platform(world), "position", Vector3(0, 4, 0), Vector3(0, 0.6, 0), Animation.LOOP_PINGPONG)
	var mover = add_mover(world)
	var crushes = record(mover.crushed)
	world.step(480)
	equal(crushes.size(), 1)
	near(mover.global_position, Vector3.ZERO, 0.01)


func test_a_platform_with_nothing_to_follow_says_so_and_still_blocks():
	var world = make_world(false)
	_platform(world)
	expect_log("cannot move, because no AnimationPlayer moves it")
	near(landing_height(world), 0)
