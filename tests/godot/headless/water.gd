extends "res://water_case.gd"
## Water and props from a game's nodes.

const DRAFT = 30.0 / 490.0


func _add_crate(parent, at, body = SurefootProp.new()):
	body.mass = 30
	return add_box(parent, at, Vector3.ONE * 0.7, body)


func test_the_field_follows_volumes_as_they_come_change_and_go():
	var world = make_world()
	world.position = Vector3(0, 100, 0)
	var field = add_field(world)
	var point = Vector3(1, 101, 1)
	check(is_nan(field.get_surface_height(point)) and is_nan(field.get_surface_height(Vector3.INF)))
	var volume = add_water(world, Vector3(0, 3, 0), Vector3(10, 0.2, 10), "Oil")
	equal([field.get_density(point), field.get_surface_normal(point)], [900.0, Vector3.UP])
	near(field.get_surface_height(point), 103.1)
	check(is_nan(field.get_surface_height(Vector3(1, 98, 1))), "under the floor")
	volume.position.y = 5
	world.step(1)
	near(field.get_surface_height(point), 105.1)
	volume.material = WaterMaterial.new()
	volume.material.preset = "mud"
	equal([field.get_density(point), volume.material.density], [1700.0, 1700.0])
	volume.material.density = 1234
	volume.wave_height = 1
	var heights = range(300).map(
		func(_tick):
			world.step(1)
			return field.get_surface_height(point) - 105.1
	)
	check(heights.max() - heights.min() > 0.05 and heights.max() <= 0.5 and field.get_density(point) == 1234)
	volume.material = null
	expect_log('is no water, because there is no water preset "lava"')
	volume.preset = "lava"
	check(is_nan(field.get_surface_height(point)))


func test_a_water_material_saves_only_what_differs():
	var material = WaterMaterial.new()
	material.preset = "ocean"
	material.foam = 0
	material.color = Color.RED
	ResourceSaver.save(material, "user://water.tres")
	check("density" not in FileAccess.get_file_as_string("user://water.tres"))
	var loaded = ResourceLoader.load("user://water.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	equal([loaded.preset, loaded.foam, loaded.color, loaded.density], ["ocean", 0.0, Color.RED, 1025.0])


func test_collision_under_a_water_material_is_swum_in_with_signals():
	var world = make_world()
	var surface = SurefootSurface.new()
	surface.material = SurefootMaterial.new()
	surface.material.water = WaterMaterial.new()
	add_box(world, Vector3(0, 2, -6), Vector3(6, 4, 6)).add_child(surface)
	var mover = add_mover(world)
	var signals = [mover.water_entered, mover.water_exited, mover.water_level_changed].map(record)
	mover.set_input(FORWARD, 0, 0, 0)
	world.step(90)
	equal([mover.get_water_level(), signals], [3, [[[]], [], [[3]]]])
	near(mover.velocity.z, -4.064, 0.01)
	equal(PhysicsServer3D.body_get_collision_layer(surface.get_parent().get_rid()), 0)
	world.step(90)
	equal([mover.get_water_level(), signals], [0, [[[]], [[]], [[3], [0]]]])


func test_a_prop_floats_and_does_what_a_script_asks():
	var world = make_world()
	add_water(world, Vector3(0, 2, 0), Vector3(40, 4, 40))
	var prop = _add_crate(world, Vector3(0, 5, 0))
	prop.get_node("Shape").position.y = 1
	world.step(240)
	near(prop.global_position, Vector3(0, 3.35 - DRAFT, 0), 0.001)
	check(prop.is_sleeping())
	prop.mass = 60
	world.step(240)
	near(prop.global_position.y, 3.35 - 2 * DRAFT, 0.002)
	equal(prop.apply_impulse(Vector3(120, 0, 0)), OK)
	near(prop.linear_velocity, Vector3(2, 0, 0))
	prop.global_position = Vector3(50, 9, 0)
	prop.linear_velocity = Vector3(0, 0, 1)
	world.step(30)
	near(prop.global_position, Vector3(50, 9 - 20.32 / 8, 0.5), 0.03)
	expect_log("was not changed")
	equal(prop.apply_impulse(Vector3.INF), ERR_UNAUTHORIZED)
	world.step(120)
	near(landing_height(world, prop.global_position.x, prop.global_position.z), 0.7, 0.01)
	prop.free()
	near(landing_height(world, 50, 1), 0)


func test_a_new_prop_can_be_thrown_at_once_and_a_faulty_one_is_named():
	var world = make_world()
	var prop = _add_crate(world, Vector3(0, 50, 0))
	prop.linear_velocity = Vector3(6, 0, 0)
	world.step(60)
	near(prop.global_position.x, 6)
	expect_log("is not simulated, because it has no shape")
	world.add_child(SurefootProp.new())
	expect_log("a prop's mass must be")
	prop.mass = 0
	world.step(1)


func test_a_prop_keeps_its_throw_from_before_it_was_added_and_its_place_when_edited():
	var world = make_world()
	var prop = SurefootProp.new()
	prop.linear_velocity = Vector3(6, 0, 0)
	_add_crate(world, Vector3(0, 5, 0), prop)
	world.step(240)
	var x = prop.global_position.x
	prop.get_node("Shape").position.y = 0.01
	world.step(30)
	prop.transform = Transform3D(Basis.from_scale(Vector3.ONE * 2), Vector3(x, 1, 0))
	world.step(120)
	prop.simulation = 1
	world.step(30)
	check(x > 3)
	near(prop.global_position, Vector3(x, 0.68, 0), 0.02)
	near(prop.scale, Vector3.ONE * 2)


func test_an_area_sees_a_prop_come():
	var world = make_world()
	world.auto_step = true
	var entered = record(add_box(self, Vector3(0, 1.5, 0), Vector3.ONE, Area3D.new()).body_entered)
	var prop = _add_crate(world, Vector3(0, 4, 0))
	await frames(60)
	equal(entered, [[prop]])


func test_several_shapes_are_one_hull():
	var world = make_world()
	var prop = _add_crate(world, Vector3(0, 3, 0))
	var second = prop.get_node("Shape").duplicate()
	second.position.x = 2
	prop.add_child(second)
	world.step(120)
	near(landing_height(world, 1, 0), 0.7, 0.01)


func test_clients_see_the_servers_props_with_their_own_nodes_or_stand_ins():
	var worlds = [make_peer_world(), make_peer_world()]
	var crates = worlds.map(func(world): return _add_crate(world, Vector3(9, 5, 0)))
	add_water(worlds[0], Vector3(9, 2, 0), Vector3(6, 4, 6))
	var field = add_field(worlds[1])
	await join(worlds[1], host(worlds[0]))
	check(worlds[0].execute("prop.drop 1").ok)
	await frames(240)
	near(crates[1].global_position, Vector3(9, 4.35 - DRAFT, 0))
	near(field.get_surface_height(Vector3(9, 1, 0)), 4)
	var ray = PhysicsRayQueryParameters3D.create(Vector3(0, 9, -3.2), Vector3(0, 0, -3.2))
	var hit = worlds[1].get_world_3d().direct_space_state.intersect_ray(ray)
	check(hit.collider is SurefootProp and hit.collider.is_sleeping())
	near(hit.position.y, 1, 0.01)
	expect_log("it is not simulated here")
	equal(crates[1].apply_impulse(Vector3.UP), ERR_UNAUTHORIZED)
	crates[0].free()
	await until(func(): return not crates[1].visible)
	ray = PhysicsRayQueryParameters3D.create(Vector3(9, 9, 0), Vector3(9, 1, 0))
	check(worlds[1].get_world_3d().direct_space_state.intersect_ray(ray).is_empty())
	worlds[1].leave()
	await frames(90)
	check(crates[1].visible and not is_instance_valid(hit.collider))
	near(crates[1].global_position.y, 0.35, 0.01)


func test_a_rigid_body_floats_at_the_same_draft_and_sleeps():
	var world = make_world()
	var volume = add_water(world, Vector3(0, 2, 0), Vector3(40, 4, 40))
	var body = _add_crate(world, Vector3(0, 5, 0), RigidBody3D.new())
	body.rotation.x = 0.3
	body.add_child(SurefootBuoyancy.new())
	world.auto_step = true
	await until(func(): return body.sleeping)
	near(body.global_position.y, 4.35 - DRAFT, 0.02 * DRAFT)
	near(body.basis.y, Vector3.UP, 0.01)
	volume.position.y += 0.5
	await frames(240)
	near(body.global_position.y, 4.85 - DRAFT, 0.02 * DRAFT)


func test_the_water_map_loads_with_its_props():
	var world = make_world(false)
	var map = SurefootMap.new()
	map.path = "res://maps/water.ron"
	world.add_child(map)
	var field = add_field(world)
	var densities = range(11).map(func(index): return field.get_density(Vector3(5 * index - 25, -1, 13)))
	equal(densities, [1000.0, 1000.0, 1000.0, 1025.0, 1005.0, 1010.0, 1700.0, 1060.0, 960.0, 900.0, 2000.0])
	world.step(180)
	await frames(3)
	var ray = PhysicsRayQueryParameters3D.create(Vector3(-9, 3, -6), Vector3(-9, -9, -6))
	near(world.get_world_3d().direct_space_state.intersect_ray(ray).position.y, 0.5 - DRAFT, 0.04)
