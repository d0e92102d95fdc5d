@tool
extends Tree
## A list of diagnostics, each with its cause and, below that, its cure.

const ICONS: Dictionary[String, String] = {"note": "NodeInfo", "warning": "StatusWarning", "error": "StatusError"}

var _shown: Array = []


func _init() -> void:
	hide_root = true
	hide_folding = true
	scroll_horizontal_enabled = false
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED


func show_diagnostics(diagnostics: Array) -> void:
	if diagnostics == _shown:
		return
	_shown = diagnostics
	clear()
	create_item()
	for diagnostic: Dictionary in diagnostics:
		var source := "Player %d: " % diagnostic.player_id if diagnostic.player_id else ""
		var count := " ×%d" % diagnostic.count if diagnostic.count > 1 else ""
		var cause := _add_row(null, source + diagnostic.cause + count)
		cause.set_icon(0, get_theme_icon(ICONS[diagnostic.severity], "EditorIcons"))
		var cure := _add_row(cause, "%s [%s]" % [diagnostic.cure, diagnostic.code])
		cure.set_custom_color(0, get_theme_color("font_placeholder_color", "Editor"))


func _add_row(parent: TreeItem, text: String) -> TreeItem:
	var item := create_item(parent)
	item.set_autowrap_mode(0, TextServer.AUTOWRAP_WORD_SMART)
	item.set_text(0, text)
	return item
