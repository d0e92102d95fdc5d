@tool
extends EditorFileDialog
## Project > Tools: turns the open scene into a RON map, or a map into nodes of the open scene.

const TO_MAP := "Surefoot: Save Scene as RON Map..."
const TO_SCENE := "Surefoot: Add RON Map as Nodes..."


func _init() -> void:
	filters = ["*.ron ; Surefoot map"]
	file_selected.connect(_convert)


## The dialog itself asks before a file is replaced.
func ask(mode: FileMode) -> void:
	if EditorInterface.get_edited_scene_root() == null:
		_tell("Open a scene first.", true)
		return
	file_mode = mode
	title = (TO_MAP if mode == FILE_MODE_SAVE_FILE else TO_SCENE).trim_suffix("...")
	popup_file_dialog()


func _convert(path: String) -> void:
	if file_mode == FILE_MODE_SAVE_FILE:
		_save_map(path)
	else:
		_add_nodes(path)


func _save_map(path: String) -> void:
	var result := SurefootMap.from_scene(EditorInterface.get_edited_scene_root(), path)
	if not result.ok:
		_tell(result.text, true)
	elif result.left_out:
		_tell("Saved %s, without what a map cannot hold: %s." % [path, ", ".join(result.left_out)], true)
	else:
		_tell("Saved %s. The scene is as it was." % path, false)


func _add_nodes(path: String) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var nodes := SurefootMap.to_scene(path)
	if nodes == null:
		_tell("%s cannot be read. The Surefoot dock's diagnostics say why." % path, true)
		return
	var worlds := root.find_children("*", "SurefootWorld")
	var history := EditorInterface.get_editor_undo_redo()
	var parent: Node = worlds[0] if worlds and worlds[0].owner == root else root
	history.create_action("Add %s as nodes" % path.get_file(), UndoRedo.MERGE_DISABLE, root)
	history.add_do_method(parent, "add_child", nodes, true)
	for node: Node in [nodes] + nodes.find_children("*"):
		history.add_do_property(node, "owner", root)
	history.add_do_reference(nodes)
	history.add_undo_method(parent, "remove_child", nodes)
	history.commit_action()
	_tell("Added %s. Its settings and look stay in the map." % nodes.name, false)


func _tell(text: String, is_warning: bool) -> void:
	var severity := EditorToaster.SEVERITY_WARNING if is_warning else EditorToaster.SEVERITY_INFO
	EditorInterface.get_editor_toaster().push_toast(text, severity)
