extends "res://limits/case.gd"
## Lines, config files, preferences and the player's own files.

const WORLD = preload("res://addons/surefoot/scenes/world.tscn")
const USER = "user://surefoot/"


func clean_up():
	super()
	DirAccess.remove_absolute(USER + "preferences.ron")


func _saving_world():
	var world = WORLD.instantiate()
	add_box(world, Vector3(0, -0.5, 0), Vector3(200, 1, 200))
	world.auto_step = false
	add_child(world)
	return world


func test_bytes_in_a_line():
	var world = make_world()
	check(world.execute("world.gravity 9".rpad(4096)).ok)
	refused(world.execute("world.gravity 8".rpad(4097)), "the line has 4097 bytes; the limit is 4096")
	refused(world.execute(";".repeat(1 << 24)), "the limit is 4096")
	holds(world.execute("world.gravity").text, "= 9 ")


func test_bytes_in_a_config_file():
	var world = _saving_world()
	var comments = ("//".rpad(1023) + "\n").repeat(1023)
	write(USER + "cfg/full.cfg", comments + "world.gravity 9".rpad(1024))
	write(USER + "cfg/over.cfg", comments + "world.gravity 8".rpad(1025))
	check(world.execute("exec full").ok)
	refused(world.execute("exec over"), "over.cfg is over the limit of 1048576 bytes")
	holds(world.execute("world.gravity").text, "= 9 ")


func test_depth_of_exec():
	var world = _saving_world()
	for level in 8:
		write(USER + "cfg/level%d.cfg" % level, "exec level%d" % (level + 1))
	write(USER + "cfg/level8.cfg", "world.gravity 9")
	refused(world.execute("exec level0"), "level8.cfg is past the limit of 8 files")
	check(world.execute("exec level1").ok)
	holds(world.execute("world.gravity").text, "= 9 ")


func test_text_that_a_line_reads_and_prints():
	var world = _saving_world()
	write(USER + "cfg/wordy.cfg", ("//".rpad(1023) + "\n").repeat(1024))
	write(USER + "cfg/reads.cfg", "exec wordy\n".repeat(9000))
	write(USER + "cfg/prints.cfg", "find e\n".repeat(19000))
	for file in ["reads", "prints"]:
		refused(world.execute("exec " + file), "past the limit of 20000 statements")
	still_works(world)


func test_bytes_of_saved_preferences():
	var path = write(USER + "preferences.ron", "(version: 1)".rpad((4 << 20) + 1))
	expect_log("it is over the limit of 4194304 bytes")
	still_works(_saving_world())
	check(FileAccess.get_file_as_bytes(path).size() < 4 << 20)


func test_preferences_in_a_world():
	var world = make_world()
	expect_log("the world has its limit of 400 preferences")
	for title in numbered("game.option%d", 401):
		var node = ConsolePreference.new()
		node.preference = title
		world.add_child(node)
		if not world.execute(title).ok:
			break
	reported(world, "limit of 400 preferences")
	check(world.execute("game.option0 3").ok)
	still_works(world)


func test_bytes_in_a_recording():
	var world = _saving_world()
	write(USER + "recordings/long.recording", "surefoot recording\n", (1 << 30) + 1)
	refused(world.execute("playback long"), "is over the limit of 1073741824 bytes")
	still_works(world)


func test_characters_in_a_name():
	var world = make_peer_world()
	world.execute("client.name " + "é".repeat(33))
	await frames(2)
	equal(world.get_players()[1], "é".repeat(32))
