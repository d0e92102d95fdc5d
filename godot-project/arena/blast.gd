extends CPUParticles3D


func _ready() -> void:
	create_tween().tween_property($Light, "light_energy", 0.0, 0.4)
