extends Node
## Asks the router, by UPnP, to forward a UDP port for as long as it is wanted. Each request runs on another thread.

## [param problem] is empty if the port is open at the public [param address].
signal finished(address: String, problem: String)

## The router drops the mapping after this long unless it is renewed, so a crash leaves nothing open for good.
const LEASE_SECONDS := 3600

## Anything with the methods of [UPNP].
var router: Object = UPNP.new()

var _port := 0
var _mapped := 0
var _task := -1
var _result: Array[String] = []
var _renew_at_msec := 0


func _process(_delta: float) -> void:
	if _task >= 0 and WorkerThreadPool.is_task_completed(_task):
		_wait()
		if not _result.is_empty():
			finished.emit(_result[0], _result[1])
	if _task < 0 and Time.get_ticks_msec() >= _renew_at_msec and (_port != 0 or _mapped != 0):
		_renew_at_msec = Time.get_ticks_msec() + LEASE_SECONDS * 500
		_task = WorkerThreadPool.add_task(_update.bind(_port))


func _exit_tree() -> void:
	_wait()
	_update(0)


## Opens [param port] in place of any other. Zero only closes.
func want(port: int) -> void:
	if port != _port:
		_port = port
		_renew_at_msec = 0


func _wait() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1


func _update(port: int) -> void:
	_result = []
	if _mapped != 0 and _mapped != port:
		router.delete_port_mapping(_mapped, "UDP")
		_mapped = 0
	if port == 0:
		return
	if router.discover() != UPNP.UPNP_RESULT_SUCCESS or router.get_device_count() == 0:
		_result = ["", "No router answered by UPnP."]
		return
	var title: String = ProjectSettings.get_setting("application/config/name")
	var outcome: int = router.add_port_mapping(port, port, title, "UDP", LEASE_SECONDS)
	if outcome == UPNP.UPNP_RESULT_ONLY_PERMANENT_LEASE_SUPPORTED:
		outcome = router.add_port_mapping(port, port, title, "UDP", 0)
	if outcome == UPNP.UPNP_RESULT_SUCCESS:
		_mapped = port
		_result = [router.query_external_address(), ""]
	else:
		_result = ["", "The router refused to open the port (UPnP result %d)." % outcome]
