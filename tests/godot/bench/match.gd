extends "res://bench/case.gd"
## Either a server, or all of its clients if the task has their tracks. Frames are held to real time by sleeping,
## so that all the rest of each frame is the process's work. A script adds _make_branch(), _pawns() and _steer().

## The process has worked this long since it last slept. This script's own steps run on it, so they are not counted.
signal frame_ended(usec)

## Of a frame, for one server.
const SERVER_SHARE = 0.1

var _woke_usec = 0
## Counted from the start of the system's clock.
var _frame = 0


## Godot polls the network just after this, so a frame begins with the packets that came during the sleep.
func _process(_delta):
	frame_ended.emit(Time.get_ticks_usec() - _woke_usec)
	_wait_for_turn()
	_woke_usec = Time.get_ticks_usec()


## The matches that are compared run at once, and all their processes take turns by the system's clock. The servers come
## first, in an order that rotates. Real clients are on other machines, so these must not compete with them.
func _wait_for_turn():
	var now = Time.get_unix_time_from_system() * 1e6 / task.frame_usec
	_frame = maxi(_frame + 1, now)
	var turn = (_frame + int(task.index)) % int(task.matches) * SERVER_SHARE
	if task.has("tracks"):
		turn = (task.matches + task.index + 1) * SERVER_SHARE
	OS.delay_usec(maxi(0, (_frame + turn - now) * task.frame_usec))


func _measure():
	var result = await call("_play" if task.has("tracks") else "_serve")
	tools.clean_up()
	return result


func _serve():
	var branch = call("_make_branch", true)
	var peer = ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(task.port, task.starts.size())
	branch.multiplayer.server_relay = false
	branch.multiplayer.multiplayer_peer = peer
	while call("_pawns", branch).filter(func(pawn): return pawn.velocity.slide(Vector3.UP).length() > 1).size() < 4:
		await frame_ended
	var worked = 0.0
	var speed = 0.0
	var ticks = task.ticks - task.warm_up
	for tick in int(task.ticks):
		var usec = await frame_ended
		if tick < task.warm_up:
			peer.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA)
			peer.host.pop_statistic(ENetConnection.HOST_TOTAL_RECEIVED_DATA)
			continue
		worked += usec
		if tick % 60 == 0:
			for pawn in call("_pawns", branch):
				speed += pawn.velocity.slide(Vector3.UP).length() * 60
	assert(branch.multiplayer.get_peers().size() == task.starts.size())
	var per_client = 60.0 / ticks / task.starts.size() / 1000
	var result = {
		"down": peer.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA) * per_client,
		"up": peer.host.pop_statistic(ENetConnection.HOST_TOTAL_RECEIVED_DATA) * per_client,
		"ms": worked / ticks / 1000,
		"speed": speed / ticks / task.starts.size(),
	}
	while not branch.multiplayer.get_peers().is_empty():
		await frame_ended
	return result


func _play():
	var branches = task.starts.map(func(_start): return call("_make_branch", false))
	await frame_ended
	for branch in branches:
		var peer = ENetMultiplayerPeer.new()
		peer.create_client("127.0.0.1", task.port)
		branch.multiplayer.multiplayer_peer = peer
	while branches.any(func(branch): return call("_pawns", branch).size() < branches.size()):
		await frame_ended
	var start = Time.get_ticks_usec()
	for tick in task.tracks[0].size():
		for index in branches.size():
			var input = task.tracks[index][tick]
			call("_steer", branches[index], Vector2(input[0], input[1]), input[2], input[3], int(input[4]))
		await frame_ended
	var pace = task.tracks[0].size() * task.frame_usec / (Time.get_ticks_usec() - start)
	for branch in branches:
		branch.multiplayer.multiplayer_peer.close()
	return {"pace": pace}
