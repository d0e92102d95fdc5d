extends "res://limits/case.gd"
## Models that a player tries to wear.


func _check_refusal(path, words):
	var world = pair([], dressed_player())[0]
	var notices = record(world.notice)
	world.set_avatar(path)
	await until_real(func(): return not notices.is_empty())
	holds(str(notices), words)
	check(wears(world, 1, "default"))


func _check_model(model, words):
	await _check_refusal(write(folder + "hero.gltf", JSON.stringify(model)), words)


func test_bytes_of_json():
	var path = write(folder + "hero.gltf", "{}", (64 << 20) + 1)
	await _check_refusal(path, "it has 67108865 bytes of JSON, and the limit is 67108864")


func test_files():
	var model = triangle_model()
	for file in numbered("%d.bin", 63):
		write(folder + file, "more")
		model.buffers.append({"uri": file, "byteLength": 4})
	await _check_model(model, "it must have from 1 to 64 files")


func test_bytes_in_a_files_name():
	var path = write(folder + ".gltf".lpad(201, "x"), JSON.stringify(triangle_model()))
	await _check_refusal(path, "names of at most 200 bytes")


func test_meshes_materials_and_buffers():
	for list in ["meshes", "materials", "buffers"]:
		var model = triangle_model()
		var item = model.get(list, [{}])[0]
		model[list] = range(257).map(func(_number): return item)
		await _check_model(model, "it has 257 %s, and the limit is 256" % list)


func test_depth_of_nodes():
	var model = triangle_model()
	model.nodes = range(128).map(func(number): return {"children": [number + 1]}) + model.nodes
	await _check_model(model, "it has 129 levels of nodes, and the limit is 128")


func test_vertices():
	var model = triangle_model()
	model.accessors.append({"bufferView": 0, "componentType": 5121, "count": 3, "type": "SCALAR"})
	model.accessors[0].count = 750001
	model.meshes[0].primitives[0].indices = 1
	await _check_model(model, "it has 750001 vertices, and the limit is 750000")


func test_keys_that_a_long_clip_is_sampled_into():
	var model = triangle_model()
	write(folder + "times.bin", PackedFloat32Array([0, 133334]).to_byte_array())
	model.buffers.append({"uri": "times.bin", "byteLength": 8})
	model.bufferViews.append({"buffer": 1, "byteLength": 8})
	model.accessors.append({"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR"})
	model.accessors.append({"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"})
	var channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
	model.animations = [{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}]
	await _check_model(model, "animation keys, and the limit is 4000000")
