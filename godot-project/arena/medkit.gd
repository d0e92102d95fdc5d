extends SurefootActor
## Heals the first hurt fighter to touch it, and comes back after a while.

var is_there := true

var _away_seconds := 0.0

@onready var _model: Node3D = $Model


func _process(delta: float) -> void:
	_model.visible = is_there
	_model.rotate_y(delta * 2.0)


func _tick(tick: SurefootTick) -> void:
	_away_seconds = maxf(_away_seconds - tick.delta, 0.0)
	is_there = _away_seconds == 0.0


func _on_trigger_mover_entered(mover: CharacterMover, tick: SurefootTick) -> void:
	var vitals := Vitals.of(mover)
	if tick.is_server and is_there and vitals.health in range(1, Vitals.FULL_HEALTH):
		vitals.health = mini(vitals.health + 50, Vitals.FULL_HEALTH)
		is_there = false
		_away_seconds = 12.0
