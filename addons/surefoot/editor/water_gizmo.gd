@tool
extends EditorNode3DGizmoPlugin
## A [WaterVolume]'s box, with a handle on each face. Dragging one leaves the opposite face where it is.

const LEAST_SIZE := 0.01
const FAR := 4096.0

var _start: Transform3D
var _start_size: Vector3


func _init() -> void:
	create_material("edges", Color(0.3, 0.7, 1.0))
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "WaterVolume"


func _has_gizmo(node: Node3D) -> bool:
	return node is WaterVolume


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	var half := (gizmo.get_node_3d() as WaterVolume).size / 2.0
	var box := AABB(-half, 2.0 * half)
	var edges := PackedVector3Array()
	var handles := PackedVector3Array()
	for corner: int in 8:
		for bit: int in [1, 2, 4]:
			if corner & bit == 0:
				edges.append_array([box.get_endpoint(corner), box.get_endpoint(corner | bit)])
	for handle: int in 6:
		handles.append(_outward(handle) * half)
	gizmo.clear()
	gizmo.add_lines(edges, get_material("edges", gizmo))
	gizmo.add_collision_segments(edges)
	gizmo.add_handles(handles, get_material("handles", gizmo), [])


func _get_handle_name(_gizmo: EditorNode3DGizmo, _handle: int, _secondary: bool) -> String:
	return "Size"


func _get_handle_value(gizmo: EditorNode3DGizmo, _handle: int, _secondary: bool) -> Variant:
	return (gizmo.get_node_3d() as WaterVolume).size


func _begin_handle_action(gizmo: EditorNode3DGizmo, _handle: int, _secondary: bool) -> void:
	_start = gizmo.get_node_3d().global_transform
	_start_size = (gizmo.get_node_3d() as WaterVolume).size


func _set_handle(gizmo: EditorNode3DGizmo, handle: int, _secondary: bool, camera: Camera3D, point: Vector2) -> void:
	var volume: WaterVolume = gizmo.get_node_3d()
	var outward := _outward(handle)
	var from := _start.affine_inverse() * camera.project_ray_origin(point)
	var to := from + _start.basis.inverse() * camera.project_ray_normal(point) * FAR
	var nearest := Geometry3D.get_closest_points_between_segments(-outward * FAR, outward * FAR, from, to)[0]
	var length := _start_size.dot(outward.abs())
	var growth := maxf(snappedf(nearest.dot(outward) + length / 2.0, LEAST_SIZE), LEAST_SIZE) - length
	volume.size = _start_size + outward.abs() * growth
	volume.global_position = _start * (outward * growth / 2.0)


func _commit_handle(gizmo: EditorNode3DGizmo, _handle: int, _secondary: bool, _restore: Variant, cancel: bool) -> void:
	var volume: WaterVolume = gizmo.get_node_3d()
	if cancel:
		volume.size = _start_size
		volume.global_position = _start.origin
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Resize WaterVolume")
	history.add_do_property(volume, "size", volume.size)
	history.add_do_property(volume, "global_position", volume.global_position)
	history.add_undo_property(volume, "size", _start_size)
	history.add_undo_property(volume, "global_position", _start.origin)
	history.commit_action()


func _outward(handle: int) -> Vector3:
	return [Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD][handle]
