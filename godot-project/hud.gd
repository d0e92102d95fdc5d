extends Control
## The crosshair, health, ammo, speed and the state of the connection.

@export var world: SurefootWorld

var _mover: CharacterMover
var _health := 0
var _pain := 0.0
var _marker := Color.TRANSPARENT

@onready var _status: Label = $Status
@onready var _vitals: Label = $Vitals
@onready var _ammo: Label = $Ammo


func _process(delta: float) -> void:
	var mover := world.get_local_mover()
	visible = mover != null and mover.read_device_input
	if mover == null:
		return
	var weapons: Weapons = mover.get_node("Weapons")
	if not weapons.struck.is_connected(_on_struck):
		weapons.struck.connect(_on_struck)
	var health := Vitals.of(mover).health
	_pain = 0.3 if health < _health else move_toward(_pain, 0.0, delta)
	_marker.a = move_toward(_marker.a, 0.0, delta * 3.0)
	_mover = mover
	_health = health
	_vitals.text = "+ %d" % health if health > 0 else "Respawning"
	_ammo.text = "Reloading" if weapons.reload_wait > 0.0 else "%d / %d" % [weapons.ammo, Weapons.MAGAZINE]
	_status.text = "%.1f m/s" % Vector2(mover.velocity.x, mover.velocity.z).length()
	if not world.is_server():
		var stats := world.get_stats()
		_status.text += " · %d ms · %d corrections" % [stats.round_trip * 1000.0, stats.corrections]
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color(0.8, 0, 0, _pain))
	if not is_instance_valid(_mover) or _health == 0:
		return
	# Seen from over the shoulder, a shot does not land in the middle of the screen.
	var eyes := _mover.get_eye_transform().origin
	var end := eyes + _mover.get_aim_direction() * 100.0
	var hit := _mover.cast_ray(eyes, end)
	var camera: SurefootCamera = _mover.get_node("Camera")
	var centre := camera.unproject_position(hit.position if hit else end) if camera.orbit_offset else size / 2.0
	for way: Vector2 in [Vector2.UP, Vector2.DOWN, Vector2.LEFT, Vector2.RIGHT]:
		draw_line(centre + way * 4, centre + way * 11, Color(0, 0, 0, 0.5), 4)
		draw_line(centre + way * 5, centre + way * 10, Color.WHITE, 2)
		draw_line(centre + way.rotated(PI / 4) * 9, centre + way.rotated(PI / 4) * 18, _marker, 2, true)


func _on_struck(is_head: bool) -> void:
	_marker = Color.RED if is_head else Color.WHITE
