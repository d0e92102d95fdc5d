extends "res://case.gd"
## For tests and benchmarks that look at a scene of their own.


## A world in a viewport of its own, with a camera and no floor.
func make_view(size, environment = Environment.new()):
	var world = SurefootWorld.new()
	var viewport = make_branch()
	var camera = Camera3D.new()
	var holder = WorldEnvironment.new()
	viewport.size = size
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	holder.environment = environment
	viewport.add_child(world)
	viewport.add_child(camera)
	if environment:
		world.add_child(holder)
	else:
		holder.free()
	return world


func add(parent, node, properties = {}):
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func add_map(world, sections):
	var path = "user://view-%d.ron" % randi()
	FileAccess.open(path, FileAccess.WRITE).store_string("Map(version: 1, %s)" % sections)
	return add(world, SurefootMap.new(), {"path": path, "save_edits": false})


func camera_of(world):
	return world.get_viewport().get_camera_3d()


func picture(world):
	for frame in 2:
		await RenderingServer.frame_post_draw
	return world.get_viewport().get_texture().get_image()


## Nothing is drawn meanwhile, which is far quicker on a software GPU.
func streamed(map):
	var deadline = Time.get_ticks_msec() + 20000
	RenderingServer.render_loop_enabled = false
	await frames(2)
	while map.get_terrain_stats().is_streaming and Time.get_ticks_msec() < deadline:
		await frames(1)
	RenderingServer.render_loop_enabled = true
	check(not map.get_terrain_stats().is_streaming)


## The share of the pixels that differ by more than `tolerance`.
func difference(first, second, tolerance):
	var count = 0
	for y in first.get_height():
		for x in first.get_width():
			var change = first.get_pixel(x, y) - second.get_pixel(x, y)
			count += int(maxf(absf(change.r), maxf(absf(change.g), absf(change.b))) > tolerance)
	return float(count) / first.get_width() / first.get_height()


## A SurefootSky's shader, and the same with nothing skipped.
func night_shaders():
	var gated = FileAccess.get_file_as_string("res://addons/surefoot/shaders/sky.gdshader")
	var gates = RegEx.create_from_string("if \\(\\w+_mask > 0.0\\)")
	equal(gates.search_all(gated).size(), 3)
	return [gated, gates.sub(gated, "if (true)", true)]


## A night with the moon and the milky way ahead of a camera that looks up.
func night_environment(code):
	var environment = Environment.new()
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = code
	var moon = Vector3(0.3, 1, 0.2).normalized()
	var values = {"to_stars": Basis(), "sun": Vector3.DOWN, "moon": moon, "night": 1.0, "star_density": 1.0}
	for key in values:
		material.set_shader_parameter(key, values[key])
	environment.background_mode = Environment.BG_SKY
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	environment.sky = Sky.new()
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	environment.sky.sky_material = material
	return environment
