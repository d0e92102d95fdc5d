extends "res://avatar_case.gd"
## A file of uses lists each in USES, as its method, its title and its usual size. The method returns milliseconds.


func time(work, repeats = 1):
	var start = Time.get_ticks_usec()
	for turn in repeats:
		await work.call()
	return (Time.get_ticks_usec() - start) / 1000.0 / repeats


## A frame, once all has settled.
func steady_frame(world):
	world.auto_step = true
	await frames(90)
	return await time(frames.bind(1), 60)


## Places on a square grid, 3 m apart.
func spot(index):
	return Vector3(index % 100 * 3 - 150, 0, index / 100 * 3 - 150)


func add_bodies(world, count):
	for index in count:
		var body = StaticBody3D.new()
		body.name = "Body%d" % index
		add_box(world, spot(index), Vector3(2, 1 + index % 7, 2), body)
	return world


func write(file, text):
	var path = "user://%d-%s" % [randi(), file]
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	return path


## A map's file, with a section whose entries are `entry` of each index.
func write_map(section, count, entry, more = ""):
	return write("map.ron", "Map(version: 1, %s %s: [%s])" % [more, section, ",\n".join(range(count).map(entry))])


func write_town(count):
	return write_map(
		"brushes", count, func(index): return "(position: %s, size: (2, %d, 2))" % [spot(index), 1 + index % 7]
	)


func add_map(world, path):
	var map = SurefootMap.new()
	map.path = path
	world.add_child(map)
	world.step(0)
	equal(map.get_error(), "")
	return map
