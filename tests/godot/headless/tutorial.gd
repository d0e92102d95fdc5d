extends "res://case.gd"
## The tutorial's own scripts, played by a host and a guest at 150 ms round trip.

var server
var client
var guest


func _world():
	var game = load("res://tutorial/game.tscn").instantiate()
	var world = game.get_node("World")
	world.save_preferences = false
	world.get_node("Lobby").free()
	make_branch().add_child(game)
	return world


func _start(conditions = ""):
	server = _world()
	client = _world()
	client.execute("net.fakeLag 150;" + conditions)
	guest = await join(client, host(server))
	server.get_local_mover().teleport(Vector3(0, 0, -20))
	await frames(120)


func _tap(button):
	guest.set_button(button, true)
	guest.set_button(button, false)


func _flashes(world):
	var seen = []
	var note = func(node):
		if node.name == "Flash" or node.scene_file_path.ends_with("flash.tscn"):
			seen.append(node.position)
	world.get_node("Scenery").child_entered_tree.connect(note)
	return seen


## The share of shots that the server counts, each aimed at a sprinting target as the guest's screen shows it.
func _hit_rate(shots, height, damage):
	var target = server.get_local_mover()
	var health = target.get_node("Health")
	var weapon = server.get_player_mover(guest.player_id).get_node("Weapon")
	health.points = 1000000
	weapon.ammo = 1000
	for frame in shots * 11 + 60:
		target.set_input(Vector2(1 if frame % 100 < 50 else -1, 0), 0, 0, CharacterMover.BUTTON_SPRINT)
		var way = client.get_player_mover(1).global_position + Vector3.UP * height - guest.get_eye_transform().origin
		guest.set_input(Vector2.ZERO, atan2(-way.x, -way.z), asin(way.normalized().y), 0)
		if frame % 11 == 0 and frame > 30 and frame <= shots * 11 + 30:
			_tap("fire")
		await frames(1)
	equal(weapon.ammo, 1000 - shots)
	return (1000000.0 - health.points) / damage / shots


func test_shots_land_where_the_shooter_saw_and_miss_without_compensation():
	await _start("net.fakeJitter 10; net.fakeLoss 2")
	var rates = [await _hit_rate(200, 0.9, 20), await _hit_rate(50, 1.6, 50)]
	server.execute("server.lagCompensation 0")
	rates.append(await _hit_rate(50, 0.9, 20))
	print("hit rates: ", rates)
	check(rates[0] >= 0.99 and rates[0] <= 1 and rates[1] >= 0.99 and rates[2] < 0.3, str(rates))


func test_firing_reloading_dashing_and_rocket_jumping_need_no_correction():
	await _start()
	var flashes = [_flashes(server), _flashes(client)]
	var peak = 0.0
	var fastest = 0.0
	for step in [["fire", 12], ["fire", 12], ["reload", 70], ["dash", 70], ["rocket", 100], ["rocket", 100]]:
		guest.set_input(FORWARD * 0.3, PI, -1.5, 0)
		_tap(step[0])
		for frame in step[1]:
			await frames(1)
			peak = maxf(peak, guest.global_position.y)
			fastest = maxf(fastest, guest.velocity.z)
	check(peak > 2 and fastest > 12, str([peak, fastest]))
	equal(client.get_stats().corrections, 0)
	equal([flashes[0].size(), flashes[1].size()], [4, 4])
	for mover in [guest, server.get_player_mover(guest.player_id)]:
		equal([mover.get_node("Health").points, mover.get_node("Weapon").ammo], [80, 8])


func test_a_rocket_leaves_at_once_and_stays_one_node_through_corrections():
	await _start()
	var flashes = _flashes(client)
	var made = record(client.get_node("Entities").child_entered_tree)
	guest.set_input(Vector2.ZERO, PI, -0.06, 0)
	_tap("rocket")
	await frames(2)
	var rocket = made[0][0]
	near(rocket.global_position, guest.get_eye_transform().origin, 0.5)
	await until(func(): return server.get_entity(client.get_entity_id(rocket)))
	for frame in 90:
		server.get_player_mover(guest.player_id).get_node("Health").deaths += 1
		await frames(1)
	await frames(40)
	check(client.get_stats().correction_causes.script > 30 and not is_instance_valid(rocket))
	equal([made.size(), flashes.size(), guest.get_node("Health").deaths], [1, 1, 90])


func test_a_rocket_that_the_server_does_not_fire_vanishes():
	await _start()
	var made = record(client.get_node("Entities").child_entered_tree)
	server.get_player_mover(guest.player_id).get_node("Weapon").cooldown = 5.0
	_tap("rocket")
	await frames(30)
	check(made.size() == 1 and not is_instance_valid(made[0][0]))
	equal(server.get_node("Entities").get_child_count(), 0)


func test_others_see_a_rocket_and_a_death_but_no_private_variable():
	await _start()
	var shooter = server.get_local_mover()
	var way = guest.global_position - shooter.global_position
	server.get_player_mover(guest.player_id).get_node("Health").points = 50
	shooter.get_node("Weapon").ammo = 3
	shooter.get_node("Health").deaths = 7
	shooter.set_input(Vector2.ZERO, atan2(-way.x, -way.z), 0, 0)
	shooter.set_button("rocket", true)
	await frames(30)
	shooter.set_button("rocket", false)
	var rocket = client.get_node("Entities").get_child(0)
	var before = rocket.global_position
	await frames(6)
	near(rocket.global_position.distance_to(before), 2.5, 0.1)
	await until(func(): return guest.get_node("Health").deaths == 1)
	var seen = client.get_player_mover(1)
	equal([seen.get_node("Health").deaths, seen.get_node("Weapon").ammo], [7, 8])
