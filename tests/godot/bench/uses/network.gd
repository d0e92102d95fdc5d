extends "res://bench/uses/use.gd"
## Both peers are in this process, and its frames never wait. So a time is the work of the two together.

const USES = [
	["same", "Join, with the same static bodies", 1000],
	["other", "Join, and be sent a map's brushes", 2000],
	["crowded", "Join, and be sent entities", 300],
	["busy", "A frame of both, as entities move and count", 100],
	["upload", "Upload an avatar's kB", 1500],
]


func _pair(scenes = [], player = PLAYER):
	var worlds = pair(scenes, player)
	worlds[1].execute("net.fakeLag 0")
	return worlds


func _join(worlds, is_done = worlds[1].get_local_mover):
	var port = host(worlds[0])
	await frames(3)
	equal(worlds[1].join("127.0.0.1", port), OK)
	return await time(until.bind(is_done, 3000))


func same(count):
	return await _join(_pair().map(add_bodies.bind(count)))


func other(count):
	var worlds = _pair()
	worlds[0].auto_step = false
	add_map(worlds[0], write_town(count))
	worlds[0].auto_step = true
	return await _join(worlds)


func _crowd(count, source):
	var thing = scene(actor(source))
	var worlds = _pair([thing])
	await frames(1)
	for index in count:
		worlds[0].spawn(thing, at(index))
	return worlds


func crowded(count):
	var worlds = await _crowd(count, "var health = 100")
	return await _join(worlds, func(): return worlds[1].get_node("Entities").get_child_count() == count)


func busy(count):
	var worlds = await _crowd(count, "var age = 0\nfunc _tick(_now):\n\tage += 1\n\tposition.y += 0.1")
	await _join(worlds)
	return await steady_frame(worlds[0])


func upload(count):
	var worlds = _pair([], dressed_player())
	await _join(worlds)
	var id = worlds[1].get_local_mover().player_id
	var path = write_model("hero.glb", roundi(sqrt(count * 1000 / 3.0) / 4) * 4)
	worlds[1].set_avatar(path)
	return await time(until_real.bind(wears.bind(worlds[0], id, "hero.glb"), 60))
