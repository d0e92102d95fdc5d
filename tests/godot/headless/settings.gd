extends "res://case.gd"


func test_scripts_and_the_console_share_one_set_of_values():
	var world = make_world()
	var settings = add_settings(world)
	var changes = record(settings.value_changed)
	equal(settings.get_value("world.gravity"), 20.32)
	equal(settings.set_value("world.maxJumps", 99), OK)
	var part = {"ok": true, "text": "world.gravity = 9.8 m/s²"}
	equal(
		world.execute("world.gravity 9.8; world.gravity"),
		{"ok": true, "text": part.text + "\n" + part.text, "parts": [part, part]}
	)
	equal(changes, [["world.maxJumps", 16], ["world.gravity", 9.8]])
	equal(settings.set_value("world.nothing", 1), ERR_DOES_NOT_EXIST)
	equal(settings.set_value("world.gravity", NAN), ERR_INVALID_PARAMETER)
	equal(settings.set_value("world.gravity", Vector2.ONE), ERR_INVALID_PARAMETER)
	equal(settings.set_value("world.timeScale", 2), ERR_UNAUTHORIZED)
	check(not world.execute("world.gravty 1").ok)
	equal([settings.get_value("world.gravity"), settings.get_value("nothing"), changes.size()], [9.8, null, 2])


func test_a_scene_saves_only_what_differs_and_a_reset_returns_to_it():
	var original = SurefootWorld.new()
	var settings = WorldSettings.new()
	original.add_child(settings)
	settings.owner = original
	settings.set("world.jumpHeight", 2.0)
	var scene = PackedScene.new()
	scene.pack(original)
	original.free()
	equal(scene.get_state().get_node_property_count(1), 1)
	var world = scene.instantiate()
	add_child(world)
	equal(world.execute("world.jumpHeight 3; reset world.jumpHeight").text.get_slice("\n", 1), "world.jumpHeight = 2 m")


func test_the_inspector_has_every_preference_inside_its_group():
	var settings = WorldSettings.new()
	var prefix = null
	var strays = []
	for property in settings.get_property_list():
		if property.usage & PROPERTY_USAGE_GROUP:
			prefix = property.hint_string
		elif settings.get_value(property.name) != null and not property.name.begins_with(prefix):
			strays.append(property.name)
	settings.free()
	equal(strays, [])


func test_the_time_scale_sets_how_many_ticks_a_frame_runs():
	var world = make_world()
	world.auto_step = true
	await frames(2)
	for scale in [1.0, 0.5, 3.0]:
		check(world.execute("world.cheats 1; world.timeScale %s" % scale).ok)
		var start = world.get_stats().tick
		await frames(60)
		equal(world.get_stats().tick - start, int(60 * scale))


func test_a_games_command_is_invoked_until_its_node_goes():
	var world = make_world()
	var command = ConsoleCommand.new()
	command.command = "give"
	command.help = "Hands out an item."
	world.add_child(command)
	var calls = record(command.invoked)
	check(world.execute('GIVE "rocket launcher" 2').ok)
	equal(calls, [[PackedStringArray(["rocket launcher", "2"]), 1]])
	check("Hands out an item." in world.execute("help give").text)
	expect_log('the name "help" is taken')
	command.command = "help"
	command.command = "give"
	command.free()
	check(not world.execute("give").ok)


func test_noclip_and_scale_act_on_the_local_mover():
	var world = make_world()
	var mover = add_mover(world)
	check("clamped to 0.1" in world.execute("scale 0.001").text)
	check(world.execute("noclip").ok)
	mover.set_input(FORWARD, 0, -PI / 2, 0)
	world.step(60)
	check(mover.noclip and mover.global_position.y < -0.5)
	near(mover.body_scale, 0.1)


func test_a_freed_settings_node_takes_its_values_with_it():
	var world = make_world()
	var nodes = [WorldSettings.new(), WorldSettings.new()]
	for index in 2:
		nodes[index].set_value(["world.maxSpeed", "world.gravity"][index], 7)
		world.add_child(nodes[index])
	nodes[0].free()
	equal(["world.maxSpeed", "world.gravity"].map(world.get_preference), [5.08, 7.0])


func test_a_players_cheat_is_gated_and_undone_and_a_script_can_pass_a_lock():
	var world = make_world()
	var god = ConsolePreference.new()
	god.preference = "game.god"
	god.scope = 1
	god.cheat = true
	world.add_child(god)
	world.locked = ["world.cheats", "client.scale"]
	for line in ["players.1.god 1", "world.cheats 1", "scale 2"]:
		check(not world.execute(line).ok, line)
	check(world.execute("world.cheats 1", true).ok and world.execute("players.1.god 1").ok)
	check(not world.execute("world.cheats 0").ok and god.get_value() == 1)
	world.execute("world.cheats 0", true)
	equal(god.get_value(), 0)
