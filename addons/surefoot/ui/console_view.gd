@tool
extends VBoxContainer
## A console's log and input line, with history and completion.
##
## It shows all text as plain text, and runs nothing itself: its owner answers [signal submitted] and
## [signal completion_wanted].

## A line that is not blank has been entered.
signal submitted(line: String)
## The input has changed. Answer with [method show_completions].
signal completion_wanted(line: String)

const MAX_LOG_LINES := 2000
const MAX_HISTORY := 200
const MAX_SUGGESTION_ROWS := 7

## The colour of errors in the log.
@export var error_color := Color(1.0, 0.47, 0.42)
## The colour of echoed lines, and of the help beside a suggestion.
@export var dim_color := Color(0.66, 0.7, 0.76)

## Each line of the log, and its colour.
var _lines: Array[Array] = []
var _history: Array[String] = []
var _history_index := 0

## The line that is being typed.
@onready var input: LineEdit = $Input
## The log.
@onready var output: RichTextLabel = $Log
## The list of completions.
@onready var suggestions: Tree = $Log/Suggestions


func _ready() -> void:
	suggestions.set_column_expand_ratio(0, 3)
	suggestions.set_column_expand_ratio(1, 2)
	suggestions.set_column_expand_ratio(2, 7)
	for column: int in suggestions.columns:
		suggestions.set_column_clip_content(column, true)


## Adds [param text] to the log, in [member error_color] if [param is_error].
func print_line(text: String, is_error := false) -> void:
	_append(text, error_color if is_error else output.get_theme_color("default_color"))


## Lists [param found], which [method SurefootWorld.complete] gave for [param line], unless the input has changed since.
func show_completions(line: String, found: Array) -> void:
	if line != input.text:
		return
	suggestions.clear()
	var root := suggestions.create_item()
	for completion: Dictionary in found:
		var item := root.create_child()
		item.set_metadata(0, completion.line)
		item.set_text(0, completion.word)
		item.set_text(1, completion.value)
		item.set_text(2, completion.help)
		item.set_custom_color(2, dim_color)
	suggestions.visible = not found.is_empty() and not line.strip_edges().is_empty()
	if suggestions.visible:
		var row := suggestions.get_item_area_rect(root.get_first_child()).size.y
		var frame := suggestions.get_theme_stylebox("panel").get_minimum_size().y
		var height := mini(found.size(), MAX_SUGGESTION_ROWS) * (row + suggestions.get_theme_constant("v_separation"))
		suggestions.offset_top = -minf(height + frame, output.size.y)


## Empties the log.
func clear() -> void:
	_lines.clear()
	output.clear()


func _append(text: String, color: Color) -> void:
	if text.is_empty():
		return
	var shown := _lines.size()
	for line: String in text.split("\n"):
		_lines.append([line, color])
	if _lines.size() > MAX_LOG_LINES:
		# Removing one line takes the label as long as adding hundreds, so the older half goes at once.
		_lines = _lines.slice(-(MAX_LOG_LINES >> 1))
		output.clear()
		shown = 0
	for line: Array in _lines.slice(shown):
		output.push_color(line[1])
		output.add_text(line[0])
		output.pop()
		output.newline()


func _set_line(line: String) -> void:
	input.text = line
	input.caret_column = line.length()


func _accept_suggestion() -> void:
	var item := suggestions.get_selected()
	_set_line((item if item else suggestions.get_root().get_first_child()).get_metadata(0))
	input.grab_focus()
	completion_wanted.emit.call_deferred(input.text)


func _move(by: int) -> void:
	if suggestions.visible:
		var selected := suggestions.get_selected()
		var root := suggestions.get_root()
		var index := selected.get_index() + by if selected else mini(by, 0)
		var item := root.get_child(posmod(index, root.get_child_count()))
		item.select(0)
		suggestions.scroll_to_item(item)
	elif not _history.is_empty():
		_history_index = clampi(_history_index + by, 0, _history.size())
		_set_line(_history[_history_index] if _history_index < _history.size() else "")


func _on_input_gui_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key == null or not key.pressed:
		return
	var is_enter := key.keycode in [KEY_ENTER, KEY_KP_ENTER]
	if key.keycode in [KEY_UP, KEY_DOWN]:
		_move(-1 if key.keycode == KEY_UP else 1)
	elif suggestions.visible and (key.keycode == KEY_TAB or (is_enter and suggestions.get_selected())):
		_accept_suggestion()
	elif suggestions.visible and key.keycode == KEY_ESCAPE:
		suggestions.hide()
	elif key.keycode != KEY_TAB:
		return
	input.accept_event()


func _on_input_text_submitted(line: String) -> void:
	input.clear()
	suggestions.hide()
	if line.strip_edges().is_empty():
		return
	_history.erase(line)
	_history.append(line)
	_history = _history.slice(-MAX_HISTORY)
	_history_index = _history.size()
	_append("> " + RegEx.create_from_string(r"(?i)(\.password)\s+\S.*").sub(line, "$1 …"), dim_color)
	submitted.emit(line)


func _on_input_text_changed(line: String) -> void:
	completion_wanted.emit(line)


func _on_suggestions_item_mouse_selected(_at: Vector2, _button: int) -> void:
	_accept_suggestion()
