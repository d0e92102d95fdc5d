@tool
extends HSplitContainer
## The console and the lists of preferences and diagnostics, for the open scene or for a game that the editor is
## running.

const ConsoleView := preload("res://addons/surefoot/ui/console_view.gd")
const DiagnosticsTree := preload("res://addons/surefoot/editor/diagnostics_tree.gd")
const Link := preload("res://addons/surefoot/editor/debugger_link.gd")
const PreferenceTree := preload("res://addons/surefoot/editor/preference_tree.gd")
const CONSOLE_SCENE := "res://addons/surefoot/ui/console_view.tscn"
## The target that is no running game.
const SCENE := -1
const REFRESH_SECONDS := 0.5
const MAX_KEPT_LINES := 1000

var console: ConsoleView
var list := PreferenceTree.new()
var diagnostics := DiagnosticsTree.new()
var tabs := TabContainer.new()
var targets := OptionButton.new()

var _link: Link
var _search := LineEdit.new()
var _only_changed := CheckBox.new()
var _target := SCENE
## The one that was last found, since a search of a large scene takes milliseconds.
var _settings: WorldSettings
## Each running game's title, and each target's log as pairs of text and whether it is an error.
var _titles: Dictionary[int, String] = {}
var _logs: Dictionary[int, Array] = {}


func _init(link: Link) -> void:
	_link = link
	console = (load(CONSOLE_SCENE) as PackedScene).instantiate()
	var left := VBoxContainer.new()
	var right := VBoxContainer.new()
	var filters := HBoxContainer.new()
	left.size_flags_horizontal = SIZE_EXPAND_FILL
	left.size_flags_stretch_ratio = 1.3
	tabs.size_flags_horizontal = SIZE_EXPAND_FILL
	right.name = "Preferences"
	diagnostics.name = "Diagnostics"
	custom_minimum_size.y = 240.0 * EditorInterface.get_editor_scale()
	targets.tooltip_text = "What the console and the list act on."
	targets.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_search.placeholder_text = "Filter Preferences"
	_search.clear_button_enabled = true
	_search.size_flags_horizontal = SIZE_EXPAND_FILL
	_only_changed.text = "Changed"
	for pair: Array in [
		[left, targets], [left, console], [filters, _search], [filters, _only_changed], [right, filters], [right, list]
	]:
		pair[0].add_child(pair[1])
	add_child(left)
	tabs.add_child(right)
	tabs.add_child(diagnostics)
	add_child(tabs)


func _ready() -> void:
	var timer := Timer.new()
	add_child(timer)
	timer.timeout.connect(refresh)
	timer.start(REFRESH_SECONDS)
	_link.received.connect(_on_received)
	targets.item_selected.connect(func(index: int) -> void: _choose(targets.get_item_metadata(index)))
	console.submitted.connect(run)
	console.completion_wanted.connect(_complete)
	list.line_wanted.connect(run)
	list.keep_wanted.connect(keep)
	_search.text_changed.connect(_filter.unbind(1))
	_only_changed.toggled.connect(_filter.unbind(1))
	theme_changed.connect(_follow_theme)
	_follow_theme()
	_list_targets()


func run(line: String) -> void:
	var settings := _scene_settings()
	if _target != SCENE:
		_link.send(_target, "execute", line)
	elif _own_preference(line):
		_log(SCENE, "In the scene, set default_value on the node %s." % _own_preference(line).name, true)
	elif settings:
		var reply: Dictionary = settings.call("_preview", line)
		_change_scene(settings, reply.changes)
		_log_reply(SCENE, reply)
	else:
		_log(SCENE, "The open scene has no WorldSettings node. Add one below its SurefootWorld.", true)
	refresh()


## Puts a value that was tuned in a running game into the open scene.
func keep(key: String, value: Variant) -> void:
	var settings := _scene_settings()
	if settings == null or settings.get_value(key) == null:
		_log(_target, "The open scene has no WorldSettings node that holds %s." % key, true)
		return
	_change_scene(settings, {key: value})
	_log(_target, "Kept %s = %s in the scene." % [key, value], false)


func refresh() -> void:
	var running := _link.running_sessions()
	for id: int in _titles.keys():
		if id not in running:
			_titles.erase(id)
			_logs.erase(id)
			_list_targets()
	for id: int in running:
		if id not in _titles or is_visible_in_tree():
			_link.send(id, "list")
	if _target == SCENE and is_visible_in_tree():
		var settings := _scene_settings()
		list.show_preferences(settings.call("_list") if settings else [], false)
		_show_diagnostics(ClassDB.class_call_static("SurefootWorld", "_get_editor_diagnostics"))


func _show_diagnostics(all: Array) -> void:
	diagnostics.show_diagnostics(all)
	tabs.set_tab_title(
		tabs.get_tab_idx_from_control(diagnostics), "Diagnostics (%d)" % all.size() if all else "Diagnostics"
	)


func _scene_settings() -> WorldSettings:
	var root := EditorInterface.get_edited_scene_root()
	# A change to a node inside an instanced scene would not be saved.
	var is_saved := func(node: Node) -> bool:
		return root.is_ancestor_of(node) and (node.owner == root or root.is_editable_instance(node.owner))
	if root == null:
		return null
	if not is_instance_valid(_settings) or not is_saved.call(_settings):
		var found := root.find_children("*", "WorldSettings").filter(is_saved)
		_settings = found[0] if found else null
	return _settings


## The game's own preference that a line names, if any.
func _own_preference(line: String) -> Node:
	var root := EditorInterface.get_edited_scene_root()
	for node: ConsolePreference in root.find_children("*", "ConsolePreference") if root else []:
		if node.preference.to_lower() in line.to_lower().split(" ", false):
			return node
	return null


func _change_scene(settings: WorldSettings, changes: Dictionary) -> void:
	if changes.is_empty():
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set " + ", ".join(changes.keys()), UndoRedo.MERGE_DISABLE, settings)
	for key: String in changes:
		history.add_do_property(settings, key, changes[key])
		history.add_undo_property(settings, key, settings.get(key))
	history.commit_action()


func _complete(line: String) -> void:
	if _target != SCENE:
		_link.send(_target, "complete", line)
	elif _scene_settings():
		console.show_completions(line, _scene_settings().call("_complete", line))


func _log(target: int, text: String, is_error: bool) -> void:
	var lines: Array = _logs.get_or_add(target, [])
	lines.append([text, is_error])
	if lines.size() > MAX_KEPT_LINES:
		lines.pop_front()
	if target == _target:
		console.print_line(text, is_error)


func _log_reply(target: int, reply: Dictionary) -> void:
	for part: Dictionary in reply.parts:
		_log(target, part.text, not part.ok)


func _list_targets() -> void:
	targets.clear()
	for id: int in [SCENE] + _titles.keys():
		targets.add_item(_titles.get(id, "Open scene"))
		targets.set_item_metadata(-1, id)
		if id == _target:
			targets.select(targets.item_count - 1)
	if _target != SCENE and _target not in _titles:
		_choose(SCENE if _titles.is_empty() else _titles.keys()[0])


func _choose(target: int) -> void:
	_target = target
	_list_targets()
	console.clear()
	for entry: Array in _logs.get(target, []):
		console.print_line(entry[0], entry[1])
	refresh()


func _filter() -> void:
	list.filter(_search.text, _only_changed.button_pressed)


func _follow_theme() -> void:
	_search.right_icon = get_theme_icon("Search", "EditorIcons")
	console.error_color = get_theme_color("error_color", "Editor")
	console.dim_color = get_theme_color("font_placeholder_color", "Editor")
	console.output.add_theme_font_override("normal_font", get_theme_font("output_source", "EditorFonts"))
	var backing := StyleBoxFlat.new()
	backing.bg_color = get_theme_color("base_color", "Editor")
	backing.border_color = get_theme_color("contrast_color_1", "Editor")
	backing.set_border_width_all(1)
	console.suggestions.add_theme_stylebox_override("panel", backing)


func _on_received(id: int, message: String, data: Array) -> void:
	match message:
		"log":
			_log(id, data[0], data[1])
		"reply":
			_log_reply(id, data[0])
		"completions":
			console.show_completions(data[0], data[1])
		"preferences":
			var is_first := _titles.is_empty()
			if _titles.get(id) != data[0]:
				_titles[id] = data[0]
				_list_targets()
			if is_first:
				_choose(id)
			if id == _target:
				list.show_preferences(data[1], true)
				_show_diagnostics(data[2])
