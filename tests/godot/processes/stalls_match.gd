extends "res://processes/peer.gd"
## Each process freezes for 0.5, 2 and 8 s while the client runs in circles.

const STALLS = [0.5, 2.0, 8.0]


func _host():
	command("stall").connect(func(words, _id): OS.delay_msec(int(float(words[0]) * 1000)))
	listen()
	world.execute("world.playerCollision 0")
	await world.player_left


func _client():
	command("stall")
	var news = [world.interrupted, world.recovered, world.disconnected].map(case.record)
	world.join("127.0.0.1", port)
	await process_frame
	# As when a game loads its level, or compiles shaders, while it joins.
	OS.delay_msec(8000)
	await world.connected
	await case.until(world.get_local_mover)
	var mover = world.get_local_mover()
	process_frame.connect(func(): mover.set_input(case.FORWARD, Time.get_ticks_msec() * 0.003, 0, 0))
	await seconds(1)
	for is_host in [true, false]:
		for length in STALLS:
			# A busy machine adds stalls of its own, so a failure has to happen twice.
			var fault = await _fault(is_host, length)
			case.equal(await _fault(is_host, length) if fault else "", "")
	case.check(news[0].size() >= 2 and news[1].size() == news[0].size() and news[2].is_empty(), str(news))
	process_frame.disconnect(process_frame.get_connections()[0].callable)


func _fault(is_host, length):
	var before = world.get_stats()
	var end = Time.get_ticks_msec() + length * 1000
	if is_host:
		world.execute("stall %f" % length)
	else:
		OS.delay_msec(length * 1000)
	while Time.get_ticks_msec() < end + 1000:
		await process_frame
	var after = world.get_stats()
	await seconds(0.5)
	var later = world.get_stats()
	var is_calm = later.corrections == after.corrections and later.tick > after.tick + 20
	if is_calm and later.baseline_adopts - before.baseline_adopts <= 1 and after.corrections - before.corrections <= 1:
		return ""
	return "%s, %s s: %s then %s then %s" % ["host" if is_host else "client", length, before, after, later]
