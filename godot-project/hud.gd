extends Label
## The local player's speed and the state of the connection.

@export var world: SurefootWorld


func _process(_delta: float) -> void:
	var mover := world.get_local_mover()
	visible = mover != null
	if not visible:
		return
	text = "%.1f m/s" % Vector2(mover.velocity.x, mover.velocity.z).length()
	var players := world.get_players().size()
	if players > 1:
		text += " · %d players" % players
	if not world.is_server():
		var stats := world.get_stats()
		text += " · %d ms · %d corrections" % [stats.round_trip * 1000.0, stats.corrections]
