@tool
extends Tree
## The dock's list of preferences. Values are edited in place, and changed ones stand out.

signal line_wanted(line: String)
signal keep_wanted(key: String, value: Variant)

enum Action { RESET, KEEP }

const PreferenceText := preload("res://addons/surefoot/ui/preference_text.gd")

var items: Dictionary[String, TreeItem] = {}

var _digest := 0
var _text := ""
var _only_changed := false


func _init() -> void:
	columns = 2
	hide_root = true
	hide_folding = true
	size_flags_vertical = SIZE_EXPAND_FILL
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	set_column_expand_ratio(0, 3)
	set_column_expand_ratio(1, 2)
	set_column_clip_content(1, true)
	item_edited.connect(_on_item_edited)
	button_clicked.connect(_on_button_clicked)


## With [param is_live], they are a running game's, and a changed one can be kept in the scene.
func show_preferences(preferences: Array, is_live: bool) -> void:
	var digest := hash([preferences, is_live])
	if digest == _digest:
		return
	_digest = digest
	var names := preferences.map(func(preference: Dictionary) -> String: return preference.name)
	if names != items.keys():
		clear()
		items.clear()
		var root := create_item()
		for key: String in names:
			items[key] = root.create_child()
	for preference: Dictionary in preferences:
		preference.can_keep = is_live and preference.in_scene
		if items[preference.name].get_metadata(0) != preference:
			_fill(items[preference.name], preference)
	filter(_text, _only_changed)


func filter(text: String, only_changed: bool) -> void:
	_text = text
	_only_changed = only_changed
	for item: TreeItem in items.values():
		var preference: Dictionary = item.get_metadata(0)
		var haystack: String = " ".join([preference.name, preference.section, preference.help])
		item.visible = (text.is_empty() or haystack.containsn(text)) and (preference.changed or not only_changed)


func _fill(item: TreeItem, preference: Dictionary) -> void:
	var value: Variant = preference.value
	item.set_metadata(0, preference)
	item.set_text(0, preference.name)
	item.set_tooltip_text(0, preference.help)
	item.set_cell_mode(1, TreeItem.CELL_MODE_CHECK if value is bool else TreeItem.CELL_MODE_STRING)
	item.set_editable(1, preference.writable)
	if value is bool:
		item.set_checked(1, value)
		item.set_text(1, "On")
	else:
		item.set_text(1, PreferenceText.shown(value))
		item.set_suffix(1, preference.unit)
	item.clear_buttons()
	item.clear_custom_color(0)
	if preference.changed:
		item.set_custom_color(0, get_theme_color("accent_color", "Editor"))
		if preference.can_keep:
			item.add_button(1, get_theme_icon("Save", "EditorIcons"), Action.KEEP, false, "Keep in the open scene")
		item.add_button(1, get_theme_icon("ReloadSmall", "EditorIcons"), Action.RESET, not preference.writable, "Reset")


func _on_item_edited() -> void:
	var item := get_edited()
	var text := str(item.is_checked(1)) if item.get_cell_mode(1) == TreeItem.CELL_MODE_CHECK else item.get_text(1)
	var preference: Dictionary = item.get_metadata(0)
	# It shows the old value until the new one is confirmed.
	_fill(item, preference)
	line_wanted.emit(PreferenceText.line(preference.name, text))


func _on_button_clicked(item: TreeItem, _column: int, action: int, _mouse_button: int) -> void:
	var preference: Dictionary = item.get_metadata(0)
	if action == Action.KEEP:
		keep_wanted.emit(preference.name, preference.value)
	else:
		line_wanted.emit("reset " + preference.name)
