extends "res://bench/match.gd"
## Surefoot with its default settings. The server has the ready-made player, and the clients have bare movers.


func _make_branch(is_server):
	var world = tools.make_peer_world()
	world.get_node("Floor").free()
	world.local_player = false
	if is_server:
		build_scene(world)
		world.spawn_callback = func(_id):
			return {"position": vector(task.starts[world.get_movers().size() % task.starts.size()])}
	else:
		var mover = CharacterMover.new()
		world.player_scene = PackedScene.new()
		world.player_scene.pack(mover)
		mover.free()
		world.execute("net.fakeLag %d" % task.lag)
	return world


func _pawns(world):
	return world.get_movers()


func _steer(world, move, yaw, pitch, buttons):
	world.get_local_mover().set_input(move, yaw, pitch, buttons)
