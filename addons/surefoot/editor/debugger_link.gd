@tool
extends EditorDebuggerPlugin
## The editor's end of the connection to each game that it has started.

signal received(session_id: int, message: String, data: Array)

const PREFIX := "surefoot:"


func running_sessions() -> Array[int]:
	var running: Array[int] = []
	for id: int in get_sessions().size():
		if get_session(id).is_active():
			running.append(id)
	return running


func send(session_id: int, message: String, line := "") -> void:
	if session_id in running_sessions():
		get_session(session_id).send_message(PREFIX + message, [line])


func _has_capture(capture: String) -> bool:
	return capture + ":" == PREFIX


func _capture(message: String, data: Array, session_id: int) -> bool:
	received.emit(session_id, message.trim_prefix(PREFIX), data)
	return true
