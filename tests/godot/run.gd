extends SceneTree
## Runs each test_ function of each script in a suite's folder. Arguments: --suite FOLDER and --filter TEXT.

const Case = preload("res://case.gd")


class ErrorCounter:
	extends Logger
	var script_errors = 0

	func _log_error(_function, _file, _line, _code, _rationale, _notify, type, _backtraces):
		if type == ERROR_TYPE_SCRIPT:
			script_errors += 1


func _initialize():
	_run.call_deferred()


func _option(key, fallback):
	var words = OS.get_cmdline_user_args()
	return words[words.find(key) + 1] if key in words else fallback


func _run():
	var folder = "res://" + _option("--suite", "headless")
	var errors = ErrorCounter.new()
	var passed = 0
	var failed = 0
	OS.add_logger(errors)
	for file in DirAccess.get_files_at(folder):
		if not file.ends_with(".gd"):
			continue
		var script = load(folder.path_join(file))
		if not script.can_instantiate():
			failed += 1
			continue
		for method in script.get_script_method_list():
			var title = "%s: %s" % [file.get_basename(), method.name]
			if not method.name.begins_with("test_") or not title.contains(_option("--filter", "test_")):
				continue
			var errors_before = errors.script_errors
			var case: Case = script.new()
			root.add_child(case)
			await case.call(method.name)
			var stray_errors = errors.script_errors - errors_before - case.intended_script_errors
			var ok = case.checks > 0 and case.failures.is_empty() and stray_errors == 0
			print("ok   " if ok else "FAIL ", title)
			for failure in case.failures:
				print("     ", failure)
			passed += int(ok)
			failed += int(not ok)
			case.clean_up()
			case.free()
			await process_frame
	OS.remove_logger(errors)
	print("%d passed, %d failed" % [passed, failed])
	quit(int(failed > 0))
