extends Node3D
## The robot that a [SurefootAvatar] shows by default. Each mover's has a colour of its own, the same on every peer.

const GOLDEN_RATIO := 0.618034

## The material that takes the mover's colour.
@export var paint: StandardMaterial3D


func _ready() -> void:
	var mover := get_parent()
	while mover and mover is not CharacterMover:
		mover = mover.get_parent()
	if mover:
		paint.albedo_color = Color.from_hsv(fposmod(mover.name.hash() * GOLDEN_RATIO, 1.0), 0.7, 0.9)
