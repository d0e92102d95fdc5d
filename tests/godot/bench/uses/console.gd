extends "res://bench/uses/use.gd"

const USES = [
	["set_value", "100 calls of set_value, with the game's preferences", 20],
	["lines", "100 console lines, with the game's preferences", 20],
	["declare", "Declare the game's preferences", 20],
	["complete", "Complete a word, with the game's preferences", 20],
	["config", "exec a file's lines", 500],
	["panel", "Open the server panel, with the game's preferences", 20],
	["logging", "Print lines in the console", 1000],
]


func _world(count):
	var world = make_world()
	for index in count:
		var preference = ConsolePreference.new()
		preference.preference = "game.rule%d" % index
		preference.default_value = "1"
		world.add_child(preference)
	world.step(1)
	return world


func set_value(count):
	var settings = add_settings(_world(count))
	return 100 * await time(func(): equal(settings.set_value("world.gravity", randf_range(1, 9)), OK), 100)


func lines(count):
	var world = _world(count)
	return 100 * await time(func(): check(world.execute("world.gravity %f" % randf_range(1, 9)).ok), 100)


func declare(count):
	return await time(_world.bind(count))


func complete(count):
	return await time(_world(count).complete.bind("ga"), 10)


func config(count):
	var world = make_world()
	DirAccess.make_dir_recursive_absolute("user://surefoot/cfg")
	var text = "\n".join(range(count).map(func(index): return "world.gravity %d" % (1 + index % 30)))
	FileAccess.open("user://surefoot/cfg/long.cfg", FileAccess.WRITE).store_string(text)
	return await time(func(): check(world.execute("exec long").ok))


func panel(count):
	var world = _world(count)
	world.add_child(preload("res://addons/surefoot/ui/server_panel.tscn").instantiate())
	return await time(frames.bind(3))


func logging(count):
	var view = preload("res://addons/surefoot/ui/console_view.tscn").instantiate()
	add_child(view)
	var all = func():
		for index in count:
			view.print_line("Player %d has joined the game." % index)
		await frames(2)
	return await time(all)
