extends "res://bench/uses/use.gd"
## These run in the editor.

const USES = [
	["idle", "The dock's refresh, in a scene of nodes", 2000],
	["line", "A line in the dock, in a scene of nodes", 2000],
	["key", "A key in the dock, in a scene of nodes", 2000],
	["logging", "Lines from the game's log", 500],
	["faults", "List diagnostics", 100],
]


func _dock(count = 0):
	await until_real(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	var path = "res://.godot/bench-%d.scn" % count
	if not FileAccess.file_exists(path):
		var nodes = range(count).map(func(_index): return Node3D.new())
		var world = SurefootWorld.new()
		world.name = "World"
		ResourceSaver.save(scene(world, nodes + [WorldSettings.new()]), path)
	EditorInterface.open_scene_from_path(path)
	var frame = EditorInterface.get_base_control().find_children("Surefoot", "EditorDock", true, false)[0]
	frame.make_visible()
	await frames(3)
	frame.get_child(0).refresh()
	return frame.get_child(0)


func idle(count):
	return await time((await _dock(count)).refresh, 5)


func line(count):
	var dock = await _dock(count)
	return await time(func(): dock.run("world.gravity %f" % randf_range(1, 9)), 5)


func key(count):
	var console = (await _dock(count)).console
	console.input.text = "world.s"
	return await time(console.completion_wanted.emit.bind("world.s"), 5)


func logging(count):
	var dock = await _dock()
	return count * await time(dock._on_received.bind(dock.SCENE, "log", ["A player has joined.", false]), count)


func faults(count):
	var dock = await _dock()
	var fault = {"player_id": 0, "count": 1, "severity": "note", "cure": "Mend it.", "code": "odd"}
	var all = range(count).map(func(_index): return fault.merged({"cause": "Node %d is odd." % randi()}))
	return await time(dock.diagnostics.show_diagnostics.bind(all))
