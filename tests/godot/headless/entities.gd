extends "res://game_case.gd"
## The server's entities, as clients see them.

const CRATE = """
var label = "new"
var items: Array[int] = []
var _secret = 1
var sprite = RefCounted.new()
var _at_ready
func _ready():
	_at_ready = [label, items.duplicate(), global_position]
"""


func test_an_entity_has_its_place_and_values_from_its_first_frame_and_for_latecomers():
	var crate = scene(actor(CRATE))
	var worlds = pair([crate])
	var early = worlds[0].spawn(crate, at(1, 2, 3))
	early.label = "early é"
	early._secret = 2
	await join(worlds[1], host(worlds[0]))
	var late = worlds[0].spawn(crate, at(4))
	late.items.append(9)
	await frames(30)
	var seen = entities(worlds[1])
	equal(seen.map(func(it): return it._at_ready), [["early é", [], Vector3(1, 2, 3)], ["new", [9], Vector3(4, 0, 0)]])
	equal([seen[0]._secret, worlds[1].get_path_to(seen[1])], [1, worlds[0].get_path_to(late)])
	late.items.append(10)
	early.queue_free()
	await frames(30)
	equal(entities(worlds[1]).map(func(it): return it.items), [[9, 10]])
	worlds[1].leave()
	await frames(2)
	equal(entities(worlds[1]), [])


func test_an_entity_whose_variables_differ_from_the_servers_keeps_its_own_values_and_says_why():
	var sent = scene(actor("var health = 1\nvar armour = 2"))
	for source in ["var armour = 2\nvar health = 1", "var health = 1\nvar armour = 2\nvar extra = 3"]:
		var worlds = pair([sent])
		worlds[1].spawnable_scenes = [scene(actor(source))]
		var entity = worlds[0].spawn(sent, at(1))
		entity.health = 50
		expect_log("is not sent its variables")
		await join(worlds[1], host(worlds[0]))
		entity.armour = 60
		await frames(30)
		equal(entities(worlds[1]).map(func(it): return [it.health, it.armour]), [[1, 2]])


func test_a_moving_entity_is_drawn_smoothly_at_few_snapshots_and_leaps_when_told():
	var drone = scene(actor("func _tick(tick):\n\tposition.x += 6 * tick.delta\n\trotate_y(tick.delta)"))
	var worlds = pair([drone])
	worlds[0].execute("server.snapshotRate 15")
	await join(worlds[1], host(worlds[0]))
	var original = worlds[0].spawn(drone, at(0).scaled(Vector3.ONE * 2))
	await frames(240)
	var seen = entities(worlds[1])[0]
	for frame in 30:
		var before = seen.transform
		await frames(1)
		near(seen.position.x - before.origin.x, 0.1, 0.015)
		near(angle_difference(before.basis.get_euler().y, seen.rotation.y), 1 / 60.0, 0.003)
	near(seen.scale, Vector3.ONE * 2)
	original.position.y = 50
	worlds[0].skip_interpolation(original)
	for frame in 40:
		await frames(1)
		near(absf(seen.position.y - 25), 25)
	near(seen.position.y, 50)


func test_many_come_in_one_frame_and_cost_nothing_while_idle():
	var crate = scene(actor(CRATE))
	var worlds = pair([crate])
	await join(worlds[1], host(worlds[0]))
	var traffic = func():
		await frames(240)
		var before = worlds[1].get_stats().bytes_received
		await frames(120)
		return worlds[1].get_stats().bytes_received - before
	var empty = await traffic.call()
	for index in 1200:
		worlds[0].spawn(crate, at(index))
	await until(func(): return not entities(worlds[1]).is_empty())
	equal(entities(worlds[1]).size(), 1200)
	near(await traffic.call(), empty, 0.03 * empty)
	for node in entities(worlds[0]):
		node.position.y = 1
	near(await traffic.call(), empty, 0.03 * empty)
	check(entities(worlds[1]).all(func(node): return node.position.y == 1))


func test_an_actor_in_the_level_is_an_entity_and_its_body_blocks():
	var worlds = pair()
	var doors = []
	for world in worlds:
		for title in ["Door", "Taken"]:
			var door = actor("var is_open = false")
			door.name = title
			add_box(door, Vector3(0, 1, -3), Vector3(9, 2, 1), AnimatableBody3D.new()).sync_to_physics = false
			world.add_child(door)
			doors.append(door)
	worlds[0].local_player = false
	await frames(2)
	doors[1].free()
	doors[0].is_open = true
	var mover = await join(worlds[1], host(worlds[0]))
	doors[0].position.z = -2
	await frames(30)
	mover.set_input(FORWARD, 0, 0, 0)
	await frames(90)
	equal([doors[2].is_open, doors[2].position.z, doors[2].visible, doors[3].visible], [true, -2.0, true, false])
	near(mover.global_position.z, -4.1)
	worlds[1].leave()
	check(doors[3].visible)


func test_a_spawned_mover_is_steered_by_its_own_tick():
	var brain = actor("var steps = 0\nfunc _tick(tick):\n\tsteps = 5\n\ttick.mover.set_input(Vector2.UP, PI / 2, 0, 0)")
	var npc = scene(CharacterMover.new(), [brain])
	var worlds = pair([npc])
	await join(worlds[1], host(worlds[0]))
	var original = worlds[0].spawn(npc, at(-5))
	await frames(90)
	var seen = worlds[1].get_entity(worlds[0].get_entity_id(original))
	near(seen.velocity, Vector3(-5.08, 0, 0), 0.15)
	near(seen.get_aim_direction(), Vector3.LEFT, 0.01)
	near(seen.get_local_velocity(), Vector3(0, 0, -5.08), 0.15)
	equal([seen.player_id, seen.get_child(0).steps, seen.is_on_floor()], [0, 5, true])


func test_an_entity_rides_a_bone_from_its_first_frame_with_its_own_offset():
	var skeleton = Skeleton3D.new()
	skeleton.add_bone("hand")
	skeleton.set_bone_pose_position(0, Vector3(0.5, 1, 0))
	var tip = Marker3D.new()
	tip.position = Vector3(0, 0, -1)
	var sword = scene(actor("var _first\nfunc _ready():\n\t_first = get_child(0).global_position"), [tip])
	var worlds = pair([sword], scene(CharacterMover.new(), [skeleton]))
	await join(worlds[1], host(worlds[0]))
	var wearer = worlds[0].get_local_mover()
	wearer.teleport(Vector3(20, 0, 0))
	await frames(30)
	var held = worlds[0].spawn(sword)
	equal(worlds[0].attach(held, wearer.get_node("Skeleton3D"), at(0, 0.123, 0), "hand"), OK)
	near(held.get_child(0).global_position, Vector3(20.5, 1.123, -1))
	var id = worlds[0].get_entity_id(held)
	await until(func(): return worlds[1].get_entity(id))
	var seen = worlds[1].get_entity(id)
	equal(worlds[1].get_path_to(seen), worlds[0].get_path_to(held))
	near(seen._first, Vector3(20.5, 1.123, -1))
	for frame in 60:
		wearer.set_input(FORWARD, frame * 0.1, 0, 0)
		await frames(1)
		near(worlds[1].get_player_mover(1).to_local(seen.get_child(0).global_position), Vector3(0.5, 1.123, -1))
		check(seen.transform == at(0, 0.123, 0) and held.transform == seen.transform)
	worlds[0].visibility_filter = func(_id, _mover): return false
	await until(func(): return not seen.visible)
	worlds[0].visibility_filter = Callable()
	await until(func(): return seen.is_visible_in_tree() and worlds[1].get_player_mover(1).is_ancestor_of(seen))
	var dropped_at = held.global_position
	worlds[0].detach(held)
	await frames(30)
	near(seen.global_position, dropped_at)
	worlds[0].attach(held, wearer)
	wearer.queue_free()
	await until(func(): return worlds[1].get_entity(id) == null)


func test_effects_play_once_outlive_their_source_and_are_capped():
	var spark = scene(actor("var _data\nfunc _play(data):\n\t_data = data"))
	var bomb = scene(
		actor("func _tick(tick):\n\ttick.play_effect_with(get_meta('spark'), transform, [7])\n\tdespawn()")
	)
	var worlds = pair([spark, bomb])
	await join(worlds[1], host(worlds[0]))
	worlds[0].spawn(bomb, at(3)).set_meta("spark", spark)
	await frames(30)
	for world in worlds:
		equal(world.get_node("Scenery").get_children().map(func(it): return [it.position.x, it._data]), [[3.0, [7]]])
	worlds[1].execute("client.effects.max 4")
	expect_log("4 effects are alive")
	for index in 9:
		worlds[0].play_effect(spark, at(index))
	await frames(30)
	equal(worlds[1].get_node("Scenery").get_children().map(func(it): return it.position.x), [5.0, 6.0, 7.0, 8.0])
	equal(worlds.map(func(world): return world.get_stats().effects_culled), [0, 6])


func test_a_recording_shows_its_entities():
	var drone = scene(actor("var count = 0\nfunc _tick(tick):\n\tposition.x += 0.1\n\tcount = 4"))
	var world = pair([drone])[0]
	var path = world.execute("record drones").text
	await frames(10)
	world.spawn(drone)
	await frames(120)
	check(world.execute("stop").ok and world.execute("playback drones").ok, path)
	await until(func(): return not world.is_server() and entities(world).any(func(it): return it.position.x > 5))
	equal(entities(world).map(func(it): return it.count), [4])


func test_misuse_names_the_node_and_the_cure():
	var crate = scene(actor(CRATE))
	var flat = scene(Node2D.new())
	var worlds = pair([crate, flat])
	var mover = await join(worlds[1], host(worlds[0]))
	var first = worlds[0].spawn(crate)
	var second = worlds[0].spawn(crate)
	for text in ["spawnable_scenes", "has to be a Node3D", "only the server can spawn", "not finite"]:
		expect_log(text)
	equal([worlds[0].spawn(scene(Node3D.new())), worlds[0].spawn(flat), worlds[1].spawn(crate)], [null, null, null])
	equal(worlds[0].spawn(crate, at(NAN)), null)
	worlds[0].attach(first, second)
	for text in ["attached to itself", "with a bone", "not part of a mover", 'has no button "fire"']:
		expect_log(text)
	equal([worlds[0].attach(second, first), worlds[0].attach(first, second, at(0), "hand")], [FAILED, FAILED])
	equal(worlds[0].attach(first, worlds[0]), FAILED)
	mover.set_button("fire", true)
	for text in ["came after its mover", "Use the world's attach", "more than 16384 bytes", "needs a BoxShape3D"]:
		expect_log(text)
	second.add_child(actor())
	first.reparent(worlds[0])
	second.label = "x".repeat(20000)
	worlds[0].add_child(SurefootTrigger.new())
	await frames(10)
