extends SurefootSky
## Starts the day again in the late afternoon each time that the place loads, so that visitors see night fall.


func _ready() -> void:
	if multiplayer.is_server():
		set_hour(preview_hour)
