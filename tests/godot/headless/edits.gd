extends "res://game_case.gd"
## Patches, saves, versions, revert and publish, and converting between scenes and maps.

const TEXT = """Map(
    version: 1,
    brushes: [
        // To stand on.
        (name: "deck", position: (0, 1, 0), size: (8, 2, 8)),
    ],
    spawns: [(position: (0, 2, 0))],
)
"""

var _folder = "user://edits-%d/" % randi()
var _path = _folder + "deck.ron"


func _init():
	DirAccess.make_dir_recursive_absolute(_folder)
	_save(TEXT)


func _save(text, path = _path):
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func _add_map(world):
	var map = SurefootMap.new()
	map.path = _path
	world.maps_folder = _folder
	world.add_child(map)
	return map


## The disk has a thread of its own, which goes by real time.
func _soon(condition):
	return await until(
		func():
			OS.delay_msec(5)
			return condition.call()
	)


func _top(world):
	return snappedf(world.cast_ray(Vector3(3, 50, 3), Vector3(3, -50, 3)).position.y, 0.001)


func test_a_patch_and_a_save_change_the_world_for_everyone_and_become_versions():
	var worlds = pair()
	var maps = worlds.map(_add_map)
	var guest = await join(worlds[1], host(worlds[0]))
	var saved = record(maps[0].version_saved)
	var edits = record(maps[1].edited)
	var values = {
		"materials.pond": {"water": {"preset": "pool"}, "color": Color.RED},
		"brushes.pond": {"position": Vector3(0, 2.2, 0), "size": Vector3(4, 0.4, 4), "material": "pond"},
		"brushes.deck.size": Vector3(9, 2, 9),
	}
	equal(maps[0].patch(values), {"ok": true, "text": ""})
	equal(maps[1].patch(values).text, "only the server can edit a map")
	var refusal = maps[0].patch({"brushes.pond": null, "brushes.deck.size": Vector3.ZERO})
	check(not refusal.ok and refusal.text.begins_with("brushes.deck.size: "), refusal.text)
	await _soon(func(): return saved == [[2]] and guest.get_water_level() == 1)
	equal([maps[1].read("brushes.deck.size"), edits.size()], ["(9, 2, 9)", 1])
	_save(TEXT.replace("(0, 1, 0)", "(0, 0.5, 0)"))
	await _soon(func(): return _top(worlds[1]) == 1.5)
	await frames(30)
	var ray = PhysicsRayQueryParameters3D.create(Vector3(4.4, 9, 4.4), Vector3(4.4, -9, 4.4))
	near(worlds[1].get_world_3d().direct_space_state.intersect_ray(ray).position.y, 1.5)
	equal(worlds[1].cast_ray(ray.from, ray.to).node, maps[1])
	equal([maps[1].read("brushes"), maps[0].get_versions().size()], ["2", 4])
	equal(worlds[0].get_diagnostics().map(func(it): return it.code), ["edits-merged"])
	await _soon(func(): return "pond" in FileAccess.get_file_as_string(_path))
	check("// To stand on." in FileAccess.get_file_as_string(_path))


func test_revert_resets_authored_objects_and_the_look_even_when_the_map_is_the_same():
	var source = "var items = [1]\nvar _secret = 0\nfunc _ready():\n\t_secret = 5"
	var worlds = pair()
	var maps = worlds.map(_add_map)
	var chests = worlds.map(func(_world): return actor(source))
	var doors = worlds.map(func(world): return add_box(world, Vector3(20, 1, 0), Vector3.ONE))
	for index in 2:
		chests[index].name = "Chest"
		worlds[index].add_child(chests[index])
	var guest = await join(worlds[1], host(worlds[0]))
	var reverts = worlds.map(func(world): return record(world.reverted))
	for version in [1, 1]:
		chests[0].position.x = 7
		chests[0].items.append(2)
		chests[0]._secret = 9
		for door in doors:
			door.position.y = 5
		worlds[0].execute("look source")
		await frames(30)
		equal(chests[1].items, [1, 2])
		var place = guest.global_position
		var count = reverts[1].size()
		check(maps[0].revert(version).ok)
		await _soon(func(): return reverts[1].size() > count)
		await frames(30)
		equal(chests.map(func(chest): return [chest.position.x, chest.items]), [[0.0, [1]], [0.0, [1]]])
		equal([chests[0]._secret, doors[0].position.y, doors[1].position.y], [5, 1.0, 1.0])
		equal([worlds[1].get_preference("world.render.tonemap"), guest.global_position], ["godot", place])
		near(worlds[1].cast_ray(Vector3(20, 9, 0), Vector3(20, 0, 0)).position.y, 1.5)
	equal(reverts, [[["main"], ["main"]], [["main"], ["main"]]])


func test_revert_brings_back_an_object_that_was_freed_with_its_connections():
	var root = Node3D.new()
	var world = SurefootWorld.new()
	var coin = Node3D.new()
	var lamp = Node3D.new()
	for pair in [[root, world, "World"], [world, coin, "Coin"], [root, lamp, "Lamp"]]:
		pair[0].add_child(pair[1])
		pair[1].name = pair[2]
		pair[1].owner = root
	coin.position.x = 4
	var script = GDScript.new()
	script.source_code = 'extends Node3D\n@onready var coin = $"../Coin"'
	script.reload()
	var chest = Node3D.new()
	chest.set_script(script)
	world.add_child(chest)
	world.move_child(chest, 0)
	chest.owner = root
	coin.renamed.connect(lamp.set_visible.bind(false), CONNECT_PERSIST)
	ResourceSaver.save(scene(root), _folder + "level.tscn")
	root = load(_folder + "level.tscn").instantiate()
	add_child(root)
	await frames(1)
	for turn in 2:
		root.get_node("World/Coin").queue_free()
		await frames(turn)
		check(root.get_node("World").execute("revert").ok)
		equal(root.get_node("World/Coin").position.x, 4.0)
		equal(root.get_node("World").get_child(0).coin, root.get_node("World/Coin"))
	root.get_node("World/Coin").renamed.emit()
	check(not root.get_node("Lamp").visible)


func test_a_live_server_runs_only_what_was_published():
	var worlds = [make_peer_world(), make_peer_world(), make_peer_world()]
	var maps = [_add_map(worlds[0])]
	var published = record(worlds[0].published)
	_save(FileAccess.get_file_as_string("res://models/deck.gltf"), _folder + "deck.gltf")
	for world in worlds:
		world.execute("server.published " + _folder + "published")
	check(worlds[0].execute('patch models.deck "(path: \\"deck.gltf\\", position: (40, 0, 0))"; publish').ok)
	await _soon(func(): return published == [[1]])
	worlds[0].execute("patch brushes.deck.position (0, 2, 0)")
	await _soon(func(): return "(0, 2, 0), size" in FileAccess.get_file_as_string(_path))
	_save("gone", _folder + "deck.gltf")
	# Loaded only now, so that neither is halfway through following a save.
	for world in worlds.slice(1):
		expect_log("models.deck.path")
		maps.append(_add_map(world))
	await frames(2)
	worlds[1].execute("server.live 1; server.drainSeconds 1")
	var guest = await join(worlds[2], host(worlds[1]))
	var reasons = record(worlds[2].disconnected)
	var notices = record(worlds[2].notice)
	equal(worlds.map(_top), [3.0, 2.0, 2.0])
	near(worlds[2].cast_ray(Vector3(40, 9, 0), Vector3(40, -9, 0)).position.y, 2)
	equal(maps[1].patch({"brushes.deck": null}).text, "a live server runs only what was published")
	worlds[0].execute("erase models.deck; patch brushes.deck.position (0, 0, 0)")
	await _soon(func(): return maps[0].get_versions().size() == 5)
	OS.delay_msec(300)
	await frames(20)
	equal(worlds.map(_top), [1.0, 2.0, 2.0])
	worlds[0].execute("publish")
	await _soon(func(): return _top(worlds[2]) == 1.0)
	equal([worlds[2].get_local_mover(), reasons], [guest, []])
	_save('{"format": 1, "number": 9, "files": {"%s": 5}}' % _path, _folder + "published/current.json")
	OS.delay_msec(300)
	await frames(5)
	equal(_top(worlds[1]), 1.0, "a publication whose files have yet to come is not taken")
	expect_log("the server is closing, because Surefoot 0.0.1 has published")
	_save('{"format": 1, "number": 1, "addon": "0.0.1"}', _folder + "published/current.json")
	await _soon(func(): return notices.size() > 0)
	check("restarts within 1 seconds" in notices[0][0] and _top(worlds[1]) == 1.0)
	worlds[1].leave()


func test_a_live_server_with_nothing_published_has_no_map():
	var world = make_world()
	_add_map(world)
	var told = record(world.diagnosed)
	expect_log("nothing is published in")
	world.execute("server.published %snone; server.live 1" % _folder)
	equal([_top(world), told.map(func(it): return it[0].code)], [0.0, ["not-published"]])


func test_a_map_becomes_a_scene_and_that_a_map_again():
	for title in ["test", "water", "arena"]:
		var worlds = [make_world(false), make_world(false), make_world(false)]
		var maps = [SurefootMap.new(), SurefootMap.new()]
		maps[0].path = "res://maps/%s.ron" % title
		worlds[0].add_child(maps[0])
		worlds[1].add_child(scene(SurefootMap.to_scene(maps[0].path)).instantiate())
		maps[1].path = _folder + title + ".ron"
		equal(
			SurefootMap.from_scene(worlds[1], maps[1].path), {"ok": true, "text": "", "left_out": PackedStringArray()}
		)
		worlds[2].add_child(maps[1])
		var fields = worlds.map(func(_world): return WaterField.new())
		for index in 3:
			worlds[index].add_child(fields[index])
			worlds[index].player_scene = PLAYER
		for point in range(200).map(func(index): return Vector3(index % 20 * 2.93 - 28, 40, index / 20 * 5.87 - 33)):
			var hits = worlds.map(func(world): return world.cast_ray(point, point + Vector3.DOWN * 99))
			for index in [1, 2] if hits[0] else []:
				near(hits[index].position, hits[0].position, 0.002, title)
				equal(hits[index].surface, hits[0].surface)
				equal(
					fields[index].get_density(hits[0].position + Vector3.UP * 0.1),
					fields[0].get_density(hits[0].position + Vector3.UP * 0.1)
				)
		near(worlds[2].get_local_mover().global_position, worlds[0].get_local_mover().global_position)
		near(worlds[2].get_local_mover().get_yaw(), worlds[0].get_local_mover().get_yaw())
		equal(maps[1].read("props"), maps[0].read("props"))


func test_publish_takes_a_save_at_once_and_the_versions_of_a_map_that_is_not_loaded():
	var world = make_world()
	var map = _add_map(world)
	var notices = record(world.notice)
	world.execute("server.published " + _folder + "published; patch brushes.deck.size (8, 4, 8)")
	await _soon(func(): return "(8, 4, 8)" in FileAccess.get_file_as_string(_path))
	equal(map.revert(3).text, "there is no version 3: %s has 1 to 2" % _path)
	var filed = FileAccess.get_file_as_string(_path)
	_save(filed.replace("(8, 4, 8)", "(8, 5, 8)"))
	_save(TEXT.replace("size", 'material: "rd", size'), _folder + "broken.ron")
	world.execute("publish")
	await _soon(func(): return "published" in str(notices))
	check("without a broken entry" in notices.back()[0] and "broken.ron" in notices.back()[0])
	var copy = _folder + "published/%d/" + _path.replace("://", "/")
	check("(8, 5, 8)" in FileAccess.get_file_as_string(copy % 1))
	# A file that is broken at the time misses a version, as it would by a crash.
	var saved = FileAccess.get_file_as_string(_path)
	expect_log("cannot open")
	DirAccess.remove_absolute(_path)
	await _soon(func(): return not world.get_diagnostics().is_empty())
	map.patch({"brushes.deck.size": Vector3(8, 6, 8)})
	map.free()
	await frames(2)
	_save(saved)
	world.execute("publish")
	await _soon(func(): return "number 2" in str(notices))
	check("(8, 6, 8)" in FileAccess.get_file_as_string(copy % 2))


func test_edits_go_to_the_place_that_is_named_and_only_while_they_are_saved():
	var world = make_world()
	var place = SurefootPlace.new()
	place.name = "Isle"
	place.source = _path
	world.add_child(place)
	world.load_place("Isle")
	var map = place.get_contents()
	map.save_edits = false
	check(world.execute("within isle patch brushes.deck.size (8, 4, 8)").ok)
	equal(world.within("Isle", _top.bind(world)), 3.0)
	map.save_edits = true
	check(world.within("Isle", world.execute.bind("patch brushes.deck.position (0, 7, 0)")).ok)
	await _soon(func(): return "(0, 7, 0), size: (8, 2, 8)" in FileAccess.get_file_as_string(_path))
	equal(world.within("Isle", _top.bind(world)), 8.0)
