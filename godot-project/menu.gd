class_name DemoMenu
extends PanelContainer
## Play alone, host or join.

const DEFAULT_PORT := 27015

@export var world: SurefootWorld

@onready var _name: LineEdit = %Name
@onready var _address: LineEdit = %Address
@onready var _status: Label = %Status
@onready var _play: Button = %Play
@onready var _leave: Button = %Leave


func _ready() -> void:
	_name.text_changed.connect(set_player_name)
	world.connected.connect(_set_open.bind(false))
	world.disconnected.connect(_stop)
	_set_open(true)


func _input(event: InputEvent) -> void:
	var button := event as InputEventJoypadButton
	var is_start := button != null and button.pressed and button.button_index == JOY_BUTTON_START
	var is_escape := event is InputEventKey and event.is_action_pressed("ui_cancel")
	if (is_start or is_escape) and world.get_local_mover():
		_set_open(not visible)
		get_viewport().set_input_as_handled()


func set_player_name(player_name: String) -> void:
	var settings: WorldSettings = world.get_node("Settings")
	settings.set_value("client.name", player_name)


func play_alone() -> void:
	world.leave()
	world.local_player = true
	_set_open(false)


func host(port: int, bind_address := "*") -> Error:
	var error := world.host(port, bind_address)
	if error == OK:
		world.local_player = true
		_set_open(false)
	else:
		_status.text = "Port %d is in use or not allowed." % port
	return error


## [param destination] is an address, with a port after a colon unless it is the default.
func join(destination: String) -> Error:
	var error := world.join(destination.get_slice(":", 0), _port_of(destination))
	_status.text = "Joining…" if error == OK else "That address cannot be reached."
	_leave.visible = error == OK
	return error


func _port_of(destination: String) -> int:
	return destination.get_slice(":", 1).to_int() if ":" in destination else DEFAULT_PORT


func _set_open(open: bool) -> void:
	var mover := world.get_local_mover()
	visible = open
	_status.text = ""
	_leave.visible = mover != null
	if mover:
		mover.read_device_input = not open
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if open else Input.MOUSE_MODE_CAPTURED
	if open:
		_play.grab_focus()


func _stop(reason: String) -> void:
	world.local_player = false
	world.leave()
	_set_open(true)
	_leave.hide()
	_status.text = reason


func _on_host_pressed() -> void:
	host(_port_of(_address.text))


func _on_join_pressed() -> void:
	join(_address.text)


func _on_leave_pressed() -> void:
	_stop("")


func _on_quit_pressed() -> void:
	world.leave()
	get_tree().quit()
