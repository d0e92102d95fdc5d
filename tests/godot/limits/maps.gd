extends "res://limits/case.gd"
## Maps, their models and terrains, and patches.

const TERRAIN = "terrain: (position: (0, -50, 0), size: (16, 16), height: 1, %s)"


func _add_map(world, path):
	var map = SurefootMap.new()
	map.save_edits = false
	map.path = path
	world.add_child(map)
	return map


func _load(world, fields):
	return _add_map(world, write(folder + "%d.ron" % randi(), "(version: 1, %s)" % fields))


func _check_refusal(fields, words):
	var world = make_world()
	expect_log(words)
	var map = _load(world, fields)
	still_works(world)
	holds(map.get_error(), words)


func test_bytes_in_a_map():
	var world = make_world()
	expect_log("long.ron is over the limit of 67108864 bytes")
	_add_map(world, write(folder + "long.ron", "(version: 1)", (64 << 20) + 1))
	still_works(world)


func test_depth_of_a_map():
	_check_refusal("brushes: " + "[".repeat(100000) + "]".repeat(100000), "nested past the limit of about 64 deep")


func test_size_of_a_number():
	for number in ["1000001", "NaN", "inf"]:
		_check_refusal("spawns: [(position: (%s, 0, 0))]" % number, number + " is not a number within ±1000000")


func test_maps_in_a_place():
	var world = make_world()
	var path = write(folder + "empty.ron", "(version: 1)")
	expect_log("is over the limit of 256 maps in a place")
	for count in 257:
		_add_map(world, path)
	still_works(world)


func test_points_in_a_convex_shape():
	var shape = "Convex(points: [%s])" % ",".join(numbered("(%d, 0, 0)", 65537))
	_check_refusal("brushes: [(position: (0, 0, 0), shape: %s)]" % shape, "over the limit of 65536 points")


func test_props_in_a_place():
	var world = make_world()
	var props = range(8193).map(
		func(it): return "(position: (%d, 900, %d), size: (1, 1, 1), mass: 1)" % [it % 128 * 2, (it >> 7) * 2]
	)
	expect_log("over the limit of 8192 props")
	var map = _load(world, "props: [%s]" % ",".join(props))
	world.step(1)
	map.free()
	still_works(world)


func test_bytes_in_a_model():
	write(folder + "long.glb", "glTF", (512 << 20) + 1)
	_check_refusal('models: [(path: "long.glb")]', "long.glb is over the limit of 536870912 bytes")


func test_bytes_in_a_models_buffers():
	var model = triangle_model()
	write(folder + "long.bin", "", 200 << 20)
	model.buffers += range(100).map(func(_it): return {"uri": "long.bin", "byteLength": 200 << 20})
	write(folder + "greedy.gltf", JSON.stringify(model))
	_check_refusal('models: [(path: "greedy.gltf")]', "over the limit of 536870912 bytes in its buffers")


func test_triangles_in_a_model():
	var model = triangle_model()
	model.accessors[0].count = 3000003
	model.meshes = range(9).map(func(_it): return model.meshes[0])
	model.nodes = range(9).map(func(it): return {"mesh": it})
	model.scenes[0].nodes = range(9)
	write(folder + "dense.gltf", JSON.stringify(model))
	_check_refusal('models: [(path: "dense.gltf")]', "over the limit of 9000000 triangles")


func test_meshes_that_models_place():
	var model = triangle_model()
	model.nodes = range(100001).map(func(it): return {"mesh": 0, "translation": [it % 300, 500, it / 300]})
	model.scenes[0].nodes = range(100001)
	write(folder + "forest.gltf", JSON.stringify(model))
	var entries = '(path: "forest.gltf"),'.repeat(2)
	_check_refusal("models: [%s]" % entries, "over the limit of 200000 meshes that a map's models place")


func test_copies_of_a_model_share_its_triangles():
	var model = triangle_model()
	var corners = PackedVector3Array()
	for it in 60000:
		corners.append(Vector3(it / 3 % 200 + int(it % 3 == 1), 0, it / 600 + int(it % 3 == 2)))
	write(folder + "triangle.bin", corners.to_byte_array())
	model.accessors[0].count = 60000
	model.bufferViews[0].byteLength = 720000
	model.buffers[0].byteLength = 720000
	write(folder + "field.gltf", JSON.stringify(model))
	var world = make_world()
	var entries = range(1, 2001).map(
		func(it): return '(path: "field.gltf", position: (0, -%d, 0), rotation: (0, %d, 0))' % [it + 9, it]
	)
	equal(_load(world, "models: [%s]" % ",".join(entries)).get_error(), "")
	still_works(world)


func test_entries_in_a_map():
	_check_refusal("spawns: [%s]" % "(position: (0, 0, 0)),".repeat(200001), "over the limit of 200000 entries")


func test_ground_under_sculpts():
	var terrain = "terrain: (position: (0, -50, 0), size: (16384, 16384), height: 1, cell: 1), sculpts: [%s]"
	var sculpts = "(at: (0, 0), radius: 20000, raise: 0.001),".repeat(16384)
	_check_refusal(terrain % sculpts, "over the limit of 1000000 sculpts, counted for each square")


func test_materials_on_a_mesh():
	var model = triangle_model()
	model.materials = numbered("m%d", 257).map(func(title): return {"name": title})
	model.meshes[0].primitives = range(257).map(func(it): return {"attributes": {"POSITION": 0}, "material": it})
	write(folder + "motley.gltf", JSON.stringify(model))
	var materials = ",".join(range(257).map(func(it): return '"m%d": (tag: "%d")' % [it, it]))
	_check_refusal('materials: {%s}, models: [(path: "motley.gltf")]' % materials, "over the limit of 256 surfaces")


func test_pixels_along_a_terrains_image():
	write(folder + "wide.png", Image.create(4098, 2, false, Image.FORMAT_L8).save_png_to_buffer())
	_check_refusal(TERRAIN % 'image: "wide.png"', "it is 4098 by 2 pixels, and each side must be from 2 to 4097")


func test_bands_of_a_terrain():
	var bands = "bands: [%s]" % '(material: "rock"),'.repeat(33)
	_check_refusal('materials: {"rock": ()}, ' + TERRAIN % bands, "over the limit of 32 bands")


func test_sculpts_of_a_terrain():
	var world = make_world()
	var map = _load(world, TERRAIN % "" + ", sculpts: [%s]" % "(at: (500, 0), radius: 1, raise: 1),".repeat(16384))
	refused(map.patch({"sculpts": {"at": Vector2.ZERO, "radius": 1, "raise": 1}}), "over the limit of 16384 sculpts")
	check(map.patch({"sculpts[0].raise": 2}).ok)
	still_works(world)


func test_decorations_of_a_terrain():
	var world = make_world()
	var map = _load(world, TERRAIN % "" + ", decorations: [%s]" % "(shape: Sphere(radius: 1), density: 1),".repeat(64))
	refused(world.execute("patch decorations (shape: Sphere(radius: 1), density: 1)"), "limit of 64 decorations")
	check(map.patch({"decorations[0].density": 2}).ok)
	still_works(world)


func test_depth_of_a_patch():
	var world = make_world()
	var map = _load(world, 'brushes: [(name: "wall", position: (0, 0, 0), size: (1, 1, 1))]')
	var endless = []
	endless.append(endless)
	refused(map.patch({"brushes.wall.size": endless}), "nested past the limit of 8 deep")
	endless.clear()
	refused(map.patch({"brushes.wall.a.b.c.d.e": 1}), "at most 4 fields below its entry")
	near(landing_height(world), 0.5)
