extends CanvasLayer
## A drop-down console.
##
## The key left of 1 opens it, or the project's own [code]toggle_console[/code] action. It removes itself from an export
## that has the feature tag [code]surefoot_no_console[/code].

const ConsoleView := preload("res://addons/surefoot/ui/console_view.gd")
const WorldFinder := preload("res://addons/surefoot/ui/world_finder.gd")
const SLIDE_SECONDS := 0.12

## The world that it acts on. If empty, the one that it is below.
@export var world: SurefootWorld

var _mouse_mode_before := Input.MOUSE_MODE_VISIBLE
var _focus_before: Control

## Its log and input line. Call [code]view.print_line[/code] to add to the log.
@onready var view: ConsoleView = $Panel/View
@onready var _panel: Control = $Panel


func _ready() -> void:
	if world == null:
		world = WorldFinder.above(self)
	if world == null or OS.has_feature("surefoot_no_console"):
		queue_free()
		return
	view.submitted.connect(_run)
	view.completion_wanted.connect(func(line: String) -> void: view.show_completions(line, world.complete(line)))
	world.notice.connect(view.print_line)
	world.disconnected.connect(view.print_line.bind(true))


func _input(event: InputEvent) -> void:
	var closes := visible and event is InputEventKey and event.is_action_pressed("ui_cancel")
	if _is_toggle(event) or (closes and not view.suggestions.visible):
		set_open(not visible)
		get_viewport().set_input_as_handled()


## Opens or closes it. While it is open it has the keyboard, and the mouse is free.
func set_open(open: bool) -> void:
	if open == visible:
		return
	visible = open
	if open:
		_mouse_mode_before = Input.mouse_mode
		_focus_before = get_viewport().gui_get_focus_owner()
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		view.input.grab_focus()
		view.input.edit()
		create_tween().tween_property(self, "offset:y", 0.0, SLIDE_SECONDS).from(-_panel.size.y)
	else:
		Input.mouse_mode = _mouse_mode_before
		view.input.release_focus()
		if is_instance_valid(_focus_before) and _focus_before.is_visible_in_tree():
			_focus_before.grab_focus()


func _is_toggle(event: InputEvent) -> bool:
	if InputMap.has_action("toggle_console"):
		return event.is_action_pressed("toggle_console")
	var key := event as InputEventKey
	return key != null and key.pressed and not key.echo and key.physical_keycode == KEY_QUOTELEFT


func _run(line: String) -> void:
	for part: Dictionary in world.execute(line).parts:
		view.print_line(part.text, not part.ok)
