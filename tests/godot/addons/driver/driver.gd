@tool
extends EditorPlugin
## Types in the dock of the real editor, first at the open scene and then at a running game.
## With SUREFOOT_SCREENSHOTS set to a folder, it leaves pictures there.

var passed = 0
var failed = 0


func _enter_tree():
	if "--drive-editor" in OS.get_cmdline_user_args():
		_drive.call_deferred()
	elif "--time-dock" in OS.get_cmdline_user_args():
		await get_tree().create_timer(5).timeout
		print("RESULT ", JSON.stringify(await load("res://bench/uses/timer.gd").measure(get_tree(), {"file": "dock"})))
		get_tree().quit()


func _until(what, condition):
	var deadline = Time.get_ticks_msec() + (2000 if failed else 40000)
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().create_timer(0.1).timeout
	var ok = condition.call()
	print("ok   " if ok else "FAIL ", what)
	passed += int(ok)
	failed += int(not ok)


func _type(dock, text, last_key = KEY_ENTER):
	await get_tree().create_timer(0.3).timeout
	dock.console.input.grab_focus()
	dock.console.input.edit()
	for code in Array(text.to_ascii_buffer()) + ([last_key] if last_key else []):
		var event = InputEventKey.new()
		event.pressed = true
		event.keycode = code if code > 255 else KEY_NONE
		event.unicode = 0 if code > 255 else code
		dock.get_viewport().push_input(event)
	await get_tree().create_timer(0.3).timeout


func _picture(title):
	if OS.has_environment("SUREFOOT_SCREENSHOTS"):
		await get_tree().create_timer(1.5).timeout
		get_viewport().get_texture().get_image().save_png(OS.get_environment("SUREFOOT_SCREENSHOTS").path_join(title))


func _drive():
	await _until("the editor starts", func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	await get_tree().create_timer(1).timeout
	EditorInterface.open_scene_from_path("res://addons/driver/game.tscn")
	var frame = EditorInterface.get_base_control().find_children("Surefoot", "EditorDock", true, false)[0]
	var dock = frame.get_child(0)
	var settings = EditorInterface.get_edited_scene_root().get_node("World/Settings")
	var history = get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(settings))
	frame.make_visible()
	EditorInterface.edit_node(settings)
	EditorInterface.get_inspector().propagate_call("unfold")

	await _type(dock, "jumph", KEY_NONE)
	await _type(dock, "", KEY_TAB)
	await _type(dock, "2")
	await _until("a completed line edits the scene", func(): return settings.get("world.jumpHeight") == 2)
	await _until("the list marks it", func(): return dock.list.items["world.jumpHeight"].get_button_count(1) == 1)
	await _type(dock, "world.s", KEY_NONE)
	await _picture("dock_scene.png")
	dock.console.input.clear()
	history.undo()
	await _until("undo takes it back", func(): return settings.get("world.jumpHeight") == 1.143)

	await _drag_water_handle(history)
	await _convert_map(history)
	var sky = func(): return EditorInterface.get_editor_viewport_3d().get_texture().get_image().get_pixel(200, 9).v
	var usual_sky = sky.call()
	await _type(dock, "look source; world.render.exposure 0.1")
	await _until("the viewport previews the look", func(): return sky.call() < usual_sky - 0.1)
	await _picture("look.png")
	await _type(dock, "look neutral")
	await _until("and is as it was without one", func(): return sky.call() == usual_sky)

	await _read_help()
	EditorInterface.edit_node(settings)
	await _type(dock, "world.stepHeight 0.3")
	await _replace_library()
	await _until("a new library loses no preference", func(): return settings.get("world.stepHeight") == 0.3)

	DirAccess.remove_absolute("user://changed.txt")
	# Saving the scene runs frames of its own, which must not happen inside a timer's signal.
	await get_tree().process_frame
	EditorInterface.play_current_scene()
	await _until("the dock finds the game", func(): return dock.targets.selected == 1)
	frame.make_visible()
	await _type(dock, "world.gravity 9.8")
	await _until("the value changes in the running game", _game_says.bind("world.gravity 9.8"))
	await _until("its answer is shown", func(): return "= 9.8 m/s²" in dock.console.output.get_parsed_text())
	await _until("the scene is untouched", func(): return settings.get("world.gravity") == 20.32)
	await _until("it can be kept", func(): return dock.list.items["world.gravity"].get_button_count(1) == 2)
	dock.list.button_clicked.emit(dock.list.items["world.gravity"], 1, dock.list.Action.KEEP, MOUSE_BUTTON_LEFT)
	await _until("keeping it edits the scene", func(): return settings.get("world.gravity") == 9.8)
	await _type(dock, "status; world.gravty 1")
	dock.list.filter("jump", false)
	await _picture("dock_live.png")
	await _type(dock, "revert 7")
	await _until(
		"a version that is missing is refused", func(): return "no version 7" in dock.console.output.get_parsed_text()
	)
	print("EXPECT: the map has no material\n".repeat(2))
	var text = FileAccess.get_file_as_string("res://maps/test.ron")
	FileAccess.open("res://maps/test.ron", FileAccess.WRITE).store_string(
		text.replace('material: "ice"', 'material: "icy"')
	)
	await _until("the game's diagnostics are listed", func(): return dock.tabs.get_tab_title(1) == "Diagnostics (1)")
	var map = EditorInterface.get_edited_scene_root().find_child("Map")
	await _until("and the editor's own copy has the fault too", func(): return "icy" in map.get_error())
	dock.tabs.current_tab = 1
	await _picture("dock_diagnostics.png")
	FileAccess.open("res://maps/test.ron", FileAccess.WRITE).store_string(text)
	await _until("and go once they are cured", func(): return dock.tabs.get_tab_title(1) == "Diagnostics")
	history.undo()
	EditorInterface.stop_playing_scene()
	await _until("the dock returns to the scene", func(): return dock.targets.item_count == 1)
	print("%d passed, %d failed" % [passed, failed])
	get_tree().quit(int(failed > 0))


## As a build does, by a rename. The editor looks for changed extensions when it gets the focus.
func _replace_library():
	for folder in DirAccess.get_directories_at("res://addons/surefoot/bin"):
		var path = "res://addons/surefoot/bin".path_join(folder)
		path = path.path_join(DirAccess.get_files_at(path)[0])
		DirAccess.copy_absolute(path, path + ".new")
		DirAccess.rename_absolute(path + ".new", path)
	get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_FOCUS_IN)
	await get_tree().create_timer(1).timeout


func _read_help():
	var editor = EditorInterface.get_script_editor()
	var is_ours = func(title): return ClassDB.class_get_api_type(title) == ClassDB.API_EXTENSION
	var pages = {}
	var scripts = ProjectSettings.get_global_class_list().filter(func(it): return "addons/surefoot/ui" in it.path)
	for title in Array(ClassDB.get_class_list()).filter(is_ours) + scripts.map(func(it): return it["class"]):
		var known = editor.find_children("*", "EditorHelp", true, false)
		editor.goto_help("class_name:" + title)
		for page in editor.find_children("*", "EditorHelp", true, false).filter(func(it): return it not in known):
			pages[title] = page.find_children("*", "RichTextLabel", true, false)[0].get_parsed_text()
	editor.goto_help("class_name:CharacterMover")
	await _picture("help.png")
	await _until("classes have help pages", func(): return pages.size() > 25)
	var lacking = pages.keys().filter(func(title): return "currently no description" in pages[title])
	await _until("that describe every member %s" % [lacking], lacking.is_empty)
	await _until(
		"listed ones too", func(): return "world.gravity" in pages.WorldSettings and "kg/m³" in pages.WaterMaterial
	)
	EditorInterface.set_main_screen_editor("3D")


func _convert_map(history):
	var world = EditorInterface.get_edited_scene_root().get_node("World")
	var dialog = get_tree().root.find_child("MapConverter", true, false)
	print("EXPECT: a scene cannot hold the terrain")
	for step in [
		[FileDialog.FILE_MODE_OPEN_FILE, "res://maps/cove.ron"], [FileDialog.FILE_MODE_SAVE_FILE, "user://out.ron"]
	]:
		dialog.ask(step[0])
		await _picture("convert.png")
		dialog.hide()
		dialog.file_selected.emit(step[1])
	await _until("a map becomes nodes", func(): return world.get_node("Cove/tower/Shape").owner == world.owner)
	var text = FileAccess.get_file_as_string("user://out.ron")
	await _until("and the scene a map", func(): return '"pool"' in text and "Cylinder(" in text and "climbable" in text)
	await _picture("converted.png")
	history.undo()
	await _until("undo takes the nodes out", func(): return not world.has_node("Cove"))


## Drags the handle on a volume's right face by 2 m, with the mouse.
func _drag_water_handle(history):
	var volume = EditorInterface.get_edited_scene_root().get_node("World/Water")
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(volume)
	await get_tree().create_timer(1).timeout
	var view = EditorInterface.get_editor_viewport_3d()
	var points = [1.0, 2.0, 3.0].map(func(x): return view.get_camera_3d().unproject_position(Vector3(x, 0, 0)))
	for step in 4:
		var event = InputEventMouseButton.new() if step % 3 == 0 else InputEventMouseMotion.new()
		event.position = view.get_parent().global_position + points[mini(step, 2)]
		event.button_mask = MOUSE_BUTTON_MASK_LEFT if step < 3 else 0
		if step % 3 == 0:
			event.button_index = MOUSE_BUTTON_LEFT
			event.pressed = step == 0
		get_viewport().push_input(event)
		await get_tree().create_timer(0.2).timeout
	await _until("a handle moves one face", func(): return absf(volume.size.x - 4) + absf(volume.position.x - 1) < 0.1)
	await _picture("water.png")
	history.undo()
	await _until("undo puts it back", func(): return volume.size.x == 2 and volume.position == Vector3.ZERO)


func _game_says(text):
	return FileAccess.file_exists("user://changed.txt") and FileAccess.get_file_as_string("user://changed.txt") == text
