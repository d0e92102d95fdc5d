extends "res://bench/uses/use.gd"

const USES = [
	["rays", "1,000 rays among static bodies", 1000],
	["shots", "1,000 rays among movers with five hitboxes", 16],
	["overlaps", "1,000 overlaps among movers with five hitboxes", 16],
	["bots", "A frame of running movers with a script", 16],
	["add_movers", "Add movers", 16],
	["triggers", "A frame of 16 movers among triggers", 50],
	["spawn", "Spawn entities", 300],
	["spawn_solid", "Spawn entities with a body", 100],
	["despawn", "Free entities", 300],
	["still", "A frame of entities that do not change", 300],
	["busy", "A frame of entities that move and count", 300],
	["crates", "A frame of falling and resting props", 100],
	["stats", "100 calls of get_stats among movers", 16],
]


func _movers(count, source = ""):
	var world = make_world()
	for index in count:
		var mover = CharacterMover.new()
		mover.read_device_input = false
		mover.position = Vector3(index % 16 * 4, 0, index / 16 * 4)
		mover.add_child(actor(source))
		for part in 5:
			mover.add_child(shaped(SurefootHitbox.new(), Vector3.ONE * 0.4, Vector3.UP * 0.4 * part))
		world.add_child(mover)
		mover.set_input(FORWARD, 0, 0, 0)
	return world


func _ask(world, question):
	world.step(2)
	var all = func():
		for index in 1000:
			question.call(Vector3(index % 60, 1, index % 7))
	return await time(all)


func rays(count):
	var world = add_bodies(make_world(), count)
	return await _ask(world, func(from): world.cast_ray(from + Vector3.UP * 9, from + Vector3(-90, -2, -140)))


func shots(count):
	var world = _movers(count)
	return await _ask(world, func(from): world.cast_ray(from, from + Vector3(9, 0, 50)))


func overlaps(count):
	var world = _movers(count)
	return await _ask(world, func(from): world.overlap_sphere(from, 2))


func bots(count):
	return await steady_frame(_movers(count, "var ammo = 9\nvar heat = 0.0\nfunc _tick(tick): heat += tick.delta"))


func add_movers(count):
	return await time(func(): _movers(count).step(1))


func triggers(count):
	var world = _movers(16)
	for index in count:
		world.add_child(shaped(SurefootTrigger.new(), Vector3.ONE, spot(index)))
	return await steady_frame(world)


## Gives the world a way to spawn that many.
func _spawner(world, count, thing):
	world.spawnable_scenes = [thing]
	return func():
		for index in count:
			world.spawn(thing, Transform3D(Basis.IDENTITY, spot(index)))
		world.step(1)


func _crowd(count, source):
	var world = make_world()
	_spawner(world, count, scene(actor(source))).call()
	return world


func spawn(count):
	return await time(_spawner(make_world(), count, scene(actor("var health = 100"))))


func spawn_solid(count):
	var shape = shaped(CollisionShape3D.new(), Vector3.ONE)
	return await time(_spawner(make_world(), count, scene(StaticBody3D.new(), [shape])))


func despawn(count):
	var world = _crowd(count, "var health = 100")
	world.auto_step = true
	for node in entities(world):
		node.queue_free()
	return await time(frames.bind(2))


func still(count):
	return await steady_frame(_crowd(count, "var health = 100"))


func busy(count):
	return await steady_frame(_crowd(count, "var age = 0\nfunc _tick(_now):\n\tage += 1\n\tposition.y += 0.1"))


func crates(count):
	var world = make_world()
	for index in count:
		add_box(world, Vector3(index % 40 * 2, 2 + index % 30, index / 40 * 2), Vector3.ONE, SurefootProp.new())
	return await steady_frame(world)


func stats(count):
	var world = _movers(count)
	world.step(1)
	return 100 * await time(world.get_stats, 100)
