extends "res://bench/uses/use.gd"

const USES = [
	["bodies", "Import static bodies", 1000],
	["idle", "A frame beside static bodies", 1000],
	["one_more", "Add and remove one of static bodies", 1000],
	["free_bodies", "Free static bodies", 1000],
	["grid", "Import a GridMap's cells", 5000],
	["one_cell", "Change one of a GridMap's cells", 5000],
	["idle_grid", "A frame beside a GridMap's cells", 5000],
	["waters", "Import water volumes", 30],
	["platforms", "Import platforms", 20],
	["moving", "A frame of platforms", 20],
	["brushes", "Load a map's brushes", 2000],
	["models", "Load a map's models", 50],
	["props", "Load a map's props", 200],
	["sculpts", "Load a terrain's sculpts", 300],
	["recolour", "Patch the material of brushes", 2000],
	["to_map", "Save bodies as a map", 1000],
	["to_nodes", "Make nodes of a map's brushes", 1000],
	["travel", "Travel to a place of brushes", 2000],
]


func bodies(count):
	return await time(add_bodies(make_world(), count).step.bind(0))


func idle(count):
	return await steady_frame(add_bodies(make_world(), count))


func one_more(count):
	var world = add_bodies(make_world(), count)
	world.step(90)
	var edit = func():
		var body = StaticBody3D.new()
		body.name = "Extra"
		add_box(world, Vector3.UP, Vector3.ONE, body)
		world.step(1)
		body.free()
		world.step(1)
	return await time(edit, 50)


func free_bodies(count):
	var world = make_world()
	var holder = add_bodies(Node3D.new(), count)
	world.add_child(holder)
	world.step(1)
	holder.free()
	return await time(world.step.bind(1))


func _grid(world, count):
	var cells = GridMap.new()
	cells.mesh_library = MeshLibrary.new()
	cells.mesh_library.create_item(0)
	cells.mesh_library.set_item_shapes(0, [box_shape(Vector3.ONE * 2), Transform3D.IDENTITY])
	for index in count:
		cells.set_cell_item(Vector3i(index % 200, 0, index / 200), 0)
	world.add_child(cells)
	return cells


func grid(count):
	var world = make_world()
	_grid(world, count)
	return await time(world.step.bind(0))


func one_cell(count):
	var world = make_world()
	var cells = _grid(world, count)
	world.step(1)
	cells.set_cell_item(Vector3i(0, 1, 0), 0)
	return await time(world.refresh_collision.bind(cells))


func idle_grid(count):
	var world = make_world()
	_grid(world, count)
	return await steady_frame(world)


func waters(count):
	var world = make_world()
	for index in count:
		var volume = WaterVolume.new()
		volume.position = spot(index)
		world.add_child(volume)
	world.auto_step = true
	return await time(frames.bind(2))


func _platforms(count):
	var world = make_world()
	for index in count:
		var body = add_box(world, spot(index), Vector3.ONE, AnimatableBody3D.new())
		var path = Path3D.new()
		path.curve = Curve3D.new()
		path.curve.add_point(Vector3.ZERO)
		path.curve.add_point(Vector3.UP * (10 + index % 9))
		body.add_child(path)
		body.add_child(SurefootPlatform.new())
	return world


func platforms(count):
	return await time(_platforms(count).step.bind(0))


func moving(count):
	return await steady_frame(_platforms(count))


func brushes(count):
	return await time(add_map.bind(make_world(), write_town(count)))


func models(count):
	var entry = func(index): return '(path: "res://models/deck.gltf", position: %s)' % spot(index)
	return await time(add_map.bind(make_world(), write_map("models", count, entry)))


func props(count):
	var entry = func(index): return "(position: %s, size: (1, 1, 1), mass: 20)" % spot(index)
	return await time(add_map.bind(make_world(), write_map("props", count, entry)))


func sculpts(count):
	var entry = func(index): return "(at: (%d, %d), radius: 9, raise: 2)" % [spot(index).x * 9, spot(index).z * 9]
	var path = write_map("sculpts", count, entry, "terrain: (size: (4000, 4000), height: 90),")
	return await time(add_map.bind(make_world(), path))


func recolour(count):
	var entry = func(index): return '(position: %s, size: (2, 2, 2), material: "a")' % spot(index)
	var map = add_map(make_world(), write_map("brushes", count, entry, 'materials: {"a": (grip: 1)},'))
	return await time(func(): check(map.patch({"materials.a.color": Color.RED}).ok))


func to_map(count):
	var world = add_bodies(make_world(), count)
	return await time(func(): check(SurefootMap.from_scene(world, "user://saved.ron").ok))


func to_nodes(count):
	var path = write_town(count)
	var made = []
	var spent = await time(func(): made.append(SurefootMap.to_scene(path)))
	made[0].free()
	return spent


func travel(count):
	var world = make_peer_world()
	var place = SurefootPlace.new()
	place.name = "Town"
	place.source = write_town(count)
	world.add_child(place)
	await until(world.get_local_mover)
	var go = func():
		world.get_local_mover().travel("Town")
		await until(func(): return world.get_local_place() == "Town")
	return await time(go)
