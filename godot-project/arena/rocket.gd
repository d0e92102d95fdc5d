extends SurefootActor

const BLAST := preload("res://arena/blast.tscn")
const SPEED := 26.0
const RADIUS := 3.5

## In seconds.
var fuse := 4.0


func _tick(tick: SurefootTick) -> void:
	var ahead := global_position - global_basis.z * SPEED * tick.delta
	var hit := tick.mover.cast_sphere(global_position, ahead, 0.1)
	fuse -= tick.delta
	if hit or fuse <= 0.0:
		_explode(tick, hit.position if hit else ahead)
	else:
		global_position = ahead


func _explode(tick: SurefootTick, at: Vector3) -> void:
	tick.play_effect(BLAST, Transform3D(Basis.IDENTITY, at))
	for node: Node3D in tick.mover.overlap_sphere(at, RADIUS):
		var mover := node as CharacterMover
		var away := node.global_position + (Vector3.UP if mover else Vector3.ZERO) - at
		var strength := clampf(1.25 - away.length() / RADIUS, 0.1, 1.0)
		if mover:
			mover.apply_impulse(away.normalized() * 11.0 * strength)
			Vitals.of(mover).hurt(int(strength * (20 if mover == tick.mover else 75)), tick.mover)
		elif node is SurefootProp and tick.is_server:
			(node as SurefootProp).apply_impulse((away.normalized() + Vector3.UP) * 400.0 * strength)
	despawn()
