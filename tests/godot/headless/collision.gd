extends "res://case.gd"
## Collision from the nodes that people build levels with. Godot's own ray casts give the expected heights.


func _ray_height(world, x, z):
	await get_tree().physics_frame
	await get_tree().physics_frame
	var ray = PhysicsRayQueryParameters3D.create(Vector3(x, 50, z), Vector3(x, -50, z))
	return world.get_world_3d().direct_space_state.intersect_ray(ray).position.y


func _shapes():
	var corners = BoxMesh.new()
	corners.size = Vector3(4, 2, 4)
	var sphere = SphereShape3D.new()
	sphere.radius = 1
	var capsule = CapsuleShape3D.new()
	var cylinder = CylinderShape3D.new()
	var heights = HeightMapShape3D.new()
	heights.map_data = [1, 1, 1, 1]
	var boundary = WorldBoundaryShape3D.new()
	boundary.plane = Plane(Vector3.UP, 1)
	var concave = corners.create_trimesh_shape()
	return [
		box_shape(corners.size), sphere, capsule, cylinder, corners.create_convex_shape(), concave, heights, boundary
	]


func test_every_shape_blocks_when_nested_turned_scaled_or_mirrored():
	for size in [Vector3.ONE, Vector3(3, 3, 3), Vector3(-2, 2, 2), Vector3(4, 0.5, -3)]:
		for shape in _shapes():
			var world = make_world(false)
			var group = Node3D.new()
			group.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(10, 2, -4))
			world.add_child(group)
			add_body(group, shape, Transform3D(Basis.from_scale(size), Vector3.UP))
			near(landing_height(world, 10, -4), 3 + size.y, 0.002, "%s at %s" % [shape.get_class(), size])
			world.free()


func test_a_height_map_has_the_same_triangles_as_in_godot():
	var world = make_world(false)
	var shape = HeightMapShape3D.new()
	shape.map_width = 3
	shape.map_depth = 4
	shape.map_data = [0, 0.3, 0, 0.2, 0, 0.35, 0, 0.3, 0.1, 0.25, 0, 0.2]
	add_body(world, shape, Transform3D(Basis.from_scale(Vector3.ONE * 20), Vector3.ZERO))
	for point in [Vector2(-14, -22), Vector2(-6, -15), Vector2(12, 5), Vector2(4, 24), Vector2(-8, 17)]:
		near(landing_height(world, point.x, point.y), await _ray_height(world, point.x, point.y), 0.05)


func test_csg_collides_from_the_first_tick_and_follows_changes():
	var world = make_world(false)
	var slab = CSGBox3D.new()
	slab.size = Vector3(20, 2, 20)
	slab.use_collision = true
	var hole = CSGCylinder3D.new()
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	hole.radius = 2
	hole.height = 4
	slab.add_child(hole)
	world.add_child(slab)
	near(landing_height(world, 5, 5), 1)
	check(is_nan(landing_height(world)), "the hole is open")
	hole.position.x = 5
	await frames(2)
	near(landing_height(world), 1)
	slab.use_collision = false
	check(is_nan(landing_height(world)))


func test_a_grid_map_collides_cell_by_cell():
	var world = make_world(false)
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, BoxMesh.new())
	library.set_item_shapes(0, [box_shape(Vector3(2, 1, 1.5)), Transform3D(Basis.IDENTITY, Vector3(0, -0.5, 0))])
	var grid = GridMap.new()
	grid.mesh_library = library
	grid.position.y = 1
	grid.set_cell_item(Vector3i(0, 0, 0), 0)
	grid.set_cell_item(Vector3i(-3, 1, 2), 0, grid.get_orthogonal_index_from_basis(Basis(Vector3.RIGHT, PI)))
	world.add_child(grid)
	for point in [Vector2(1, 1), Vector2(-5, 5)]:
		near(landing_height(world, point.x, point.y), await _ray_height(world, point.x, point.y))
	grid.set_cell_item(Vector3i(0, 0, 0), GridMap.INVALID_CELL_ITEM)
	check(is_nan(landing_height(world, 1, 1)))


func test_an_imported_gltf_collides_with_a_surface_for_each_material():
	var world = make_world(false)
	var model = load("res://models/deck.gltf").instantiate()
	var surface = SurefootSurface.new()
	var ice = SurefootMaterial.new()
	ice.grip = 0.25
	surface.by_name = {"ice": ice}
	model.add_child(surface)
	world.add_child(model)
	for case in [[8, 1.0], [-8, 0.25]]:
		var mover = add_mover(world, Vector3(case[0], 2, 0))
		mover.set_input(FORWARD, 0, 0, 0)
		world.step(1)
		near(mover.velocity.length(), 10 * 5.08 / 60 * case[1])


func test_layers_masks_and_disabled_are_respected():
	var world = make_world()
	var block = add_box(world, Vector3.ZERO, Vector3(4, 4, 4))
	near(landing_height(world), 2)
	block.get_node("Shape").disabled = true
	near(landing_height(world), 0)
	block.get_node("Shape").disabled = false
	block.process_mode = Node.PROCESS_MODE_DISABLED
	near(landing_height(world), 0)
	block.process_mode = Node.PROCESS_MODE_INHERIT
	block.collision_layer = 4
	near(landing_height(world), 0)
	var mover = add_mover(world, Vector3.UP * 5)
	mover.collision_mask = 5
	world.step(90)
	near(mover.global_position.y, 2)


func test_bodies_are_followed_as_they_are_added_changed_moved_and_freed():
	var world = make_world()
	near(landing_height(world), 0)
	var group = Node3D.new()
	world.add_child(group)
	var block = add_box(group, Vector3.ZERO, Vector3(4, 2, 4))
	near(landing_height(world), 1)
	block.get_node("Shape").shape.size.y = 6
	near(landing_height(world), 3)
	group.position.y = 1
	near(landing_height(world), 4)
	block.get_node("Shape").shape = box_shape(Vector3.ONE)
	near(landing_height(world), 1.5)
	block.reparent(self)
	near(landing_height(world), 0)
	block.reparent(world)
	near(landing_height(world), 1.5)
	block.free()
	near(landing_height(world), 0)


func test_a_change_in_a_large_level_is_seen_within_a_frame_for_each_80_bodies_or_at_once_on_request():
	var world = make_world()
	var blocks = range(1500).map(func(index): return add_box(world, Vector3(index * 3, 0, 50), Vector3(2, 2, 2)))
	var mover = add_mover(world, Vector3(3000, 1, 50))
	world.step(1)
	blocks[1000].get_node("Shape").disabled = true
	for frame in ceili(1501 / 80.0) + 1:
		world.step(1)
	check(not mover.is_on_floor())
	blocks[700].get_node("Shape").shape = box_shape(Vector3(2, 6, 2))
	world.refresh_collision(blocks[700])
	near(landing_height(world, 2100, 50), 3)


func test_a_move_in_a_large_level_is_seen_on_the_next_frame():
	var world = make_world()
	var blocks = range(1500).map(func(index): return add_box(world, Vector3(index * 3, 0, 50), Vector3(2, 2, 2)))
	await frames(2)
	for height in [1, 2, 3]:
		blocks[900].position = Vector3.UP * height
		blocks[1200].get_node("Shape").position.y = height
		await frames(2)
		near(landing_height(world), height + 1)
		near(landing_height(world, 3600, 50), height + 1)
	blocks[900].process_mode = PROCESS_MODE_DISABLED
	var mover = add_mover(world, Vector3(0, 4, 0))
	world.step(1)
	check(not mover.is_on_floor())


func test_godots_own_moving_bodies_block():
	for body in [RigidBody3D.new(), CharacterBody3D.new(), AnimatableBody3D.new()]:
		var world = make_world()
		add_box(world, Vector3(0, 1, -3), Vector3(4, 2, 2), body)
		var mover = add_mover(world)
		mover.set_input(FORWARD, 0, 0, 0)
		world.step(90)
		near(mover.global_position.z, -1.6, 0.002, body.get_class())
		world.free()


func test_an_ignored_group_a_nested_world_and_a_pawns_own_parts_do_not_block():
	var world = make_world()
	var ignored = Node3D.new()
	ignored.add_to_group("surefoot_ignore")
	for parent in [ignored, SurefootWorld.new(), CharacterMover.new()]:
		add_box(parent, Vector3(-9, 0, 0), Vector3(4, 4, 4))
		parent.position.x = 9
		world.add_child(parent)
	near(landing_height(world), 0)


func test_a_shape_that_cannot_be_used_is_named_once():
	var world = make_world()
	var line = ConvexPolygonShape3D.new()
	expect_log("Failed to build convex hull")
	var cases = {
		"Ray/Shape does not block pawns, because a SeparationRayShape3D is not solid": SeparationRayShape3D.new(),
		"Hollow/Shape does not block pawns, because it has no triangles": ConcavePolygonShape3D.new(),
		"Line/Shape does not block pawns, because its points do not span a surface": line,
		"Bare/Shape does not block pawns, because it has no shape": null,
	}
	for warning in cases:
		expect_log(warning)
		var body = add_body(world, cases[warning])
		body.name = warning.get_slice("/", 0)
		world.step(1)
		body.position.x += 1
	near(landing_height(world), 0)
