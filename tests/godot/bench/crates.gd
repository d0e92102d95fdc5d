extends "res://bench/case.gd"
## Crates float in waves: as props, as rigid bodies with SurefootBuoyancy, and as rigid bodies whose script samples
## the same waves at four points. Whole frames are timed, and an empty frame's time is taken off.

const WARM_UP_TICKS = 120
const TICKS = 60


class Sampler:
	extends RigidBody3D
	const POINTS = [Vector3(0.2, 0, 0.2), Vector3(-0.2, 0, 0.2), Vector3(0.2, 0, -0.2), Vector3(-0.2, 0, -0.2)]
	# For each wave: radians per metre along x and z, radians per second and the amplitude; and the sway.
	static var shapes := PackedVector4Array()
	static var sways := PackedVector2Array()
	# Of correction for the waves' sideways displacement.
	static var steps := 1
	var time := 0.0

	func height_at(at: Vector2) -> float:
		var rest := at
		for step in steps:
			var guess := rest
			rest = at
			for index in shapes.size():
				var wave := shapes[index]
				rest -= sways[index] * cos(wave.x * guess.x + wave.y * guess.y - wave.z * time)
		var height := 0.0
		for wave in shapes:
			height += wave.w * sin(wave.x * rest.x + wave.y * rest.y - wave.z * time)
		return height

	func _physics_process(delta: float) -> void:
		time += delta
		for point: Vector3 in POINTS:
			var arm := global_basis * point
			var at := global_position + arm
			var depth := clampf((height_at(Vector2(at.x, at.z)) - at.y) / 0.7 + 0.5, 0.0, 1.0)
			if depth > 0.0:
				var rise := (linear_velocity + angular_velocity.cross(arm)).y
				apply_force(Vector3.UP * (depth * 9800.0 * 0.343 - 530.0 * rise) / 4.0, arm)


func _measure():
	for wave in task.waves:
		Sampler.shapes.append(Vector4(wave[0], wave[1], wave[2], wave[3]))
		Sampler.sways.append(Vector2(wave[4], wave[5]))
	var empty = await _time(0, null)
	return {
		"props": await _time(task.count, SurefootProp.new) - empty,
		"helped": await _time(task.count, _helped_body) - empty,
		"rough_error": _error(),
		"rough": await _time(task.count, Sampler.new) - empty,
		"error": _refine(),
		"scripted": await _time(task.count, Sampler.new) - empty,
	}


## The furthest that the script's height is from the field's, in metres.
func _error():
	var world = tools.make_world(false)
	var field = tools.add_field(world)
	var sampler = Sampler.new()
	tools.add_water(world, Vector3(0, -5, 0), Vector3(400, 10, 400), "ocean", -1)
	world.step(1)
	sampler.time = 1.0 / 60
	var worst = 0.0
	for index in 4000:
		var at = Vector2(index % 64, index / 64) * 1.3
		worst = maxf(worst, absf(sampler.height_at(at) - field.get_surface_height(Vector3(at.x, 0, at.y))))
	sampler.free()
	world.free()
	return worst


## Gives the script the fewest steps that find the surface to within 5 mm, as the drawn one is.
func _refine():
	while _error() > 0.005 and Sampler.steps < 20:
		Sampler.steps += 1
	assert(_error() <= 0.005)
	return _error()


func _helped_body():
	var body = RigidBody3D.new()
	body.add_child(SurefootBuoyancy.new())
	return body


func _time(count, make):
	var world = tools.make_world(false)
	world.auto_step = true
	tools.add_water(world, Vector3(0, -5, 0), Vector3(400, 10, 400), "ocean", -1)
	var crates = []
	for index in int(count):
		var body = make.call()
		body.mass = 30
		crates.append(
			tools.add_box(world, Vector3(index % 32 * 4 - 64, 1, index / 32 * 4 - 64), Vector3.ONE * 0.7, body)
		)
		# Otherwise pawns would collide with the rigid bodies too, which the script's side does not pay for.
		if body is RigidBody3D:
			body.add_to_group("surefoot_ignore")
	var samples = []
	for tick in WARM_UP_TICKS + TICKS:
		var start = Time.get_ticks_usec()
		await process_frame
		samples.append(Time.get_ticks_usec() - start)
	assert(crates.all(func(body): return absf(body.global_position.y) < 1.2 and not body.is_sleeping()))
	world.free()
	return median(samples.slice(WARM_UP_TICKS)) / 1000.0
