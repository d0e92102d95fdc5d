extends Node
## What every test has: checks, and ways to build a world. All that a test adds below itself is freed after it.

const PLAYER = preload("res://addons/surefoot/scenes/player.tscn")
const FORWARD = Vector2(0, -1)

var checks = 0
var failures = []
var intended_script_errors = 0
var _branches = []


func check(condition, what = ""):
	checks += 1
	if not condition:
		var callers = get_stack().filter(func(frame): return frame.source != "res://case.gd")
		failures.append("line %s: %s" % [callers[0].line if callers else "?", what])


func equal(actual, expected, what = ""):
	check(actual == expected, "%s is not %s %s" % [actual, expected, what])


func near(actual, expected, tolerance = 0.002, what = ""):
	var distance = actual.distance_to(expected) if actual is Vector3 else absf(actual - expected)
	check(distance <= tolerance, "%s is not %s %s" % [actual, expected, what])


## The next error or warning that holds this text is intended, and it has to come.
func expect_log(text):
	print("EXPECT: ", text)


func expect_script_error(text):
	intended_script_errors += 1
	expect_log(text)


func clean_up():
	for branch in _branches:
		branch.multiplayer.multiplayer_peer = null
		for child in branch.get_children():
			child.free()
		get_tree().set_multiplayer(null, branch.get_path())


func frames(count):
	for frame in count:
		await get_tree().process_frame


## Whether the condition came true within that many frames.
func until(condition, most_frames = 600):
	for frame in most_frames:
		if condition.call():
			return true
		await get_tree().process_frame
	check(false, "it never happened")
	return false


## A world that is stepped by hand, with a floor whose top is at height 0.
func make_world(with_floor = true):
	var world = SurefootWorld.new()
	world.auto_step = false
	if with_floor:
		add_box(world, Vector3(0, -0.5, 0), Vector3(200, 1, 200)).name = "Floor"
	add_child(world)
	return world


## A node with a multiplayer API and a physics space of its own, as if in another process.
func make_branch():
	var branch = SubViewport.new()
	branch.own_world_3d = true
	add_child(branch, true)
	get_tree().set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	_branches.append(branch)
	return branch


func make_peer_world():
	var world = SurefootWorld.new()
	world.name = "World"
	world.player_scene = PLAYER
	add_box(world, Vector3(0, -0.5, 0), Vector3(200, 1, 200)).name = "Floor"
	make_branch().add_child(world)
	return world


## Starts hosting on a free loopback port, and returns the port.
func host(world):
	equal(world.host(0, "127.0.0.1"), OK)
	return world.multiplayer.multiplayer_peer.host.get_local_port()


func join(world, port):
	equal(world.join("127.0.0.1", port), OK)
	await until(world.get_local_mover)
	await frames(10)
	return world.get_local_mover()


func box_shape(size):
	var shape = BoxShape3D.new()
	shape.size = size
	return shape


func add_body(parent, shape, placement = Transform3D.IDENTITY, body = StaticBody3D.new()):
	var holder = CollisionShape3D.new()
	holder.name = "Shape"
	holder.shape = shape
	body.add_child(holder)
	body.transform = placement
	parent.add_child(body, true)
	return body


func add_box(parent, centre, size, body = StaticBody3D.new()):
	return add_body(parent, box_shape(size), Transform3D(Basis.IDENTITY, centre), body)


func add_mover(world, at = Vector3.ZERO):
	var mover = CharacterMover.new()
	mover.read_device_input = false
	mover.position = at
	world.add_child(mover, true)
	return mover


func add_settings(world):
	var settings = WorldSettings.new()
	world.add_child(settings)
	return settings


## The height at which a pawn dropped at x and z comes to rest, or NAN if it falls past the level.
func landing_height(world, x = 0.0, z = 0.0):
	var mover = add_mover(world, Vector3(x, 20, z))
	world.step(120)
	var height = mover.global_position.y if mover.is_on_floor() else NAN
	mover.free()
	return height


## Every emission's arguments are appended to the array that this returns.
func record(source: Signal):
	var emissions = []
	source.connect(func(...arguments): emissions.append(arguments))
	return emissions
