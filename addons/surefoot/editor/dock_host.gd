@tool
extends EditorPlugin
## Puts the Surefoot dock, gizmos and tools in the editor. The extension adds this node, so there is nothing to enable.

const Dock := preload("res://addons/surefoot/editor/dock.gd")
const Link := preload("res://addons/surefoot/editor/debugger_link.gd")
const MapConverter := preload("res://addons/surefoot/editor/map_converter.gd")
const WaterGizmo := preload("res://addons/surefoot/editor/water_gizmo.gd")

var _frame: EditorDock
var _link: Link
var _gizmo := WaterGizmo.new()


func _enter_tree() -> void:
	_link = Link.new()
	add_debugger_plugin(_link)
	_frame = EditorDock.new()
	_frame.name = "Surefoot"
	_frame.title = "Surefoot"
	_frame.default_slot = EditorDock.DOCK_SLOT_BOTTOM
	_frame.available_layouts = EditorDock.DOCK_LAYOUT_HORIZONTAL | EditorDock.DOCK_LAYOUT_FLOATING
	_frame.add_child(Dock.new(_link))
	add_dock(_frame)
	add_node_3d_gizmo_plugin(_gizmo)
	var converter := MapConverter.new()
	converter.name = "MapConverter"
	add_child(converter)
	add_tool_menu_item(MapConverter.TO_MAP, converter.ask.bind(FileDialog.FILE_MODE_SAVE_FILE))
	add_tool_menu_item(MapConverter.TO_SCENE, converter.ask.bind(FileDialog.FILE_MODE_OPEN_FILE))


func _exit_tree() -> void:
	remove_tool_menu_item(MapConverter.TO_MAP)
	remove_tool_menu_item(MapConverter.TO_SCENE)
	remove_node_3d_gizmo_plugin(_gizmo)
	remove_dock(_frame)
	_frame.queue_free()
	remove_debugger_plugin(_link)
