extends "res://game_case.gd"
## Places, and travel between them.


## Its floor is 10 m lower than the default place's.
func _cave(children = []):
	var holder = Node3D.new()
	var ground = add_box(holder, Vector3(0, -10.5, 0), Vector3(200, 1, 200))
	var spawn = SurefootSpawn.new()
	var water = WaterVolume.new()
	spawn.position.y = -10
	water.position = Vector3(50, -9, 0)
	for child in [spawn, water, WaterField.new()] + children:
		holder.add_child(child, true)
	ground.name = "Ground"
	for node in holder.find_children("*", "", true, false):
		node.owner = holder
	return scene(holder)


func _add_place(world, title, source):
	var place = SurefootPlace.new()
	place.name = title
	place.set("source" if source is String else "scene", source)
	world.add_child(place)
	return place


func _count(world):
	return world.get_parent().find_children("*", "", true, false).size()


func _ray_height(node):
	var ray = PhysicsRayQueryParameters3D.create(Vector3(9, 50, 9), Vector3(9, -50, 9))
	return node.get_world_3d().direct_space_state.intersect_ray(ray).position.y


func test_a_lone_player_walks_through_a_portal_and_back():
	var world = make_world()
	var cave = _add_place(world, "Cave", _cave())
	var portal = shaped(SurefootTrigger.new(), Vector3(4, 4, 0.1), Vector3(0, 1, -3))
	var signals = [world.place_loaded, world.place_entered, world.place_unloaded, world.mover_travelled].map(record)
	portal.mover_entered.connect(func(mover, _tick): mover.travel("cave"))
	world.add_child(portal)
	var mover = add_mover(world)
	var floor_index = world.get_node("Floor").get_index()
	world.execute("server.placeGrace 1")
	mover.set_input(FORWARD, 0, 0, 0)
	world.step(240)
	equal([world.get_local_place(), mover.get_place(), world.get_local_mover()], ["Cave", "Cave", mover])
	near(mover.global_position.y, -10)
	near(world.cast_ray(Vector3(9, 50, 9), Vector3(9, -50, 9)).position.y, -10)
	near(world.within("main", world.cast_ray.bind(Vector3(9, 50, 9), Vector3(9, -50, 9))).position.y, 0)
	near(cave.get_contents().get_node("WaterField").get_surface_height(Vector3(50, 0, 0)), -8, 0.1)
	await frames(3)
	near(_ray_height(world), -10)
	near(_ray_height(portal), 0)
	equal(mover.travel("main", Vector3(5, 0, 5), 1.0), OK)
	world.step(50)
	near(mover.global_position.y, 0)
	equal(world.get_loaded_places(), PackedStringArray(["main", "Cave"]))
	await frames(3)
	near(_ray_height(world), 0)
	near(_ray_height(cave.get_contents()), -10)
	world.step(20)
	equal([cave.get_contents(), world.get_node("Floor").get_index()], [null, floor_index])
	equal(signals, [[["Cave"]], [["Cave"], ["main"]], [["Cave"]], [[mover, "Cave"], [mover, "main"]]])
	expect_log('there is no place "cove"; there are: Cave, main')
	equal(mover.travel("cove"), FAILED)


func test_a_client_has_nothing_of_its_last_place_after_travel_on_a_bad_link():
	var thing = scene(actor("var age = 0\nfunc _tick(_t):\n\tage += 1\n\tposition.x = age % 9"))
	var effect = scene(Marker3D.new())
	var worlds = pair([thing, effect])
	var sources = _cave([actor("var lit = true"), SurefootMap.new()])
	for world in worlds:
		_add_place(world, "Cave", sources)
	var guest = await join(worlds[1], host(worlds[0]))
	var own = worlds[0].get_player_mover(guest.player_id)
	worlds[0].execute("players.%d.maxSpeed 2" % guest.player_id)
	worlds[0].load_place("Cave")
	worlds[1].execute("net.fakeLoss 20; net.fakeJitter 40")
	var things = ["main", "Cave"].map(func(place): return worlds[0].within(place, worlds[0].spawn.bind(thing)))
	var ids = things.map(worlds[0].get_entity_id)
	var counts = [[], []]
	worlds[0].within("main", worlds[0].spawn.bind(thing)).queue_free()
	for journey in range(1, 9):
		var place = ["main", "Cave"][journey % 2]
		worlds[0].within(own.get_place(), worlds[0].play_effect.bind(effect, Transform3D.IDENTITY))
		await frames(journey % 3 * 15)
		own.travel(place)
		await until(func(): return worlds[1].get_entity(ids[journey % 2]) and guest.get_place() == place)
		await frames(60)
		counts[journey % 2].append(_count(worlds[1]))
		equal([worlds[1].get_entity(ids[1 - journey % 2]), worlds[1].get_local_mover()], [null, guest])
		equal([worlds[1].has_node("Floor"), worlds[1].get_movers().size()], [place == "main", 2 - journey % 2])
		equal(worlds[1].find_children("*", "Marker3D", true, false).size(), journey % 2, "the cave's spawn point")
		equal(worlds[1].get_path_to(guest), worlds[0].get_path_to(own))
		near(guest.global_position.y, -10 * (journey % 2))
	equal(counts.map(func(all): return all.min() == all.max()), [true, true], str(counts))
	own.travel("Cave")
	guest.set_input(FORWARD, 0, 0, 0)
	await frames(120)
	near(guest.velocity.length(), 2)
	worlds[1].leave()
	await frames(10)
	equal(worlds[1].get_local_place(), "main")
	near(worlds[1].get_local_mover().global_position.y, 0)


func test_what_a_removed_spawner_makes_stays_in_its_place_and_goes_with_it():
	var shard = scene(Node3D.new())
	var source = "func _tick(tick):\n\tdespawn()\n\ttick.spawn(get_world().spawnable_scenes[0], transform)"
	var grenade = scene(actor(source))
	var world = make_world()
	world.spawnable_scenes = [shard, grenade]
	_add_place(world, "Cave", _cave())
	world.execute("server.placeGrace 1")
	world.load_place("Cave")
	var removed = world.within("Cave", world.spawn.bind(grenade))
	world.within("Cave", world.spawn.bind(grenade))
	removed.get_parent().remove_child(removed)
	var late = removed.spawn(shard, Transform3D.IDENTITY)
	removed.free()
	world.step(5)
	var shards = late.get_parent().get_children().filter(func(node): return not node is SurefootActor)
	equal([shards.map(world.get_place_of), entities(world)], [["Cave", "Cave"], []])
	expect_log('spawn was called with several places loaded, and took "main"')
	world.spawn(shard)
	var id = world.get_entity_id(late)
	world.step(60)
	await frames(1)
	equal([is_instance_valid(late), world.get_entity(id), entities(world).size()], [false, null, 1])


func test_the_default_place_runs_on_for_a_guest_while_the_host_is_away():
	var hat = scene(actor("var feathers = 0"))
	var worlds = pair([hat])
	var clocks = worlds.map(func(_world): return actor("var ticks = 0\nfunc _tick(_t):\n\tticks += 1"))
	for index in 2:
		clocks[index].name = "Clock"
		worlds[index].add_child(clocks[index])
		_add_place(worlds[index], "Moon", "res://levels/moon.ron" if index == 0 else "")
	var guest = await join(worlds[1], host(worlds[0]))
	var worn = worlds[0].spawn(hat)
	worn.feathers = 3
	worlds[0].attach(worn, worlds[0].get_local_mover())
	guest.set_input(FORWARD, 0, 0, 0)
	await frames(60)
	var before = [worlds[1].get_stats().corrections, clocks[1].ticks]
	expect_log("the settings and look of res://levels/moon.ron were passed over")
	check(worlds[0].execute("travel moon").ok)
	await frames(60)
	equal([worlds[1].get_stats().corrections, worlds[1].get_movers()], [before[0], [guest]])
	near(clocks[1].ticks - before[1], 60, 3)
	near(worlds[0].get_local_mover().global_position.y, 7)
	expect_log('the place "Moon" cannot be loaded')
	worlds[0].execute("travel moon %d" % guest.player_id)
	guest.set_input(Vector2.ZERO, 0, 0, 0)
	await frames(90)
	equal(worlds[1].get_entity(worlds[0].get_entity_id(worn)).feathers, 3)
	near(_ray_height_at(worlds[1], guest), 7, 0.002, "the server's map stands in")
	equal(worlds[0].get_diagnostics().back().player_id, guest.player_id)


func _ray_height_at(world, mover):
	var ray = PhysicsRayQueryParameters3D.create(
		mover.global_position + Vector3.UP, mover.global_position + Vector3.DOWN
	)
	ray.exclude = [mover.get_rid()]
	return world.get_world_3d().direct_space_state.intersect_ray(ray).position.y


func test_a_saved_scene_replaces_its_place_and_a_freed_place_closes():
	var world = make_world()
	ResourceSaver.save(_cave(), "user://cave.tscn")
	var cave = _add_place(world, "Cave", "user://cave.tscn")
	var mover = add_mover(world)
	mover.travel("Cave")
	var text = FileAccess.get_file_as_string(cave.source)
	OS.delay_msec(20)
	FileAccess.open(cave.source, FileAccess.WRITE).store_string(text.replace("-10.5", "-12.5"))
	await frames(25)
	world.step(60)
	near(mover.global_position.y, -12)
	mover.travel("main")
	cave.free()
	world.step(60)
	equal(world.get_loaded_places(), PackedStringArray(["main"]))
	near(mover.global_position.y, 0)


func _synchronized():
	var door = Node3D.new()
	var synchronizer = MultiplayerSynchronizer.new()
	door.name = "Door"
	synchronizer.name = "Sync"
	synchronizer.replication_config = SceneReplicationConfig.new()
	synchronizer.replication_config.add_property(".:position")
	door.add_child(synchronizer)
	return door


func test_actors_and_synchronizers_work_after_each_trip():
	var worlds = pair()
	var source = _cave([_synchronized()])
	var actors = worlds.map(func(_world): return actor())
	for index in 2:
		actors[index].name = "Lamp"
		worlds[index].add_child(actors[index])
		worlds[index].add_child(_synchronized())
		_add_place(worlds[index], "Cave", source)
	var guest = await join(worlds[1], host(worlds[0]))
	for trip in range(1, 7):
		var place = ["main", "Cave"][trip % 2]
		worlds[0].execute("travel %s %d" % [place, guest.player_id])
		if trip in [3, 4]:
			worlds[0].execute("travel " + place)
		await frames(40)
		var doors = worlds.map(func(world): return world.get_node("Cave").get_contents() if trip % 2 else world)
		doors[0].get_node("Door").position.y = trip
		await frames(10)
		equal(doors[1].get_node("Door").position.y, float(trip))
	equal([actors[1].visible, actors[1].process_mode], [true, Node.PROCESS_MODE_INHERIT])


func test_players_outlive_a_place_that_is_freed_and_its_own_movers_cannot_leave():
	var worlds = pair()
	var source = _cave()
	var caves = worlds.map(_add_place.bind("Cave", source))
	var guest = await join(worlds[1], host(worlds[0]))
	var own = worlds[0].get_player_mover(guest.player_id)
	var guard = add_mover(worlds[0], Vector3(8, 0, 8))
	await frames(1)
	expect_log("it is part of its place")
	guard.travel("Cave")
	own.travel("Cave")
	await frames(40)
	equal([guard.get_place(), guest.get_place()], ["main", "Cave"])
	for cave in caves:
		cave.queue_free()
	await frames(40)
	equal([worlds[0].get_player_mover(guest.player_id), worlds[1].get_local_mover()], [own, guest])
	near(guest.global_position.y, 0)
