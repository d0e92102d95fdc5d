extends "res://water_case.gd"
## Water, by its rendered pixels.

var viewport = SubViewport.new()
var camera = Camera3D.new()
var world = SurefootWorld.new()
var field


func _ready():
	var environment = WorldEnvironment.new()
	var sun = DirectionalLight3D.new()
	environment.environment = Environment.new()
	environment.environment.background_mode = Environment.BG_COLOR
	environment.environment.background_color = Color(0.8, 0.6, 0.4)
	sun.rotation = Vector3(-1.0, 0.5, 0)
	viewport.size = Vector2i(320, 240)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	world.auto_step = false
	for node in [environment, sun, camera, world]:
		viewport.add_child(node)
	add_child(viewport)
	field = add_field(world)


func _picture():
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func _draw(mesh, placement, material = null):
	var drawn = MeshInstance3D.new()
	drawn.mesh = mesh
	drawn.material_override = material
	drawn.transform = placement
	world.add_child(drawn)
	return drawn


func _draw_box(centre, size):
	var mesh = BoxMesh.new()
	mesh.size = size
	_draw(mesh, Transform3D(Basis.IDENTITY, centre))
	add_box(world, centre, size)


## Whether a speck at each point, drawn after the water, is in front of it.
func _are_seen(points):
	var material = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = Color.MAGENTA
	var specks = []
	for point in points:
		var mesh = PlaneMesh.new()
		mesh.size = Vector2.ONE * 0.02 * point.distance_to(camera.position)
		var tilt = Basis(Quaternion(Vector3.UP, field.get_surface_normal(point)))
		specks.append(_draw(mesh, Transform3D(tilt, point), material))
	var picture = await _picture()
	for speck in specks:
		speck.free()
	return points.map(func(point): return picture.get_pixelv(camera.unproject_position(point)).g < 0.02)


func test_the_drawn_surface_is_within_5_mm_of_the_fields():
	viewport.size = Vector2i(800, 600)
	world.step(10_000_000)
	for preset in ["ocean", "river", "pool"]:
		var volume = add_water(world, Vector3(300, -3, -700), Vector3(2000, 10, 2000), preset, -1)
		volume.rotation.y = 0.7
		camera.look_at_from_position(Vector3(812, 7, -431), Vector3(812, 2, -432))
		for offset in [0.005, -0.005]:
			var points = []
			for index in 63:
				var point = Vector3(808 + index % 9, 2, -435 + index / 9 * 0.9)
				points.append(Vector3(point.x, field.get_surface_height(point) + offset, point.z))
			equal((await _are_seen(points)).count(offset > 0), points.size(), preset)
		volume.free()


func _difference(a, b, region):
	return a.get_region(region).compute_image_metrics(b.get_region(region), false).max


func test_no_combination_of_effects_changes_the_rest_of_the_frame():
	_draw_box(Vector3(0, -2, 0), Vector3(60, 1, 60))
	_draw_box(Vector3(2, 0, 0), Vector3(1, 3, 1))
	_draw_box(Vector3(-3, 0, 0), Vector3(1, 3, 1))
	camera.look_at_from_position(Vector3(0, 3, 5), Vector3(0, 0.5, 0))
	var volume = add_water(world, Vector3(5.2, -1, 0), Vector3(10, 1, 10), "ocean", 0.1)
	var dry_parts = [Rect2i(0, 0, 155, 240), Rect2i(0, 0, 320, 60)]
	for msaa in [Viewport.MSAA_DISABLED, Viewport.MSAA_4X]:
		viewport.msaa_3d = msaa
		field.draw_water = false
		var dry = await _picture()
		var pictures = []
		for switches in 8:
			field.draw_water = true
			var line = "client.water.refraction %d; client.water.foam %d; client.water.caustics %d"
			check(world.execute(line % [switches & 1, switches >> 1 & 1, switches >> 2]).ok)
			var picture = await _picture()
			var before = dry
			field.draw_water = false
			dry = await _picture()
			# Between any two frames, Godot may swap a general shader for one that it has just compiled.
			for region in dry_parts:
				var least = minf(_difference(picture, before, region), _difference(picture, dry, region))
				equal(least, 0.0, "switches %d, MSAA %d" % [switches, msaa])
			for other in pictures + [dry]:
				check(_difference(picture, other, Rect2i(165, 60, 155, 180)) > 4, "each switch does something")
			pictures.append(picture)
			check(picture.get_pixel(280, 200).v > 0.2, "the water is not black either")
	volume.free()


func _is_fogged(picture, y = 120):
	var color = picture.get_pixel(160, y)
	return color.b > color.r + 0.2


func test_the_view_is_fogged_on_the_frame_that_the_field_says_and_split_at_the_waterline():
	_draw_box(Vector3(0, -6, 0), Vector3(60, 1, 60))
	add_water(world, Vector3(0, -0.05, 0), Vector3(50, 0.1, 50), "pool")
	for stop in [[0.2, false], [-0.2, true], [-5.0, true], [-9.0, false], [-3.0, true], [3.0, false]]:
		await get_tree().process_frame
		camera.position.y = stop[0]
		equal(_is_fogged(await _picture(), 110 if stop[0] != -9 else 200), stop[1], str(stop))
	camera.position.y = 0.01
	var picture = await _picture()
	# The lens is 5 cm from the eye, and the line 2 mm thick.
	var line = camera.unproject_position(Vector3(0, 0, -camera.near)).y
	check(range(0, 118).all(func(y): return not _is_fogged(picture, y)))
	check(range(line + 5, 240).all(func(y): return _is_fogged(picture, y)))
