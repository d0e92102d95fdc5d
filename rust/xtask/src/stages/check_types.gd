extends SceneTree
## Compiles the scripts named by the user arguments. Godot prints what is wrong with them.


func _initialize() -> void:
	var failed := false
	for path: String in OS.get_cmdline_user_args():
		if load(path) == null:
			failed = true
	quit(1 if failed else 0)
