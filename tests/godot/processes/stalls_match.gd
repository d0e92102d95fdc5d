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
	await world.connected
	await case.until(world.get_local_mover)
	var mover = world.get_local_mover()
	process_frame.connect(func(): mover.set_input(case.FORWARD, Time.get_ticks_msec() * 0.003, 0, 0))
	await seconds(1)
	for is_host in [true, false]:
		for length in STALLS:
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
			var title = "%s, %s s: %s then %s" % ["host" if is_host else "client", length, before, world.get_stats()]
			case.check(after.baseline_adopts - before.baseline_adopts <= 1, title)
			case.check(after.corrections - before.corrections <= 1, title)
			case.equal(world.get_stats().corrections, after.corrections, title)
			case.near(world.get_stats().tick - after.tick, 30, 6, title)
	case.equal(news.map(func(emissions): return emissions.size()), [2, 2, 0])
	process_frame.disconnect(process_frame.get_connections()[0].callable)
