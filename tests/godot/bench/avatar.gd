extends "res://bench/case.gd"
## A 16 MB avatar on ENet loopback, with both peers at 60 frames a second, from being picked until the host has it on.


func _measure():
	var helper = preload("res://avatar_case.gd").new()
	root.add_child(helper)
	var player = helper.dressed_player()
	var worlds = helper.pair([], player)
	worlds[1].execute("net.fakeLag 0")
	var port = helper.host(worlds[0])
	var id = (await helper.join(worlds[1], port)).player_id
	var path = helper.write_model("large.glb", 2308)
	var result = {"bytes": FileAccess.get_size(path), "worst_frame": 0}
	var start = Time.get_ticks_usec()
	var frames = 0
	worlds[1].set_avatar(path)
	while not result.has("server") and frames < 3600:
		var woke = Time.get_ticks_usec()
		await process_frame
		frames += 1
		result.worst_frame = maxf(result.worst_frame, (Time.get_ticks_usec() - woke) / 1000.0)
		if helper.wears(worlds[0], id, "large.glb"):
			result.server = (Time.get_ticks_usec() - start) / 1e6
		OS.delay_usec(maxi(0, start + frames * 16667 - Time.get_ticks_usec()))
	result.corrections = worlds[1].get_stats().corrections
	helper.clean_up()
	return result
