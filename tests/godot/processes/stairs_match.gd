extends "res://processes/peer.gd"
## A client climbs the stairs and jumps before and after the host changes the jump height. Both agree where it ends.


func _host():
	var jumped = command("jumped")
	var finished = command("finished")
	listen()
	world.get_local_mover().teleport(Vector3(20, 0, 20))
	await jumped
	case.check(world.execute("world.jumpHeight 2").ok)
	var call = await finished
	var claimed = Vector3(float(call[0][0]), float(call[0][1]), float(call[0][2]))
	case.near(world.get_player_mover(call[1]).global_position, claimed, 1e-5)
	await world.player_left


func _client():
	command("jumped")
	command("finished")
	var changed = case.add_settings(world).value_changed
	world.join("127.0.0.1", port)
	await world.connected
	await case.until(world.get_local_mover)
	var mover = world.get_local_mover()
	mover.set_input(case.FORWARD, 0, 0, 0)
	await case.until(func(): return mover.global_position.z < -7, 2000)
	case.near(mover.global_position.y, 2)
	case.near(await _jump(mover), 1.143, 0.01)
	world.execute("jumped")
	await changed
	case.near(await _jump(mover), 2.0, 0.01)
	await seconds(1)
	var at = mover.global_position
	world.execute("finished %.7f %.7f %.7f" % [at.x, at.y, at.z])
	await seconds(0.5)
	case.near(world.get_player_mover(1).global_position, Vector3(20, 0, 20))


func _jump(mover):
	mover.set_input(Vector2.ZERO, 0, 0, 0)
	await seconds(1)
	var start = mover.global_position.y
	var peak = start
	var landings = case.record(mover.landed)
	mover.set_input(Vector2.ZERO, 0, 0, CharacterMover.BUTTON_JUMP)
	while landings.is_empty():
		await process_frame
		peak = maxf(peak, mover.global_position.y)
	return peak - start
