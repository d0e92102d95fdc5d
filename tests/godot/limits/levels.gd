extends "res://limits/case.gd"
## Collision, props, platforms and water that are made of nodes.


func test_distance_of_a_body():
	var world = make_world()
	expect_log("its transform is not a finite number within 1000000 m of the origin")
	add_box(world, Vector3(1000001, 0, 0), Vector3.ONE)
	still_works(world)


func test_size_of_a_shape():
	var world = make_world()
	expect_log("its size is not a finite number within 1000000 m")
	add_box(world, Vector3.ZERO, Vector3(1000001, 9, 999))
	still_works(world)


func test_bytes_in_a_tag():
	var world = make_world()
	expect_log("it is over the limit of 64 bytes in a surface's tag")
	for length in [64, 65]:
		var surface = SurefootSurface.new()
		surface.material = SurefootMaterial.new()
		surface.material.tag = "x".repeat(length)
		add_box(world, Vector3(length, 0, 0), Vector3(0.9, 2, 9)).add_child(surface)
	near(world.cast_ray(Vector3(64, 9, 0), Vector3(64, -9, 0)).position.y, 1)
	near(world.cast_ray(Vector3(65, 9, 0), Vector3(65, -9, 0)).position.y, 0)
	still_works(world)


func test_size_of_a_prop():
	var world = make_world()
	for size in [Vector3(0.0049, 1, 1), Vector3(1001, 1, 1)]:
		expect_log("a prop must measure from 5 mm to 1 km each way")
		add_body(world, box_shape(size), at(0, 5), SurefootProp.new())
	still_works(world)


func test_length_of_a_platforms_loop():
	var world = make_world()
	var body = add_box(world, Vector3(0, 1, 0), Vector3.ONE, AnimatableBody3D.new())
	var platform = SurefootPlatform.new()
	platform.rail = Path3D.new()
	platform.rail.curve = Curve3D.new()
	platform.rail.curve.add_point(Vector3.ZERO)
	platform.rail.curve.add_point(Vector3.RIGHT)
	platform.pause = 37 * 30
	world.add_child(platform.rail)
	expect_log("one loop must take between 0.01 seconds and 36 minutes")
	body.add_child(platform)
	still_works(world)
	near(landing_height(world), 1.5)
