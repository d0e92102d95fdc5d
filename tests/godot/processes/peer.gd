extends SceneTree
## One of two real processes. Arguments: host or client, and the port. A script overrides _host and _client.

var case = preload("res://case.gd").new()
var world
var port
var leaves = true


func _initialize():
	Engine.max_fps = 120
	_run.call_deferred()


func _run():
	var words = OS.get_cmdline_user_args()
	port = words[1].to_int()
	root.add_child(case)
	world = SurefootWorld.new()
	world.player_scene = case.PLAYER
	var map = SurefootMap.new()
	map.name = "Map"
	map.path = "res://maps/test.ron"
	world.add_child(map)
	case.add_child(world)
	await call("_" + words[0])
	for failure in case.failures:
		print("FAIL ", failure)
	if leaves:
		world.leave()
	quit(int(case.checks == 0 or not case.failures.is_empty()))


func listen():
	case.equal(world.host(port, "127.0.0.1"), OK)
	print("LISTENING")


func seconds(count):
	await create_timer(count).timeout


## A command that any player may use, as a way for the client to speak to the host.
func command(word):
	var node = ConsoleCommand.new()
	node.command = word
	node.access = 1
	world.add_child(node)
	return node.invoked
