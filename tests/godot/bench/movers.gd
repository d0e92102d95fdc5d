extends "res://bench/case.gd"
## CharacterMovers and CharacterBody3Ds walk the same circles in one level. Only the calls that move them are timed.

const WARM_UP_TICKS = 60
const TICKS = 600


func _measure():
	assert(ProjectSettings.get_setting_with_override("physics/3d/physics_engine") == "Jolt Physics")
	var world = tools.make_world(false)
	build_scene(world)
	var movers = task.starts.map(func(start): return tools.add_mover(world, vector(start)))
	var bodies = task.starts.map(_add_body)
	for mover in movers:
		mover.collision_layer = 2
		mover.collision_mask = 3
	var ours = []
	var theirs = []
	var speeds = Vector2.ZERO
	for tick in WARM_UP_TICKS + TICKS:
		await physics_frame
		for index in movers.size():
			var yaw = task.yaws[index] + tick * task.turn_rate
			var body = bodies[index]
			movers[index].set_input(Vector2.UP, yaw, 0, 0)
			body.velocity = Vector3(-5.08 * sin(yaw), body.velocity.y - 20.32 / 60, -5.08 * cos(yaw))
			speeds += Vector2(movers[index].velocity.length(), body.get_real_velocity().slide(Vector3.UP).length())
		var start = Time.get_ticks_usec()
		world.step(1)
		var between = Time.get_ticks_usec()
		for body in bodies:
			body.move_and_slide()
		theirs.append(Time.get_ticks_usec() - between)
		ours.append(between - start)
	var count = float(movers.size())
	speeds /= count * (WARM_UP_TICKS + TICKS)
	return {
		"ours": median(ours.slice(WARM_UP_TICKS)) / count,
		"theirs": median(theirs.slice(WARM_UP_TICKS)) / count,
		"our_speed": speeds.x,
		"their_speed": speeds.y,
	}


## It meets the level but no other pawn, which spares it some work.
func _add_body(start):
	var capsule = CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.83
	var placement = Transform3D(Basis.IDENTITY, vector(start) + Vector3.UP * 0.915)
	var body = tools.add_body(tools, capsule, placement, CharacterBody3D.new())
	body.collision_layer = 0
	body.floor_snap_length = 0.5
	return body
