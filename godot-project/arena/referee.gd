extends Node
## Keeps the arena stocked with bots and medkits, and the other maps free of them.

const BOT := preload("res://arena/bot.tscn")
const MEDKIT := preload("res://arena/medkit.tscn")
const MEDKIT_PLACES: Array[Vector3] = [Vector3(-2, 0.2, 0), Vector3(6, 7, -22), Vector3(-6, 0, 17), Vector3(21, 2.4, 2)]
const BOT_NAMES: Array[String] = ["Bolt", "Rivet", "Sprocket", "Gasket", "Piston", "Washer", "Dowel", "Shim"]

var _bots: Array[Node3D] = []
var _medkits: Array[Node3D] = []

@onready var _world: SurefootWorld = get_parent()
@onready var _bot_count: ConsolePreference = $BotCount


func _process(_delta: float) -> void:
	var is_arena := _world.is_server() and str(_world.get_preference("server.map")).ends_with("arena.ron")
	_stock(_bots, int(_bot_count.get_value()) if is_arena else 0, _add_bot)
	_stock(_medkits, MEDKIT_PLACES.size() if is_arena else 0, _add_medkit)


func _stock(nodes: Array[Node3D], wanted: int, add: Callable) -> void:
	nodes.assign(nodes.filter(is_instance_valid))
	if nodes.size() < wanted:
		nodes.append(_world.within("main", add.bind(nodes.size())))
	elif nodes.size() > wanted:
		nodes.pop_back().queue_free()


func _add_bot(index: int) -> Node3D:
	var bot: CharacterMover = _world.spawn(BOT)
	Vitals.of(bot).bot_name = BOT_NAMES[index % BOT_NAMES.size()]
	bot.respawn()
	return bot


func _add_medkit(index: int) -> Node3D:
	return _world.spawn(MEDKIT, Transform3D(Basis.IDENTITY, MEDKIT_PLACES[index]))
