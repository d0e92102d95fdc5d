extends SceneTree
## A benchmark's Godot half. It reads the task that surefoot-bench wrote, and prints what _measure returns.

var tools = preload("res://water_case.gd").new()
var task = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))


func _initialize():
	_run.call_deferred()


func _run():
	root.add_child(tools)
	print("RESULT ", JSON.stringify(await call("_measure")))
	quit()


func vector(numbers, at = 0):
	return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])


func median(samples):
	samples.sort()
	return samples[samples.size() / 2]


func build_scene(parent):
	for collider in task.scene:
		var columns = [0, 3, 6, 9].map(func(at): return vector(collider.transform, at))
		tools.add_body(parent, _shape(collider.shape), Transform3D(columns[0], columns[1], columns[2], columns[3]))


func _shape(description):
	if description.has("box"):
		return tools.box_shape(vector(description.box))
	if description.has("cylinder"):
		var cylinder = CylinderShape3D.new()
		cylinder.radius = description.cylinder[0]
		cylinder.height = description.cylinder[1]
		return cylinder
	var vertices = description.vertices.map(vector)
	var faces = PackedVector3Array()
	for triangle in description.triangles:
		for index in triangle:
			faces.append(vertices[index])
	var mesh = ConcavePolygonShape3D.new()
	mesh.set_faces(faces)
	return mesh
