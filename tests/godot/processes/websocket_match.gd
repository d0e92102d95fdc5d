extends "res://processes/peer.gd"
## A host on WebSocket quits without a word from the game, and its client is told all the same.


func _host():
	var peer = WebSocketMultiplayerPeer.new()
	case.equal(peer.create_server(port, "127.0.0.1"), OK)
	world.multiplayer.multiplayer_peer = peer
	print("LISTENING")
	await command("done")
	leaves = false


func _client():
	var peer = WebSocketMultiplayerPeer.new()
	peer.create_client("ws://127.0.0.1:%d" % port)
	world.multiplayer.multiplayer_peer = peer
	command("done")
	await world.connected
	world.execute("done")
	case.equal(await world.disconnected, "The host closed the game.")
