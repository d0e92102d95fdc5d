extends "res://view_case.gd"
## Terrain, its horizon and the sky, by their rendered pixels.

const PEAKS = "terrain: (size: (8000, 8000), height: 700, scale: 900, ridges: 0.8, seed: 5, cell: 4)"


func test_the_ring_keeps_the_skyline_and_follows_the_fog():
	var fog = Environment.new()
	var world = make_view(Vector2i(256, 144), fog)
	var map = add_map(world, PEAKS)
	var camera = camera_of(world)
	fog.background_mode = Environment.BG_COLOR
	fog.background_color = Color.BLUE
	fog.fog_enabled = true
	fog.fog_mode = Environment.FOG_MODE_DEPTH
	fog.fog_light_color = Color.ORANGE
	fog.fog_depth_end = 300
	fog.fog_sky_affect = 0
	camera.position.y = map.get_ground_height(Vector3.ZERO) + 60
	await streamed(map)
	var whole = [await picture(world), map.get_terrain_stats().pieces]
	camera.far = 500
	check(difference(await picture(world), whole[0], 0.1) > 0.05, "much of the skyline is beyond the fog")
	camera.far = 4000
	add(world, SurefootHorizon.new())
	await streamed(map)
	var share = difference(await picture(world), whole[0], 0.1)
	print("the ring differs in %.2f%% of the pixels" % (share * 100))
	check(share < 0.01 and map.get_terrain_stats().pieces < whole[1] * 0.6)
	fog.fog_light_color = Color.GREEN
	camera.position.x += 20
	OS.delay_msec(1000)
	map.patch({"sculpts.near": {"at": Vector2(9, 9), "radius": 9, "raise": 1}})
	await streamed(map)
	var tinted = await picture(world)
	check(range(256).all(func(x): return range(144).all(func(y): return tinted.get_pixel(x, y).r < 0.6)))
	equal(map.get_terrain_stats().horizon_builds, 1)
	var start = Time.get_ticks_msec()
	for step in 10:
		map.patch({"sculpts.far": {"at": Vector2(0, -900), "radius": 99, "raise": step}})
		await streamed(map)
	check(map.get_terrain_stats().horizon_builds in range(2, 3 + (Time.get_ticks_msec() - start) / 1000))
	fog.fog_enabled = false
	await streamed(map)
	check(not map.get_terrain_stats().has_horizon and map.get_terrain_stats().pieces > whole[1] * 0.9)


func test_a_place_takes_its_terrain_and_decorations_with_it():
	var world = make_view(Vector2i(32, 32))
	var path = "user://isle.ron"
	var decks = 'decorations: [(path: "res://models/deck.gltf", density: 20, distance: 99)]'
	FileAccess.open(path, FileAccess.WRITE).store_string(
		"Map(version: 1, terrain: (size: (300, 300), height: 9), %s)" % decks
	)
	var place = add(world, SurefootPlace.new(), {"name": "Isle", "source": path})
	var nodes = Performance.get_monitor(Performance.OBJECT_NODE_COUNT)
	world.execute("server.placeGrace 0; travel Isle")
	await streamed(place.get_contents())
	check(place.find_children("*", "MultiMeshInstance3D", true, false).size() >= 12)
	world.execute("travel main")
	await until(func(): return place.get_contents() == null)
	await frames(2)
	check(Performance.get_monitor(Performance.OBJECT_NODE_COUNT) <= nodes)


func test_the_gated_night_equals_an_ungated_one():
	var pictures = []
	for code in night_shaders():
		var world = make_view(Vector2i(256, 256), night_environment(code))
		camera_of(world).rotation.x = PI / 2
		pictures.append(await picture(world))
		world.get_viewport().render_target_update_mode = SubViewport.UPDATE_DISABLED
	var black = Image.create_empty(256, 256, false, Image.FORMAT_RGB8)
	equal(difference(pictures[0], pictures[1], 0), 0.0)
	var moon_share = PI * pow(0.032 / tan(deg_to_rad(37.5)) / 2, 2)
	near(difference(pictures[0], black, 0.6), moon_share * 1.25, moon_share / 2, "the moon, and a few stars")


func test_the_sky_follows_the_time_of_day_and_leaves_its_environment_alone():
	var world = make_view(Vector2i(64, 64), null)
	var sky = add(world.get_parent(), SurefootSky.new(), {"latitude": 0})
	var shades = []
	camera_of(world).rotation.x = 0.5
	for hour in [12, 0]:
		world.execute("world.sky.dayLength 0; time %d" % hour)
		shades.append((await picture(world)).get_pixel(3, 50))
		check(sky.get_light().basis.z.y > 0.9, "the sun, and then the moon, is overhead")
	check(shades[0].b > 0.7 and shades[0].r > 0.28 and shades[0].r < shades[0].b and shades[1].v < 0.25, str(shades))
	sky.set_hour(9)
	await frames(2)
	near(sky.get_light().basis.z, Vector3(1, 1, 0).normalized())
	check(sky.environment.sky == null and sky.environment.background_mode == Environment.BG_CLEAR_COLOR)
