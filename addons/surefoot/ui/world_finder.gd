extends RefCounted
## Lets a view that was given no world use the one that it is in.


## The world that [param node] is below. If there is none, it logs an error and returns [code]null[/code].
static func above(node: Node) -> SurefootWorld:
	while node and node is not SurefootWorld:
		node = node.get_parent()
	if node == null:
		push_error("A Surefoot view needs its world property set, or a SurefootWorld above it.")
	return node
