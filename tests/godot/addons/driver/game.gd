extends Node3D
## Leaves word of each change in a file, so that the editor's test need not take the dock's word for it.


func _ready():
	$World/Settings.value_changed.connect(
		func(key, value): FileAccess.open("user://changed.txt", FileAccess.WRITE).store_string("%s %s" % [key, value])
	)
	get_tree().create_timer(120).timeout.connect(get_tree().quit)
