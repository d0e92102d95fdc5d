extends "res://game_case.gd"
## Models to wear, made by Godot's own exporter.


func dressed_player():
	var avatar = SurefootAvatar.new()
	var statue = MeshInstance3D.new()
	statue.mesh = BoxMesh.new()
	avatar.choices = {"statue": scene(Node3D.new(), [statue])}
	return scene(CharacterMover.new(), [avatar])


func avatar_of(world, player_id):
	var mover = world.get_player_mover(player_id)
	return mover.get_child(0) if mover else null


func wears(world, player_id, title):
	return avatar_of(world, player_id) != null and avatar_of(world, player_id).get_title() == title


## A skinned pillar 300 units tall and far from its origin, in red noise of this many pixels a side. It also has a
## light, a camera and collision, which no peer may get. Returns its path.
func write_model(file, side = 8):
	var root = Node3D.new()
	var skeleton = Skeleton3D.new()
	var drawn = MeshInstance3D.new()
	var player = AnimationPlayer.new()
	skeleton.add_bone("spine")
	skeleton.position = Vector3(500, 70, 0)
	root.add_child(skeleton, true)
	skeleton.add_child(drawn, true)
	drawn.mesh = _pillar(side)
	drawn.skeleton = ^".."
	drawn.skin = skeleton.create_skin_from_rest_transforms()
	player.add_animation_library("", AnimationLibrary.new())
	for title in ["Idle", "Fast Run", "Run Backward Slowly"]:
		var clip = Animation.new()
		clip.track_set_path(clip.add_track(Animation.TYPE_ROTATION_3D), "Skeleton3D:spine")
		clip.rotation_track_insert_key(0, 0, Quaternion.IDENTITY)
		clip.rotation_track_insert_key(0, 1, Quaternion(Vector3.UP, 0.3))
		player.get_animation_library("").add_animation(title, clip)
	for node in [player, OmniLight3D.new(), Camera3D.new()]:
		root.add_child(node, true)
	add_box(root, Vector3.ZERO, Vector3.ONE)
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	add_child(root)
	document.append_from_scene(root, state)
	equal(document.write_to_filesystem(state, "user://" + file), OK)
	root.free()
	return "user://" + file


func _pillar(side):
	var box = BoxMesh.new()
	box.size = Vector3(90, 300, 90)
	var arrays = box.get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	var noise = PackedInt32Array()
	noise.resize(side * side * 3 / 4)
	for index in noise.size():
		noise[index] = randi()
	var bytes = noise.to_byte_array()
	# No pixel may be too dark to count as red.
	for index in range(0, bytes.size(), 3):
		bytes[index] |= 0x80
	var mesh = ArrayMesh.new()
	var material = StandardMaterial3D.new()
	var picture = Image.create_from_data(side, side, false, Image.FORMAT_RGB8, bytes)
	material.albedo_texture = ImageTexture.create_from_image(picture)
	material.albedo_color = Color.RED
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh.surface_set_material(0, material)
	return mesh


## As until, in real time, since disks and loaders work on other threads.
func until_real(condition, seconds = 20):
	var end = Time.get_ticks_msec() + seconds * 1000
	while not condition.call() and Time.get_ticks_msec() < end:
		OS.delay_msec(1)
		await get_tree().process_frame
	check(condition.call(), "it never happened")
