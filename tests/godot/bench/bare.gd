extends "res://bench/match.gd"
## No game at all: what Godot and the kernel take just to run a frame and carry a packet each way for each player.


class Courier:
	extends Node
	var velocity = Vector3.ONE
	var packet = PackedByteArray(range(24))

	func _process(_delta):
		if multiplayer.multiplayer_peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED:
			for id in multiplayer.get_peers():
				multiplayer.send_bytes(packet, id, MultiplayerPeer.TRANSFER_MODE_UNRELIABLE)


func _make_branch(_is_server):
	var courier = Courier.new()
	tools.make_branch().add_child(courier)
	return courier


func _pawns(courier):
	var is_full = (
		courier.multiplayer.get_peers().size() == (task.starts.size() if courier.multiplayer.is_server() else 1)
	)
	return task.starts.map(func(_start): return courier) if is_full else []


func _steer(_courier, _move, _yaw, _pitch, _buttons):
	pass
