extends "res://bench/case.gd"
## What one edit of a map costs the main thread, in µs, and how long it takes to reach the disk or the game, in ms.

const ROUNDS = 200

var _world
var _map


func _measure():
	var path = "user://bench-%d.ron" % randi()
	FileAccess.open(path, FileAccess.WRITE).store_string(task.text)
	_world = tools.make_world(false)
	_map = SurefootMap.new()
	_map.path = path
	var result = {"load": _time(_load) / 1000.0}
	result.script = await _median(func(turn): return _map.patch({"brushes.b50.position": Vector3(turn, 1, 9)}).ok)
	result.console = await _median(func(turn): return _world.execute("patch brushes.b50.size (1, 1, %d)" % turn).ok)
	result.both = await _median(_add_or_remove)
	result.frame = await _median(func(_turn): return true, true)
	result.edited_frame = await _median(
		func(turn): return _map.patch({"brushes[9].size": Vector3(turn, 1, 1)}).ok, true
	)
	await _wait_for(func(): return ("(%d, 1, 1)" % ROUNDS) in FileAccess.get_file_as_string(path))
	var saved = tools.record(_map.version_saved)
	await tools.frames(2)
	saved.clear()
	_map.patch({"brushes.b1.size": Vector3(4, 4, 4)})
	result.on_disk = await _wait_for(func(): return not saved.is_empty())
	await _wait_for(func(): return "(4, 4, 4)" in FileAccess.get_file_as_string(path))
	var text = FileAccess.get_file_as_string(path).replace("(4, 4, 4)", "(5, 5, 5)")
	var edits = tools.record(_map.edited)
	var slowest = [0]
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	_world.auto_step = false
	var is_followed = func():
		slowest[0] = _time(_world.step.bind(0))
		return not edits.is_empty()
	result.followed = await _wait_for(is_followed, false)
	result.save = slowest[0]
	return result


func _load():
	_world.add_child(_map)
	_world.step(0)


func _add_or_remove(turn):
	return _map.patch({"brushes.extra": {"position": Vector3.UP, "size": Vector3.ONE} if turn % 2 else null}).ok


func _time(work):
	var start = Time.get_ticks_usec()
	if work.call() in [false]:
		push_error("an edit was refused")
	return Time.get_ticks_usec() - start


## With the frame that follows it, or without.
func _median(edit, with_frame = false):
	var samples = []
	for turn in range(1, ROUNDS + 1):
		var start = Time.get_ticks_usec()
		var alone = _time(edit.bind(turn))
		await process_frame
		samples.append(Time.get_ticks_usec() - start if with_frame else alone)
		OS.delay_msec(2)
	return median(samples)


func _wait_for(condition, with_frames = true):
	var start = Time.get_ticks_usec()
	while not condition.call():
		OS.delay_msec(1)
		if with_frames:
			await process_frame
	return (Time.get_ticks_usec() - start) / 1000.0
