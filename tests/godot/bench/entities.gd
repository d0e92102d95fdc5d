extends "res://bench/case.gd"
## The frame in which a client shows entities that were spawned in one tick, beside Godot's own cost of making them.

const ROUNDS = 7


func _measure():
	var helper = preload("res://game_case.gd").new()
	var mesh = MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	root.add_child(helper)
	var crate = helper.scene(helper.actor("var health = 100\nvar team = 0"), [mesh])
	var worlds = helper.pair([crate])
	var driver = worlds[1].get_children(true).filter(func(node): return node.get_class() == "SurefootDriver")[0]
	var clock = Stopwatch.new(driver)
	await helper.join(worlds[1], helper.host(worlds[0]))
	var samples = {"frame": [], "godot": [], "spawn": []}
	for turn in ROUNDS:
		var start = Time.get_ticks_usec()
		for index in int(task.count):
			worlds[0].spawn(crate, helper.at(index)).team = index % 4
		samples.spawn.append(Time.get_ticks_usec() - start)
		await helper.until(func(): return worlds[1].get_node("Entities").get_child_count() > 0)
		assert(worlds[1].get_node("Entities").get_child_count() == task.count)
		samples.frame.append(clock.usec)
		for node in helper.entities(worlds[0]):
			node.queue_free()
		await helper.until(func(): return worlds[1].get_node("Entities").get_child_count() == 0)
	helper.clean_up()
	# With no world left to hear of them.
	for turn in ROUNDS:
		var holder = Node3D.new()
		root.add_child(holder)
		var start = Time.get_ticks_usec()
		for index in int(task.count):
			var node = crate.instantiate()
			node.position.x = index
			node.team = index % 4
			holder.add_child(node)
		samples.godot.append(Time.get_ticks_usec() - start)
		holder.free()
	for kind in samples:
		samples[kind] = median(samples[kind]) / 1000.0
	return samples


## Times a node's latest _process, by running just before and just after it.
class Stopwatch:
	var usec = 0
	var _start = 0

	class Hand:
		extends Node
		signal passed

		func _process(_delta):
			passed.emit()

	func _init(timed):
		timed.process_priority = -200
		for offset in [-1, 1]:
			var hand = Hand.new()
			hand.process_priority = timed.process_priority + offset
			hand.passed.connect(_pass.bind(offset))
			timed.add_child(hand)

	func _pass(offset):
		if offset < 0:
			_start = Time.get_ticks_usec()
		else:
			usec = Time.get_ticks_usec() - _start
