extends SurefootWorld
## Probes each kind of collision and water that is read from something visual.


func _process(_delta):
	var found = [
		_ground(Vector3(-5, 0, -5)),
		_ground(Vector3(5, 0, 5)),
		_ground(Vector3(30, 0, 0)),
		_ground(Vector3(95, 0, -5)),
		snappedf($Water.get_surface_height(Vector3(60, 0, 0)), 0.01),
	]
	var built = [[2.0, "ice"], [2.0, ""], [3.0, ""], [5.0, "map ice"], 1.5]
	if OS.has_feature("dedicated_server"):
		found.append($Pond.material.get("albedo_texture") is PlaceholderTexture2D)
		built.append(true)
	print("ALL AS BUILT" if found == built else "Found %s where %s was built" % [found, built])
	get_tree().quit()


func _ground(at):
	var hit = cast_ray(at + Vector3.UP * 20, at + Vector3.DOWN * 20)
	return [snappedf(hit.position.y, 0.01), hit.surface] if hit else null
