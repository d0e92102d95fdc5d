class_name Vitals
extends SurefootActor
## A fighter's health and score, which every player is told.

const BLAST := preload("res://arena/blast.tscn")
const FULL_HEALTH := 100
const RESPAWN_SECONDS := 2.5

var health := FULL_HEALTH
var frags := 0
var deaths := 0
## A player's name is on their mover.
var bot_name := ""

# These are the server's alone.
var _attacker: Vitals
var _dead_seconds := 0.0


func _tick(tick: SurefootTick) -> void:
	if health > 0 or not tick.is_server:
		return
	if _dead_seconds == 0.0:
		_die(tick)
	_dead_seconds += tick.delta
	if _dead_seconds > RESPAWN_SECONDS:
		_dead_seconds = 0.0
		health = FULL_HEALTH
		tick.mover.collision_layer = 1
		tick.mover.frozen = false
		tick.mover.respawn()


static func of(mover: CharacterMover) -> Vitals:
	return mover.get_node("Vitals")


func get_title() -> String:
	return bot_name if bot_name else (get_parent() as CharacterMover).player_name


func hurt(damage: int, attacker: CharacterMover) -> void:
	if health > 0:
		health = maxi(health - damage, 0)
		_attacker = Vitals.of(attacker)


func _die(tick: SurefootTick) -> void:
	deaths += 1
	if is_instance_valid(_attacker):
		_attacker.frags += -1 if _attacker == self else 1
	tick.mover.collision_layer = 0
	tick.mover.frozen = true
	tick.play_effect(BLAST, Transform3D(Basis.from_scale(Vector3.ONE * 0.5), global_position + Vector3.UP))
