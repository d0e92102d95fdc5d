class_name DemoBot
extends Node
## Plays the local pawn for a while: up and down the map, jumping and firing now and then. Then it prints a report.

const ROUTE: Array[Vector2] = [Vector2(0, 4), Vector2(0, -9)]
## Each bot keeps to a lane of its own.
const LANES: Array[float] = [8.0, -8.0, 14.0]
const JOIN_TIMEOUT_SECONDS := 20.0

var _world: SurefootWorld
var _seconds: float
var _until_empty: bool
var _played := 0.0
var _waited := 0.0
var _distance := 0.0
var _players_seen := 0
var _lane := NAN
var _waypoint := 0
var _yaw := 0.0
var _stuck := 0.0
var _last_position := Vector3.INF


func _init(world: SurefootWorld, seconds: float, until_empty: bool) -> void:
	_world = world
	_seconds = seconds
	_until_empty = until_empty
	_world.disconnected.connect(_on_disconnected)


func _process(delta: float) -> void:
	var mover := _world.get_local_mover()
	if mover == null:
		_waited += delta
		if _waited > JOIN_TIMEOUT_SECONDS:
			push_error("The bot has no pawn.")
			get_tree().quit(1)
		return
	_steer(mover, delta)
	if _last_position.is_finite():
		_distance += mover.global_position.distance_to(_last_position)
	_last_position = mover.global_position
	_played += delta
	var players := _world.get_players().size()
	_players_seen = maxi(_players_seen, players)
	if _played >= _seconds or (_until_empty and players == 1 and _players_seen > 1):
		_finish(mover)


func _steer(mover: CharacterMover, delta: float) -> void:
	if is_nan(_lane):
		var index := _world.get_players().size() - 1
		_lane = LANES[index % LANES.size()]
		# Godot's relay logs an error if two peers hang up within one frame.
		_seconds += 0.3 * index
		mover.read_device_input = false
	var here := Vector2(mover.global_position.x - _lane, mover.global_position.z)
	_stuck = _stuck + delta if mover.velocity.slide(Vector3.UP).length() < 1.0 else 0.0
	if here.distance_to(ROUTE[_waypoint]) < 1.0 or _stuck > 1.0:
		_stuck = 0.0
		_waypoint = (_waypoint + 1) % ROUTE.size()
	var way := ROUTE[_waypoint] - here
	_yaw = rotate_toward(_yaw, atan2(-way.x, -way.y), 6.0 * delta)
	var jumping := fmod(_played, 2.5) > 2.3
	mover.set_input(Vector2.UP, _yaw, 0.0, CharacterMover.BUTTON_JUMP if jumping else 0)
	mover.set_button("fire", fmod(_played, 1.0) < 0.3)
	mover.set_button("rocket", fmod(_played, 3.0) > 1.5)


func _on_disconnected(reason: String) -> void:
	print("DISCONNECTED ", reason)
	get_tree().quit()


func _finish(mover: CharacterMover) -> void:
	var stats := _world.get_stats()
	var report := {
		"name": mover.player_name,
		"seconds": _played,
		"distance": _distance,
		"corrections": stats.corrections,
		"bytes_in_per_second": stats.bytes_received / _played,
		"bytes_out_per_second": stats.bytes_sent / _played,
		"players_seen": _players_seen,
	}
	print("REPORT ", JSON.stringify(report))
	set_process(false)
	_world.leave()
	get_tree().quit()
