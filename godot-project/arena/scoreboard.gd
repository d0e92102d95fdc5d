extends GridContainer
## Each fighter's name, frags and deaths, best first.

@export var world: SurefootWorld


func _process(_delta: float) -> void:
	var ranked := world.get_movers().map(Vitals.of)
	ranked.sort_custom(func(a: Vitals, b: Vitals) -> bool: return [-a.frags, a.deaths] < [-b.frags, b.deaths])
	var cells: Array[String] = ["", "Frags", "Deaths"]
	for vitals: Vitals in ranked.slice(0, 10):
		cells.append_array([vitals.get_title(), str(vitals.frags), str(vitals.deaths)])
	while get_child_count() < cells.size():
		add_child(Label.new())
	for label: Label in get_children():
		var index := label.get_index()
		var is_own: bool = (
			index >= columns and index < cells.size() and ranked[index / columns - 1].get_parent().is_local()
		)
		label.visible = index < cells.size()
		label.text = cells[index] if label.visible else ""
		label.modulate = Color.GOLD if is_own else Color.WHITE
		label.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT if index % columns else HORIZONTAL_ALIGNMENT_LEFT
	(get_parent() as Control).visible = ranked.size() > 1
