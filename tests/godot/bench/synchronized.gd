extends "res://bench/match.gd"
## Godot's own way, without prediction: one synchronizer sends inputs up, and another the position and view down.


class Controls:
	extends Node
	var move = Vector2.ZERO
	var view = Vector2.ZERO
	var buttons = 0


class Player:
	extends CharacterBody3D
	var view = Vector2.ZERO
	var controls = Controls.new()

	func _physics_process(delta):
		if not is_multiplayer_authority():
			return
		view = controls.view
		rotation.y = view.x
		var speed = 10.16 if controls.buttons & CharacterMover.BUTTON_SPRINT else 5.08
		var jumps = is_on_floor() and controls.buttons & CharacterMover.BUTTON_JUMP
		var rise = 6.8 if jumps else velocity.y - 20.32 * delta
		velocity = basis * Vector3(controls.move.x, 0, controls.move.y).limit_length() * speed + Vector3.UP * rise
		move_and_slide()


func _make_branch(is_server):
	var branch = tools.make_branch()
	var players = Node3D.new()
	var spawner = MultiplayerSpawner.new()
	branch.add_child(players, true)
	branch.add_child(spawner, true)
	spawner.spawn_path = players.get_path()
	spawner.spawn_function = _make_player
	if is_server:
		build_scene(branch)
		branch.multiplayer.peer_connected.connect(func(id): spawner.spawn([id, players.get_child_count()]))
	return players


func _make_player(data):
	var player = Player.new()
	var holder = CollisionShape3D.new()
	holder.shape = CapsuleShape3D.new()
	holder.shape.radius = 0.4
	holder.shape.height = 1.83
	player.name = str(data[0])
	player.position = vector(task.starts[data[1]]) + Vector3.UP
	player.add_child(holder)
	player.add_child(player.controls, true)
	_synchronize(player, ["position", "view"])
	_synchronize(player.controls, ["move", "view", "buttons"])
	player.controls.set_multiplayer_authority(data[0])
	return player


func _synchronize(node, properties):
	var synchronizer = MultiplayerSynchronizer.new()
	synchronizer.replication_config = SceneReplicationConfig.new()
	for property in properties:
		synchronizer.replication_config.add_property(".:" + property)
		synchronizer.replication_config.property_set_spawn(".:" + property, false)
	node.add_child(synchronizer, true)


func _pawns(players):
	return players.get_children()


func _steer(players, move, yaw, pitch, buttons):
	var controls = players.get_node(str(players.multiplayer.get_unique_id())).controls
	controls.move = move
	controls.view = Vector2(yaw, pitch)
	controls.buttons = buttons
