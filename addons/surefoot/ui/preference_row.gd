extends HBoxContainer
## One preference's label, editor and reset button. It asks for each change as a console line.

## The person has changed or reset the value, and [param line] is the console line that does so.
signal line_wanted(line: String)

const PreferenceText := preload("res://addons/surefoot/ui/preference_text.gd")
const EDITOR_WIDTH := 300.0
const FIELD_WIDTH := 110.0

## The slider of a local number that has a range, or else [code]null[/code].
var slider: HSlider
## The field of a number or a text, or else [code]null[/code].
var field: LineEdit
## The check box, menu or key button of any other preference, or else [code]null[/code].
var button: Button

var _preference: Dictionary
var _reset := Button.new()
var _awaiting_key := false


func _init(preference: Dictionary) -> void:
	_preference = preference
	var key: String = preference.name
	var label := Label.new()
	label.text = key.get_slice(".", key.count(".")).capitalize()
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	tooltip_text = key
	add_child(label)
	_reset.text = "Reset"
	_reset.flat = true
	_reset.pressed.connect(line_wanted.emit.bind("reset " + key))
	add_child(_reset)

	var editor := HBoxContainer.new()
	editor.custom_minimum_size.x = EDITOR_WIDTH
	add_child(editor)
	if preference.value is bool:
		button = CheckBox.new()
		button.flat = true
		button.text = "On"
		button.toggled.connect(_set_to)
	elif preference.has("choices"):
		var menu := OptionButton.new()
		for choice: String in preference.choices:
			menu.add_item(choice)
		menu.item_selected.connect(func(index: int) -> void: _set_to(menu.get_item_text(index)))
		button = menu
	elif preference.has("keys"):
		button = Button.new()
		button.pressed.connect(_await_key)
	else:
		_add_field(editor)
	if button:
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		editor.add_child(button)


func _input(event: InputEvent) -> void:
	if not _awaiting_key or not event.is_pressed():
		return
	var key := event as InputEventKey
	var click := event as InputEventMouseButton
	if key and key.physical_keycode != KEY_ESCAPE:
		_set_to(OS.get_keycode_string(key.physical_keycode))
	elif click:
		_set_to("Mouse%d" % click.button_index)
	_awaiting_key = false
	get_viewport().set_input_as_handled()


## Shows [param preference], which is an entry of [method SurefootWorld.get_preferences].
func show_preference(preference: Dictionary) -> void:
	_preference = preference
	_reset.visible = preference.changed and preference.writable
	if button:
		button.disabled = not preference.writable
		if preference.value is bool:
			button.set_pressed_no_signal(preference.value)
		elif button is OptionButton:
			(button as OptionButton).select(preference.choices.find(preference.value))
		elif not _awaiting_key:
			button.text = preference["keys"] if preference["keys"] else "None"
	if field:
		field.editable = preference.writable
		if not field.is_editing():
			field.text = _shown()
	if slider:
		slider.editable = preference.writable
		slider.set_value_no_signal(preference.value)


## Narrows the slider. The field still takes any value.
func set_track(left: float, right: float) -> void:
	slider.set_block_signals(true)
	slider.min_value = minf(left, right)
	slider.max_value = maxf(left, right)
	slider.value = _preference.value
	slider.set_block_signals(false)


func _add_field(editor: Container) -> void:
	field = LineEdit.new()
	field.secret = _preference.secret
	field.select_all_on_focus = true
	field.custom_minimum_size.x = FIELD_WIDTH
	field.editing_toggled.connect(_on_editing_toggled)
	# A rule's range is far too wide to drag across.
	if _preference.local and _preference.has("min") and _preference.baseline is not String:
		slider = HSlider.new()
		slider.min_value = _preference.min
		slider.max_value = _preference.max
		slider.step = 1.0 if _preference.value is int or _preference.max > 100.0 else 0.005
		slider.scrollable = false
		slider.size_flags_horizontal = SIZE_EXPAND_FILL
		slider.size_flags_vertical = SIZE_SHRINK_CENTER
		slider.value_changed.connect(func(value: float) -> void: _set_to(String.num(value, 4)))
		editor.add_child(slider)
	else:
		field.size_flags_horizontal = SIZE_EXPAND_FILL
	editor.add_child(field)


func _shown() -> String:
	var value: Variant = _preference.value
	var text := PreferenceText.shown(value)
	return (text + " " + _preference.unit).strip_edges() if value is not String else text


func _set_to(value: Variant) -> void:
	line_wanted.emit(PreferenceText.line(_preference.name, value))


func _await_key() -> void:
	_awaiting_key = true
	button.text = "Press a key…"


func _on_editing_toggled(editing: bool) -> void:
	if not editing and field.text != _shown():
		_set_to(field.text if _preference.value is String else field.text.trim_suffix(_preference.unit))
