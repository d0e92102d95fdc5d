extends "res://case.gd"


func test_the_mouse_turns_the_camera_in_the_same_frame_without_a_tick():
	var world = make_world()
	world.player_scene = PLAYER
	await frames(5)
	equal(Input.mouse_mode, Input.MOUSE_MODE_CAPTURED)
	var before = get_viewport().get_camera_3d().global_rotation
	var motion = InputEventMouseMotion.new()
	motion.screen_relative = Vector2(-300, 100)
	get_viewport().push_input(motion)
	await RenderingServer.frame_post_draw
	near(get_viewport().get_camera_3d().global_rotation - before, Vector3(deg_to_rad(-10), deg_to_rad(30), 0))
	equal(world.get_stats().tick, 0)


func test_a_map_is_drawn_in_its_colours():
	var map = SurefootMap.new()
	map.path = "res://maps/test.ron"
	var camera = Camera3D.new()
	var sun = DirectionalLight3D.new()
	for node in [map, camera, sun]:
		add_child(node)
		node.rotation.x = 0.0 if node == map else -PI / 2
	camera.position = Vector3(-3.1, 3, -4.1)
	await frames(3)
	await RenderingServer.frame_post_draw
	var image = get_viewport().get_texture().get_image()
	near(image.get_pixelv(image.get_size() / 2).h, Color(0.92, 0.55, 0.2).h, 0.02, "the stairs are orange")
