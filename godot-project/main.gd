extends Node
## Opens on the menu, unless the command line (after "--") says what to do: [code]--host[/code] or
## [code]--join ADDRESS:PORT[/code], and [code]--bot [--seconds N] [--until-empty][/code] to have a bot play and report.
## Preferences go there too, as in [code]+server.port 4000 +client.name Ada[/code].

## The Compatibility renderer adds a light with shadows in sRGB, which makes it far brighter. A [SurefootSky] makes up
## for that by itself, but the arena has a plain sun.
const COMPATIBILITY_GAIN := 0.3

@onready var _world: SurefootWorld = $World
@onready var _menu: DemoMenu = $World/Menu
@onready var _overview: Camera3D = $Overview


func _ready() -> void:
	_world.mover_removed.connect(_on_mover_removed)
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		($World/Sun as DirectionalLight3D).light_energy *= COMPATIBILITY_GAIN
	var options := _read_options()
	var error := OK
	if options.has("host"):
		error = _menu.lobby.host()
		if error == OK:
			print("LISTENING")
	elif options.has("join"):
		error = _menu.lobby.join(options["join"])
	if options.has("bot"):
		var seconds: String = options.get("seconds", "10")
		add_child(DemoBot.new(_world, seconds.to_float(), options.has("until-empty")))
		if error != OK:
			get_tree().quit(1)


func _read_options() -> Dictionary[String, String]:
	var options: Dictionary[String, String] = {}
	var key := ""
	for word: String in OS.get_cmdline_user_args():
		if word.begins_with("--") or word.begins_with("+"):
			key = word.trim_prefix("--")
			options[key] = ""
		else:
			options[key] = word
	return options


func _on_mover_removed(_mover: CharacterMover) -> void:
	if _world.get_local_mover() == null:
		_overview.make_current()
