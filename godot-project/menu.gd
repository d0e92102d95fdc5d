class_name DemoMenu
extends HBoxContainer
## Play alone, or open one of the addon's panels. It sits below the world, where those panels look for it.

const MultiplayerPanel := preload("res://addons/surefoot/ui/multiplayer_panel.gd")
## The maps' files, and what the menu calls them.
const MAPS: Dictionary[String, String] = {"arena": "Map: arena", "test": "Map: movement", "water": "Map: water"}

@onready var lobby: MultiplayerPanel = %Multiplayer
@onready var _world: SurefootWorld = get_parent()
@onready var _pages: Control = %Pages
@onready var _play: Button = %Play
@onready var _map: OptionButton = %Map
@onready var _leave: Button = %Leave


func _ready() -> void:
	for page: Control in _pages.get_children():
		(get_node("%Show" + page.name) as Button).pressed.connect(_show_page.bind(page))
	for title: String in MAPS.values():
		_map.add_item(title)
	lobby.started.connect(_start)
	_world.disconnected.connect(_on_disconnected)
	_set_open(true)


func _process(_delta: float) -> void:
	# The console and the host can change the map too.
	_map.select(MAPS.keys().find(str(_world.get_preference("server.map")).get_file().get_basename()))


func _unhandled_input(event: InputEvent) -> void:
	if visible and _is_toggle(event):
		_toggle()


func _input(event: InputEvent) -> void:
	# Ahead of the camera, which would take Escape to free the mouse. An open console has it before that.
	if not visible and _is_toggle(event) and get_viewport().gui_get_focus_owner() == null:
		_toggle()


func _is_toggle(event: InputEvent) -> bool:
	var button := event as InputEventJoypadButton
	var is_start := button != null and button.pressed and button.button_index == JOY_BUTTON_START
	return is_start or (event is InputEventKey and event.is_action_pressed("ui_cancel"))


func _toggle() -> void:
	if _world.get_local_mover():
		_set_open(not visible)
		get_viewport().set_input_as_handled()


func _show_page(wanted: Control) -> void:
	for page: Control in _pages.get_children():
		page.visible = page == wanted and not page.visible


func _set_open(open: bool) -> void:
	var mover := _world.get_local_mover()
	visible = open
	_show_page(null)
	_map.visible = _world.is_server()
	_leave.visible = mover != null
	_play.text = "Resume" if mover else "Play alone"
	if mover:
		mover.read_device_input = not open
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if open else Input.MOUSE_MODE_CAPTURED
	if open:
		_play.grab_focus()


func _start() -> void:
	_world.local_player = true
	_set_open(false)


func _on_disconnected(_reason: String) -> void:
	_on_leave_pressed()
	_show_page(lobby)


func _on_play_pressed() -> void:
	if _world.get_local_mover() == null:
		_world.leave()
	_start()


func _on_map_item_selected(index: int) -> void:
	_world.execute("map " + MAPS.keys()[index])


func _on_leave_pressed() -> void:
	_world.local_player = false
	_world.leave()
	_set_open(true)


func _on_quit_pressed() -> void:
	_world.leave()
	get_tree().quit()
