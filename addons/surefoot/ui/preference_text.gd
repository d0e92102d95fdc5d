@tool
extends RefCounted
## A preference's value as text, for the views that show or change one.


## The console line that sets the preference [param key] to [param value].
static func line(key: String, value: Variant) -> String:
	return '%s "%s"' % [key, str(value).replace("\\", "\\\\").replace('"', '\\"')]


## [param value] as people read it: a number has at most four decimals.
static func shown(value: Variant) -> String:
	return String.num(value, 4).trim_suffix(".0") if value is float else str(value)
