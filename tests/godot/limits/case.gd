extends "res://avatar_case.gd"
## What the tests of limits share: files of any size, and a check that a world has outlived a refusal.

var folder = "user://limits-%d/" % randi()
var _files = []


func clean_up():
	super()
	for child in get_children():
		child.free()
	for path in _files:
		DirAccess.remove_absolute(path)


## Returns its path. Zeros, which take no room on most disks, bring it up to the length.
func write(path, content, length = 0):
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_buffer(content.to_utf8_buffer() if content is String else content)
	file.flush()
	if length > 0:
		equal(file.resize(length), OK)
	_files.append(path)
	return path


## A glTF document with one triangle, whose vertices are in a file beside it.
func triangle_model():
	write(folder + "triangle.bin", PackedVector3Array([Vector3.ZERO, Vector3.RIGHT, Vector3.ONE]).to_byte_array())
	var corners = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
	return {
		"asset": {"version": "2.0"},
		"scene": 0,
		"scenes": [{"nodes": [0]}],
		"nodes": [{"mesh": 0}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"accessors": [corners.merged({"min": [0, 0, 0], "max": [1, 1, 1]})],
		"bufferViews": [{"buffer": 0, "byteLength": 36}],
		"buffers": [{"uri": "triangle.bin", "byteLength": 36}],
	}


func numbered(pattern, count):
	return range(count).map(func(number): return pattern % number)


func holds(text, words):
	check(words in text, '"%s" does not say "%s"' % [text.left(300), words])


## For an answer of the console's or a map's.
func refused(reply, words):
	check(not reply.ok, "it was not refused")
	holds(reply.text, words)


func reported(world, words):
	holds("\n".join(world.get_diagnostics().map(func(it): return it.cause)), words)


func still_works(world):
	near(landing_height(world, 90, 90), 0)
