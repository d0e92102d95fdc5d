extends Node3D
## A stand-in body for a [CharacterMover]: a coloured capsule with a visor and a name.
##
## Make it a child of the mover. Seen through its own eyes, only its shadow shows.

## The size that the meshes are modelled at, in metres.
const RADIUS := 0.4
const HEIGHT := 1.83
const GOLDEN_RATIO := 0.618034

@onready var _mover: CharacterMover = get_parent()
@onready var _capsule: MeshInstance3D = $Capsule
@onready var _head: Node3D = $Head
@onready var _label: Label3D = $Name


func _ready() -> void:
	if DisplayServer.get_name() == "headless":
		# Nobody can see it, so a server spends nothing on it.
		top_level = true
		set_process(false)
		return
	var material := StandardMaterial3D.new()
	material.albedo_color = Color.from_hsv(fposmod(_mover.name.hash() * GOLDEN_RATIO, 1.0), 0.6, 0.9)
	material.roughness = 0.5
	_capsule.material_override = material


func _process(_delta: float) -> void:
	var width := _mover.get_hull_radius() / RADIUS
	var height := _mover.get_hull_height()
	var camera := get_viewport().get_camera_3d()
	var eyes := _mover.get_eye_transform().origin
	var own_view := camera != null and camera.global_position.distance_to(eyes) < 0.7 * width
	rotation.y = _mover.get_facing() - _mover.get_yaw()
	_capsule.scale = Vector3(width, height / HEIGHT, width)
	_capsule.position.y = height / 2.0
	_capsule.cast_shadow = (
		GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		if own_view
		else GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	)
	_head.visible = not own_view
	_head.transform = Transform3D(
		Basis(Vector3.RIGHT, _mover.get_pitch() / 2.0).scaled(Vector3.ONE * width),
		Vector3.UP * (height - RADIUS * width)
	)
	_label.visible = not (own_view or _mover.is_local())
	if _mover.player_id:
		_label.text = _mover.player_name
	_label.position.y = height + 0.25 * width
