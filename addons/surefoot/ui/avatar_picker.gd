extends PanelContainer
## Lets a player pick one of the game's avatars, or a file of their own, and shows how that is going.

const WorldFinder := preload("res://addons/surefoot/ui/world_finder.gd")

## The world that it acts on. If empty, the one that it is below.
@export var world: SurefootWorld

@onready var _choices: ItemList = %Choices
@onready var _browse: Button = %Browse
@onready var _progress: ProgressBar = %Progress
@onready var _status: Label = %Status
@onready var _dialog: FileDialog = %Dialog


func _ready() -> void:
	world = world if world else WorldFinder.above(self)
	set_process(world != null)
	if world:
		world.notice.connect(_on_notice)
		_list_choices()


func _process(_delta: float) -> void:
	if not is_visible_in_tree():
		return
	var progress := world.get_avatar_progress()
	var mover := world.get_local_mover()
	var own := mover.player_id if mover else 0
	_progress.modulate.a = float(progress.has(own))
	_progress.value = progress.get(own, 0.0)
	_browse.disabled = not world.get_preference("server.customAvatars")
	_browse.text = "This server takes no custom avatars" if _browse.disabled else "Choose a .glb or .gltf file…"


func _list_choices() -> void:
	_choices.add_item("default")
	if world.player_scene:
		var player := world.player_scene.instantiate()
		for avatar: SurefootAvatar in player.find_children("", "SurefootAvatar"):
			for title: String in avatar.choices:
				_choices.add_item(title)
		player.free()


func _wear(choice: String) -> void:
	_status.text = "You chose %s." % choice.get_file()
	if world.set_avatar(choice) != OK:
		_status.text = "This game does not let you change your avatar."


func _on_notice(text: String) -> void:
	if text.begins_with("The avatar "):
		_status.text = text


func _on_choices_item_selected(index: int) -> void:
	_wear(_choices.get_item_text(index))


func _on_browse_pressed() -> void:
	_choices.deselect_all()
	_dialog.popup_file_dialog()
