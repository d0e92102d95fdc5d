extends SurefootTrigger
## Sends each player who walks through it to another place.

@export var destination := ""
## Where they come out, and which way they face in degrees. Keep it clear of the portal that leads back.
@export var arrival := Vector3.ZERO
@export var arrival_yaw := 0.0
@export var title := ""


func _ready() -> void:
	($Title as Label3D).text = title


func _on_mover_entered(mover: CharacterMover, _tick: SurefootTick) -> void:
	if mover.player_id != 0:
		mover.travel(destination, arrival, deg_to_rad(arrival_yaw))
