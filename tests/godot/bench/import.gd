extends "res://bench/case.gd"
## How long a world takes to read its collision. Godot's own building of the shape is not counted.


func _measure():
	var world = tools.make_world(false)
	build_scene(world)
	var start = Time.get_ticks_usec()
	world.step(0)
	var seconds = (Time.get_ticks_usec() - start) / 1e6
	return null if is_nan(tools.landing_height(world)) else {"seconds": seconds}
