@tool
## Times each use in one file of bench/uses, at its usual size and at ten times that. The median of three, in ms.

const ROUNDS = 3


static func measure(tree, task):
	var uses = load("res://bench/uses/%s.gd" % task.file)
	var rows = []
	for use in uses.USES.filter(func(use): return use[0].begins_with(task.get("only", ""))):
		var row = {"title": use[1], "count": use[2], "times": []}
		for count in [use[2], use[2] * 10]:
			var samples = []
			for turn in ROUNDS:
				var helper = uses.new()
				tree.root.add_child(helper)
				samples.append(await helper.call(use[0], count))
				assert(helper.failures.is_empty(), "%s: %s" % [use[0], helper.failures])
				helper.clean_up()
				helper.free()
				await tree.process_frame
			samples.sort()
			row.times.append(samples[ROUNDS / 2])
		rows.append(row)
	return rows
