extends "res://bench/case.gd"
## A sprint across a terrain, the night sky's gates, and lights that come and go.


func _init():
	tools.free()
	tools = preload("res://view_case.gd").new()


func _measure():
	var result = await call("_" + task.kind)
	tools.clean_up()
	return result


## A client runs 2 km with its server in the same process. Only every 60th frame is drawn, as the GPU is a software one.
func _sprint():
	var worlds = [tools.make_peer_world(), tools.make_peer_world()]
	var fog = Environment.new()
	fog.fog_enabled = true
	fog.fog_mode = Environment.FOG_MODE_DEPTH
	fog.fog_depth_end = 900
	var maps = worlds.map(tools.add_map.bind(task.map))
	tools.add(worlds[1], WorldEnvironment.new(), {"environment": fog})
	tools.add(worlds[1], SurefootHorizon.new())
	worlds[0].local_player = false
	worlds[1].get_viewport().render_target_update_mode = SubViewport.UPDATE_ALWAYS
	worlds[1].execute("net.fakeLag 100")
	var mover = await tools.join(worlds[1], tools.host(worlds[0]))
	await tools.streamed(maps[1])
	await tools.frames(60)
	var corrections = worlds[1].get_stats().corrections
	var start = mover.global_position
	var costs = PackedFloat32Array()
	var memory = []
	var count = 0
	costs.resize(60000)
	mover.set_input(tools.FORWARD, 0, 0, CharacterMover.BUTTON_SPRINT)
	while start.z - mover.global_position.z < 2000 and count < costs.size():
		RenderingServer.render_loop_enabled = count % 60 == 0
		await process_frame
		if count % 60 == 0:
			# This waits for the GPU, whose threads would otherwise take the cores from the frames that are timed.
			worlds[1].get_viewport().get_texture().get_image()
			OS.delay_msec(40)
		costs[count] = maps[1].get_terrain_stats().seconds * 1000
		count += 1
		if start.z - mover.global_position.z > 499.0 * (memory.size() + 1):
			memory.append(_resident_megabytes())
	costs.resize(count)
	costs.sort()
	var began = Time.get_ticks_usec()
	for index in 100:
		maps[0].patch({"sculpts": {"at": Vector2(index * 70 - 3500, 0), "radius": 9, "raise": 1}})
	return {
		"sculpt": (Time.get_ticks_usec() - began) / 1e5,
		"metres": start.z - mover.global_position.z,
		"corrections": worlds[1].get_stats().corrections - corrections,
		"frames": count,
		"over": count - costs.bsearch(2.0),
		"worst": costs[-1],
		"rare": costs[count * 999 / 1000],
		"memory": memory,
	}


func _resident_megabytes():
	var status = FileAccess.open("/proc/self/statm", FileAccess.READ)
	return int(status.get_line().split(" ")[1]) / 256 if status else OS.get_static_memory_usage() >> 20


func _frame_ms(count):
	var start = Time.get_ticks_usec()
	await tools.frames(count)
	return (Time.get_ticks_usec() - start) / 1000.0 / count


func _night():
	var codes = tools.night_shaders() + ["shader_type sky; void sky() { COLOR = vec3(0.1); }"]
	var environments = codes.map(tools.night_environment)
	var camera = tools.camera_of(tools.make_view(Vector2i(1280, 720), null))
	var samples = [[], [], []]
	camera.rotation.x = PI / 2
	for turn in 15:
		camera.environment = environments[turn % 3]
		await tools.frames(6)
		samples[turn % 3].append(await _frame_ms(8))
	return {"gated": median(samples[0]), "ungated": median(samples[1]), "plain": median(samples[2])}


## The frame in which a light with shadows comes or goes, beside those that follow it.
func _lights():
	var world = tools.make_view(Vector2i(320, 180))
	var monitors = [Performance.PIPELINE_COMPILATIONS_DRAW, Performance.RENDER_TEXTURE_MEM_USED]
	var ratios = []
	var before
	tools.add(world, SurefootGovernor.new())
	world.execute("client.graphics.tier full")
	tools.add(world, MeshInstance3D.new(), {"mesh": BoxMesh.new(), "position": Vector3(0, 0, -2)})
	for kind in [OmniLight3D, SpotLight3D, DirectionalLight3D]:
		tools.add(world, kind.new(), {"shadow_enabled": true})
	await tools.frames(30)
	before = monitors.map(Performance.get_monitor)
	for turn in 12:
		var steady = await _frame_ms(4)
		var light = tools.add(
			world, [OmniLight3D, SpotLight3D, DirectionalLight3D][turn % 3].new(), {"shadow_enabled": true}
		)
		var coming = await _frame_ms(1)
		steady = maxf(steady, await _frame_ms(4))
		light.free()
		ratios.append(maxf(coming, await _frame_ms(1)) / steady)
	var after = monitors.map(Performance.get_monitor)
	return {"ratio": median(ratios), "compiles": after[0] - before[0], "bytes": after[1] - before[1]}
