extends SceneTree
## One of three real processes, each with folders of its own. The uploader wears a file, and the others look at it.
## Arguments: host, uploader or viewer, and the port.

var case = preload("res://avatar_case.gd").new()
var world = SurefootWorld.new()


func _initialize():
	Engine.max_fps = 60
	_run.call_deferred()


func _run():
	var words = OS.get_cmdline_user_args()
	root.add_child(case)
	world.player_scene = case.dressed_player()
	case.add_box(world, Vector3(0, -0.5, 0), Vector3(200, 1, 200))
	case.add_child(world)
	if words[0] == "host":
		world.multiplayer.server_relay = false
		case.equal(world.host(words[1].to_int(), "127.0.0.1"), OK)
		print("LISTENING")
	else:
		world.join("127.0.0.1", words[1].to_int())
	if words[0] == "uploader":
		world.set_avatar(case.write_model("hero.glb", 512))
		await world.disconnected
	else:
		await _look(words[0])
	if words[0] == "host":
		await case.until_real(func(): return world.get_players().size() == 2, 60)
	for failure in case.failures:
		print("FAIL ", failure)
	world.leave()
	quit(int(not case.failures.is_empty()))


func _wearers():
	return world.get_movers().filter(func(mover): return mover.get_child(0).get_title() == "hero.glb")


func _look(role):
	await case.until_real(func(): return _wearers() and world.get_movers().size() == 3, 60)
	var camera = Camera3D.new()
	var sun = DirectionalLight3D.new()
	var middle = _wearers()[0].global_position + Vector3.UP * 0.9
	root.add_child(camera)
	camera.add_child(sun)
	camera.look_at_from_position(middle + Vector3(2.6, 1.2, -1.1), middle)
	await case.frames(10)
	await RenderingServer.frame_post_draw
	var picture = root.get_texture().get_image()
	var reds = 0
	for step in 40:
		var color = picture.get_pixelv(picture.get_size() / 2 + Vector2i(0, step - 20))
		reds += int(color.r > 2 * color.g + 0.1)
	case.check(reds == 40, "%d of 40 pixels are red" % reds)
	if OS.has_environment("SUREFOOT_SCREENSHOTS"):
		picture.save_png(OS.get_environment("SUREFOOT_SCREENSHOTS").path_join("avatar-%s.png" % role))
	# The other may still be looking.
	await create_timer(2).timeout
