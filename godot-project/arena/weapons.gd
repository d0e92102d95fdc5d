class_name Weapons
extends SurefootActor
## A rifle, a rocket launcher and a dash. Only their owner is told of them.

## For the picture only, so a replay does not repeat them.
signal fired
signal struck(is_head: bool)

const ROCKET := preload("res://arena/rocket.tscn")
const TRACER := preload("res://arena/tracer.tscn")
const MAGAZINE := 12
## From the eyes.
const MUZZLE := Vector3(0.26, -0.25, -0.95)

var ammo := MAGAZINE
## In seconds, until each is ready.
var trigger_wait := 0.0
var reload_wait := 0.0
var dash_wait := 0.0


func _tick(tick: SurefootTick) -> void:
	if Vitals.of(tick.mover).health == 0:
		ammo = MAGAZINE
		return
	trigger_wait = maxf(trigger_wait - tick.delta, 0.0)
	_dash(tick)
	_reload(tick)
	if trigger_wait > 0.0:
		return
	if tick.is_pressed("rocket"):
		trigger_wait = 0.9
		tick.spawn(ROCKET, tick.mover.get_eye_transform())
	elif tick.is_pressed("fire") and ammo > 0 and reload_wait == 0.0:
		trigger_wait = 0.16
		ammo -= 1
		_shoot(tick)
	if trigger_wait > 0.0 and not tick.is_replay:
		fired.emit()


func _dash(tick: SurefootTick) -> void:
	dash_wait = maxf(dash_wait - tick.delta, 0.0)
	if tick.is_just_pressed("dash") and dash_wait == 0.0:
		var way := Vector3(tick.movement.x, 0, tick.movement.y) if tick.movement else Vector3.FORWARD
		tick.mover.velocity = tick.mover.global_basis * way.normalized() * 16.0 + Vector3.UP * 3.0
		dash_wait = 2.0


func _reload(tick: SurefootTick) -> void:
	if reload_wait > 0.0:
		reload_wait = maxf(reload_wait - tick.delta, 0.0)
		ammo = MAGAZINE if reload_wait == 0.0 else ammo
	elif ammo == 0 or (ammo < MAGAZINE and tick.is_pressed("reload")):
		reload_wait = 1.2


func _shoot(tick: SurefootTick) -> void:
	var eyes := tick.mover.get_eye_transform()
	var end := eyes.origin + tick.mover.get_aim_direction() * 100.0
	var hit := tick.mover.cast_ray(eyes.origin, end)
	tick.play_effect_with(TRACER, eyes.translated_local(MUZZLE), hit.position if hit else end)
	if hit == null:
		return
	if hit.mover:
		Vitals.of(hit.mover).hurt(35 if hit.hitbox == &"Head" else 14, tick.mover)
		if not tick.is_replay:
			struck.emit(hit.hitbox == &"Head")
	elif hit.node is SurefootProp and tick.is_server:
		(hit.node as SurefootProp).apply_impulse(-hit.normal * 120.0)
