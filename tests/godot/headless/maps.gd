extends "res://case.gd"


func _load(world, text):
	FileAccess.open("user://sample.ron", FileAccess.WRITE).store_string(text)
	var map = SurefootMap.new()
	map.path = "user://sample.ron"
	world.add_child(map)
	return map


func test_brushes_models_and_spawns_follow_the_node():
	var world = make_world(false)
	var text = '(version: 1, brushes: [(position: (30, 0, 0), size: (4, 2, 4))], models: [(path: "%s")], %s)'
	var map = _load(world, text % ["res://models/deck.gltf", "spawns: [(position: (1, 2, 3), yaw: 90)]"])
	map.position.y = 1
	near(landing_height(world, 30, 0), 2)
	near(landing_height(world, 5, 5), 3)
	world.player_scene = PLAYER
	near(world.get_local_mover().global_position, Vector3(1, 3, 3))
	near(world.get_local_mover().get_yaw(), PI / 2)
	await frames(3)
	for case in [[30, 2], [5, 3]]:
		var ray = PhysicsRayQueryParameters3D.create(Vector3(case[0], 9, 0), Vector3(case[0], -9, 0))
		near(world.get_world_3d().direct_space_state.intersect_ray(ray).position.y, case[1])


func test_a_faulty_map_names_the_place_and_keeps_the_last_good_one():
	var world = make_world(false)
	var map = _load(world, "(version: 1, brushes: [(position: (0, 0, 0), size: (4, 2, 4))])")
	FileAccess.open(map.path, FileAccess.WRITE).store_string("(\r\n version: 1,\r\n brushs: [])")
	expect_log("user://sample.ron:3:2: Unexpected field named `brushs`")
	equal(map.reload(), ERR_PARSE_ERROR)
	check(map.get_error().begins_with("user://sample.ron:3:2"))
	near(landing_height(world), 1)
	expect_log("cannot open user://missing.ron")
	map.path = "user://missing.ron"
	map.path = ""
	check(is_nan(landing_height(world)))
