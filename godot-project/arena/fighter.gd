extends CharacterMover
## How a fighter is drawn: its gun, its name, and the view from behind when dead or asked for.

const BEHIND := Vector3(0.6, 0.3, 3.5)

var _is_third_person := false
var _recoil := 0.0

@onready var _vitals: Vitals = $Vitals
@onready var _camera: SurefootCamera = $Camera
@onready var _body: Node3D = $Body
@onready var _label: Label3D = $Body/Name
@onready var _gun: Node3D = $Gun
@onready var _head: SurefootHitbox = $Head


func _process(delta: float) -> void:
	var is_alive := _vitals.health > 0
	_head.collision_layer = int(is_alive)
	_body.visible = is_alive
	_gun.visible = is_alive
	_label.visible = not is_local()
	_label.text = _vitals.get_title()
	_label.position.y = get_hull_height() + 0.25 * body_scale
	_camera.orbit_offset = BEHIND if is_local() and (_is_third_person or not is_alive) else Vector3.ZERO
	_recoil = move_toward(_recoil, 0.0, delta * 0.8)
	var eyes := get_eye_transform() if _camera.orbit_offset else _camera.global_transform
	_gun.global_transform = eyes.scaled_local(Vector3.ONE * body_scale).translated_local(Vector3.BACK * _recoil)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("view"):
		_is_third_person = not _is_third_person


func _on_weapons_fired() -> void:
	_recoil = 0.09
