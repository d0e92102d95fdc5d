extends "res://case.gd"
## What tests of water build with.


func add_water(parent, centre, size, preset = "lake", wave_height = 0.0):
	var volume = WaterVolume.new()
	volume.position = centre
	volume.size = size
	volume.preset = preset
	volume.wave_height = wave_height
	parent.add_child(volume, true)
	return volume


func add_field(world):
	var field = WaterField.new()
	world.add_child(field)
	return field
