extends "res://case.gd"
## Ways to build a game's scenes from a few lines.


## A mover's or an entity's script is an actor's, with these lines.
func actor(source = ""):
	var node = SurefootActor.new()
	var script = GDScript.new()
	script.source_code = "extends SurefootActor\n" + source
	script.reload()
	node.set_script(script)
	return node


## Takes the nodes.
func scene(root, children = []):
	var packed = PackedScene.new()
	for child in children:
		root.add_child(child, true)
		child.owner = root
	packed.pack(root)
	root.free()
	return packed


func shaped(node, size, at = Vector3.ZERO):
	node.shape = box_shape(size)
	node.position = at
	return node


func at(x, y = 0.0, z = 0.0):
	return Transform3D(Basis.IDENTITY, Vector3(x, y, z))


## A server and a client that has yet to join, at 100 ms round trip.
func pair(scenes = [], player = PLAYER):
	var worlds = [make_peer_world(), make_peer_world()]
	for world in worlds:
		world.spawnable_scenes = scenes
		world.player_scene = player
	worlds[1].execute("net.fakeLag 100")
	return worlds


func entities(world):
	return world.get_node("Entities").get_children().filter(func(node): return not node.is_queued_for_deletion())
