extends "res://case.gd"
## A host and clients in this one process, over ENet on loopback.


func test_players_meet_by_name_and_part():
	var worlds = [make_peer_world(), make_peer_world(), make_peer_world()]
	var port = host(worlds[0])
	var joined = record(worlds[0].player_joined)
	var left = record(worlds[1].player_left)
	worlds[1].execute('client.name "[b]Guest 1"')
	var guest = await join(worlds[1], port)
	var other_id = (await join(worlds[2], port)).player_id
	equal(guest.player_id, worlds[1].multiplayer.get_unique_id())
	equal(joined, [[guest.player_id], [other_id]])
	for world in worlds:
		equal(world.get_players().size(), 3)
		equal(world.get_movers().filter(func(mover): return mover.is_local()), [world.get_local_mover()])
		equal(world.get_player_mover(guest.player_id).player_name, "[b]Guest 1")
		near(world.get_player_mover(guest.player_id).global_position, guest.global_position)
		equal(world.get_viewport().get_camera_3d().get_parent(), world.get_local_mover())
	left.clear()
	worlds[2].leave()
	await until(func(): return left == [[other_id]])
	equal([worlds[1].get_movers().size(), worlds[2].get_movers().size()], [2, 1])
	check(worlds[2].is_server() and worlds[2].get_local_mover().player_id == 1)


func test_a_client_follows_the_servers_bodies_and_rules():
	var server = make_peer_world()
	var client = make_peer_world()
	server.local_player = false
	add_box(client, Vector3(0, 0, -3), Vector3(9, 9, 1))
	var changes = record(add_settings(client).value_changed)
	var mover = await join(client, host(server))
	var wall = add_box(server, Vector3(0, 0, -6.5), Vector3(9, 9, 1))
	server.execute("world.maxSpeed 8")
	await frames(10)
	equal(changes, [["world.maxSpeed", 8.0]])
	mover.set_input(FORWARD, 0, 0, 0)
	await frames(90)
	near(mover.global_position.z, -5.6)
	equal(client.get_stats().corrections, 0)
	wall.position.z = -10.5
	await frames(90)
	near(mover.global_position.z, -9.6)
	wall.queue_free()
	await frames(60)
	near(mover.velocity.z, -8)
	expect_log("only the server can change a mover")
	equal(mover.teleport(Vector3.ZERO), ERR_UNAUTHORIZED)


func test_a_peer_that_the_game_sets_later_is_used_and_shares_the_connection():
	var worlds = [make_peer_world(), make_peer_world()]
	await frames(3)
	var listener = ENetMultiplayerPeer.new()
	listener.set_bind_ip("127.0.0.1")
	listener.create_server(0)
	worlds[0].multiplayer.multiplayer_peer = listener
	var dialler = ENetMultiplayerPeer.new()
	dialler.create_client("127.0.0.1", listener.host.get_local_port())
	worlds[1].multiplayer.multiplayer_peer = dialler
	await until(func(): return worlds[1].get_movers().size() == 2)
	var packets = record(worlds[0].multiplayer.peer_packet)
	worlds[1].multiplayer.send_bytes("hello".to_utf8_buffer(), 1)
	await until(func(): return packets.any(func(packet): return packet[1] == "hello".to_utf8_buffer()))
	equal(worlds[0].get_stats().packets_refused, 0)


func test_a_placed_mover_is_the_servers_and_shows_on_clients():
	var worlds = [make_peer_world(), make_peer_world()]
	var guards = worlds.map(func(world): return add_mover(world, Vector3(9, 0, 0)))
	await join(worlds[1], host(worlds[0]))
	var steps = record(guards[1].footstep)
	guards[0].set_input(FORWARD, 0, 0, 0)
	await frames(60)
	near(guards[1].velocity, Vector3(0, 0, -5.08), 0.1)
	guards[0].set_input(Vector2.ZERO, 0, 0, 0)
	await frames(60)
	near(guards[1].global_position, guards[0].global_position)
	equal([guards[1].player_id, guards[1].is_local(), steps.size()], [0, false, 2])
	guards[0].free()
	await until(func(): return not guards[1].visible)


func test_a_platform_is_ridden_without_corrections():
	var worlds = [make_peer_world(), make_peer_world()]
	var decks = []
	for world in worlds:
		world.local_player = false
		world.get_node("Floor").free()
		var deck = add_box(world, Vector3(0, -0.5, 0), Vector3(40, 1, 40), AnimatableBody3D.new())
		var path = Path3D.new()
		path.curve = Curve3D.new()
		path.curve.add_point(Vector3.ZERO)
		path.curve.add_point(Vector3(9, -1, 0))
		deck.add_child(path)
		deck.add_child(SurefootPlatform.new())
		decks.append(deck)
	var mover = await join(worlds[1], host(worlds[0]))
	await frames(60)
	var on_deck = decks[1].to_local(mover.global_position)
	for frame in 240:
		await frames(1)
		near(decks[1].to_local(mover.global_position), on_deck)
	check(decks[1].global_position.x > 5)
	equal(worlds[1].get_stats().corrections, 0)


func test_a_guests_command_runs_on_the_server_if_it_may():
	var worlds = [make_peer_world(), make_peer_world()]
	var commands = worlds.map(
		func(world):
			var command = ConsoleCommand.new()
			command.command = "wave"
			world.add_child(command)
			return command
	)
	var calls = record(commands[0].invoked)
	var notices = record(worlds[1].notice)
	var id = (await join(worlds[1], host(worlds[0]))).player_id
	check(not worlds[1].execute("wave").ok)
	commands[1].access = 1
	check(worlds[1].execute("wave").ok, "this client believes that it may")
	await until(func(): return notices == [["only the host or an operator can use wave"]])
	commands[0].access = 1
	worlds[1].execute("wave hello")
	await until(func(): return calls == [[PackedStringArray(["hello"]), id]])


func test_a_client_is_told_why_it_is_out():
	var worlds = [make_peer_world(), make_peer_world()]
	var reasons = record(worlds[1].disconnected)
	var port = host(worlds[0])
	worlds[0].execute("server.maxPlayers 1")
	worlds[1].join("127.0.0.1", port)
	await until(func(): return reasons.size() == 1)
	check("full" in reasons[0][0])
	worlds[0].execute("server.maxPlayers 2")
	await join(worlds[1], port)
	worlds[0].leave()
	await until(func(): return reasons.size() == 2)
	check("host" in reasons[1][0] and worlds[1].get_local_mover().player_id == 1)
	expect_log("70000 is not a port")
	equal(worlds[0].host(70000), ERR_INVALID_PARAMETER)


func test_the_game_may_disconnect_a_peer_itself():
	var worlds = [make_peer_world(), make_peer_world()]
	var id = (await join(worlds[1], host(worlds[0]))).player_id
	worlds[0].multiplayer.multiplayer_peer.disconnect_peer(id)
	await until(func(): return worlds[0].get_movers().size() == 1 and worlds[1].is_server())
	equal(worlds[0].get_players().keys(), [1])


func test_clients_find_the_world_that_replaces_the_hosts():
	var worlds = [make_peer_world(), make_peer_world()]
	await join(worlds[1], host(worlds[0]))
	var branch = worlds[0].get_parent()
	worlds[0].free()
	var next = SurefootWorld.new()
	next.player_scene = PLAYER
	add_box(next, Vector3(0, -5.5, 0), Vector3(50, 1, 50))
	branch.add_child(next)
	await frames(180)
	near(worlds[1].get_local_mover().global_position.y, -5)
	equal(worlds[1].get_movers().size(), 2)


func _replace(world):
	var branch = world.get_parent()
	world.free()
	var next = SurefootWorld.new()
	next.player_scene = PLAYER
	add_box(next, Vector3(0, -0.5, 0), Vector3(50, 1, 50))
	branch.add_child(next)
	return next


func test_a_password_names_and_overrides_outlast_a_change_of_scene():
	var worlds = [make_peer_world(), make_peer_world(), make_peer_world()]
	worlds[0].execute("server.password abc")
	worlds[1].execute("client.password abc; client.name Guest")
	var port = host(worlds[0])
	await join(worlds[1], port)
	worlds[0].execute("players.Guest.maxSpeed 2; world.gravity 3")
	var server = _replace(worlds[0])
	_replace(worlds[1])
	await until(func(): return server.get_movers().size() == 2)
	check("= 2 m/s" in server.execute("players.Guest.maxSpeed").text)
	equal(server.get_preference("world.gravity"), 20.32)
	var reasons = record(worlds[2].disconnected)
	worlds[2].join("127.0.0.1", port)
	await until(func(): return reasons == [["This server needs a password."]])


func test_guests_stay_when_the_hosts_world_comes_back_and_give_up_when_it_does_not():
	var worlds = [make_peer_world(), make_peer_world()]
	await join(worlds[1], host(worlds[0]))
	var reasons = record(worlds[1].disconnected)
	var branch = worlds[0].get_parent()
	branch.remove_child(worlds[0])
	await frames(5)
	branch.add_child(worlds[0])
	await frames(240)
	equal([reasons, worlds[1].get_movers().size()], [[], 2])
	worlds[0].free()
	await until(func(): return reasons == [["The host's world has stopped answering."]], 31 * 60)


func test_a_client_that_leaves_knows_which_map_it_has_and_a_host_loses_its_cheats():
	var worlds = [make_peer_world(), make_peer_world()]
	for index in 2:
		var map = SurefootMap.new()
		map.path = ["res://levels/moon.ron", "res://maps/test.ron"][index]
		worlds[index].add_child(map)
	await join(worlds[1], host(worlds[0]))
	worlds[0].execute("world.cheats 1; world.timeScale 0.5")
	worlds[1].leave()
	check("moon.ron" in worlds[1].execute("status").text)
	worlds[0].leave()
	equal(worlds[0].get_preference("world.timeScale"), 1.0)
