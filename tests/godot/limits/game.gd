extends "res://limits/case.gd"
## What a game's scripts can ask too much of.

const GUN = """
var _shell
var _made = []
func _tick(tick):
	while _made.size() < 257:
		_made.append(tick.spawn(_shell, Transform3D.IDENTITY))
"""


func _world_with(scenes):
	var world = make_world()
	world.spawnable_scenes = scenes
	return world


func test_pawns_in_a_world():
	var bot = CharacterMover.new()
	bot.read_device_input = false
	bot = scene(bot)
	var world = _world_with([bot])
	var bots = range(2048).map(func(number): return world.spawn(bot, at(number % 64 - 32, 0, (number >> 6) - 16)))
	check(null not in bots)
	expect_log("the world has its limit of 2048 pawns")
	equal(world.spawn(bot), null)
	bots.map(func(it): it.free())
	still_works(world)


func test_shared_variables_of_an_entity():
	var scenes = [256, 257].map(func(count): return scene(actor("\n".join(numbered("var v%d = 1", count)))))
	var world = _world_with(scenes)
	world.spawn(scenes[0])
	world.step(2)
	equal(world.get_diagnostics(), [])
	expect_log("it has more than 256 shared variables")
	world.spawn(scenes[1])
	still_works(world)


func test_bytes_in_an_effects_data():
	var flash = scene(actor("func _play(_data):\n\tqueue_free()"))
	var world = _world_with([flash])
	world.play_effect_with(flash, at(0), "x".repeat(16384 - 8))
	equal(world.get_diagnostics(), [])
	expect_log("a value takes more than 16384 bytes")
	world.play_effect_with(flash, at(0), "x".repeat(16384 - 7))
	still_works(world)


func test_depth_and_breadth_of_a_value():
	var holder = scene(actor("var held = []"))
	var world = _world_with([holder])
	var nest = func(depth, breadth):
		return range(depth - 1).reduce(func(inner, _level): return range(breadth).map(func(_it): return inner), [])
	world.spawn(holder).held = nest.call(16, 1)
	world.step(2)
	equal(world.get_diagnostics(), [])
	for value in [nest.call(17, 1), nest.call(15, 100)]:
		world.free()
		world = _world_with([holder])
		expect_log("or is nested more than 16 deep")
		var entity = world.spawn(holder)
		entity.held = value
		still_works(world)
		check(is_same(entity.held, value))


func test_live_spawns_of_a_mover():
	var shell = scene(Node3D.new())
	var world = _world_with([shell])
	var gun = actor(GUN)
	var mover = CharacterMover.new()
	gun._shell = shell
	mover.add_child(gun)
	expect_log("over the limit of 32768 bytes or 256 spawns")
	world.add_child(mover)
	still_works(world)
	equal(gun._made.find(null), 256)


func test_depth_of_attachments():
	var link = scene(Node3D.new())
	var world = _world_with([link])
	var chain = range(34).map(func(_number): return world.spawn(link))
	for depth in range(1, 33):
		equal(world.attach(chain[depth], chain[depth - 1]), OK)
	expect_log("below more than 32 others")
	equal(world.attach(chain[33], chain[32]), FAILED)
	still_works(world)


func test_buttons_and_axes_of_a_mover():
	var world = make_world()
	var mover = CharacterMover.new()
	expect_log("a mover has at most 29 buttons")
	mover.buttons = numbered("button%d", 30)
	expect_log("a mover has at most 8 axes")
	mover.axes = numbered("axis%d", 9)
	world.add_child(mover)
	mover.set_button("button28", true)
	mover.set_axis("axis7", 1)
	still_works(world)


func test_distances_speeds_and_sizes():
	var crate = scene(Node3D.new())
	var world = _world_with([crate])
	var mover = add_mover(world)
	for call in ["teleport", "apply_impulse"]:
		expect_log("it takes finite numbers up to 1000000")
		equal(mover.call(call, Vector3(1000001, 0, 0)), ERR_INVALID_PARAMETER)
	expect_log("more than 1000000 m from the origin")
	equal(world.spawn(crate, at(1000001)), null)
	expect_log("a radius from 0 to 1000000")
	equal(world.overlap_sphere(Vector3.ZERO, 1000001), [])
	mover.body_scale = 101
	mover.speed_scale = 101
	equal([mover.body_scale, mover.speed_scale], [100.0, 100.0])
	mover.free()
	still_works(world)


func test_ticks_in_a_step():
	var world = make_world()
	expect_log("it takes from 0 to 10000000 ticks")
	world.step(10000001)
	still_works(world)


func test_places_on_a_server():
	var world = make_world()
	var empty = scene(Node3D.new())
	var titles = numbered("Place%d", 256)
	for title in titles:
		var place = SurefootPlace.new()
		place.name = title
		place.scene = empty
		world.add_child(place)
	expect_log("the world has its limit of 256 places loaded")
	equal(titles.map(world.load_place).count(OK), 255)
	equal(world.get_loaded_places().size(), 256)
	still_works(world)
