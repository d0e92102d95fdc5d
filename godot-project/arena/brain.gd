extends SurefootActor
## Plays a fighter with the same input that a person has. Nobody predicts a bot, so this runs only on the server.

## In radians a second.
const TURN_RATE := 3.5
const SIGHT := 32.0

var _goal := Vector3.ZERO
var _enemy: CharacterMover
var _aim_error := Vector3.ZERO
var _strafe := 1.0
var _think_seconds := 0.0
var _goal_seconds := 0.0


func _tick(tick: SurefootTick) -> void:
	var mover := tick.mover
	_think_seconds -= tick.delta
	_goal_seconds -= tick.delta
	if _think_seconds <= 0.0:
		_think(mover)
	var is_fighting := is_instance_valid(_enemy) and Vitals.of(_enemy).health > 0
	var way := _enemy.global_position + _aim_error - global_position if is_fighting else _goal - global_position
	var wanted := atan2(-way.x, -way.z)
	var yaw := rotate_toward(mover.get_yaw(), wanted, TURN_RATE * tick.delta)
	var movement := Vector2(_strafe, -1.0 if way.length() > 10.0 else 0.2) if is_fighting else Vector2.UP
	var is_swimming := mover.get_water_level() >= 2
	mover.set_input(Vector2.UP if is_swimming else movement, yaw, asin(way.normalized().y) if is_fighting else 0.0, 0)
	var is_aimed := is_fighting and absf(angle_difference(yaw, wanted)) < 0.1
	mover.set_button("rocket", is_aimed and way.length() > 6.0 and randf() < 0.02)
	mover.set_button("fire", is_aimed and randf() < 0.12)
	mover.set_button("jump", is_swimming or randf() < (0.1 if mover.velocity.length() < 1.0 else 0.004))


func _think(mover: CharacterMover) -> void:
	_think_seconds = randf_range(0.3, 0.7)
	_strafe = -_strafe if randf() < 0.4 else _strafe
	_aim_error = Vector3(randfn(0, 0.5), randfn(-0.6, 0.3), randfn(0, 0.5))
	if _goal_seconds <= 0.0 or global_position.distance_to(_goal) < 2.0:
		_goal = Vector3(randf_range(-15, 15), 0, randf_range(-16, 20))
		_goal_seconds = 5.0
	_enemy = null
	var nearest := SIGHT
	for other: CharacterMover in get_world().get_movers():
		var hit := mover.cast_ray(mover.get_eye_transform().origin, other.global_position + Vector3.UP)
		if hit and hit.mover == other and hit.distance < nearest:
			_enemy = other
			nearest = hit.distance
