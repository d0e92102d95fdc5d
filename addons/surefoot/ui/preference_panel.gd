extends PanelContainer
## A row for each preference, the game's own included: the player's options, or else the server's settings.

const Row := preload("res://addons/surefoot/ui/preference_row.gd")
const WorldFinder := preload("res://addons/surefoot/ui/world_finder.gd")
const REFRESH_SECONDS := 0.25

## The world that it acts on. If empty, the one that it is below.
@export var world: SurefootWorld
## Shows the player's own preferences rather than the server's.
@export var local := false
## Names to leave out, in which * stands for any text.
@export var omitted: PackedStringArray = [
	"client.scaleTrack*", "client.password", "client.view.stepSmoothM*", "client.render.*", "net.fake*"
]

## The row of each preference that it shows, by the preference's name.
var rows: Dictionary[String, Row] = {}
var _since_refresh := INF

@onready var _list: Container = $Column/Scroll/Rows
@onready var _status: Label = $Column/Status


func _ready() -> void:
	if world == null:
		world = WorldFinder.above(self)


func _process(delta: float) -> void:
	_since_refresh = _since_refresh + delta if is_visible_in_tree() else INF
	if world and is_visible_in_tree() and _since_refresh >= REFRESH_SECONDS:
		refresh()


## Reads the preferences again at once. While it is visible, it does so four times a second by itself.
func refresh() -> void:
	_since_refresh = 0.0
	var all: Dictionary[String, Dictionary] = {}
	for preference: Dictionary in world.get_preferences():
		all[preference.name] = preference
	var names := all.keys().filter(func(key: String) -> bool: return all[key].local == local and not _is_omitted(key))
	if names != rows.keys():
		_build(names.map(func(key: String) -> Dictionary: return all[key]))
	for key: String in rows:
		rows[key].show_preference(all[key])
	if rows.has("client.scale"):
		var ends := ["client.scaleTrackMin", "client.scaleTrackMax"]
		if all.has_all(ends):
			rows["client.scale"].set_track(all[ends[0]].value, all[ends[1]].value)
	if not names.any(func(key: String) -> bool: return all[key].writable):
		_status.text = "Only the host and operators can change these."


func _is_omitted(key: String) -> bool:
	return Array(omitted).any(func(pattern: String) -> bool: return key.matchn(pattern))


func _build(preferences: Array) -> void:
	for child: Node in _list.get_children():
		child.queue_free()
	rows.clear()
	var section := ""
	for preference: Dictionary in preferences:
		if preference.section != section:
			section = preference.section
			var heading := Label.new()
			heading.text = section
			heading.theme_type_variation = &"SectionLabel"
			_list.add_child(heading)
		var row := Row.new(preference)
		row.line_wanted.connect(_run)
		row.mouse_entered.connect(_status.set_text.bind(preference.help))
		rows[preference.name] = row
		_list.add_child(row)


func _run(line: String) -> void:
	var reply := world.execute(line)
	_status.text = reply.text
	_since_refresh = INF if world.is_server() or local else 0.0
