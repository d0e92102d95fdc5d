extends Node3D


func _play(end: Vector3) -> void:
	var beam: MeshInstance3D = $Beam
	var sparks: CPUParticles3D = $Sparks
	var length := global_position.distance_to(end)
	basis = Basis(Quaternion(Vector3.FORWARD, global_position.direction_to(end))) if length > 0.01 else basis
	beam.position.z = -length / 2.0
	beam.scale.z = length + 0.01
	sparks.position.z = -length
	sparks.emitting = true
	sparks.finished.connect(queue_free)
	var tween := create_tween()
	tween.tween_property(beam, "scale", beam.scale * Vector3(0.1, 0.1, 1), 0.1)
	tween.tween_callback(beam.hide)
