extends "res://bench/case.gd"


func _measure():
	return await preload("res://bench/uses/timer.gd").measure(self, task)
