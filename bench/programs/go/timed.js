// The workload that is timed: a calculator, and the game of life.
function evaluate(text) {
	var at = 0;
	function atom() {
		if (text.charAt(at++) !== "(") return parseInt(text.charAt(at - 1), 10);
		var value = chain();
		at++;
		return value;
	}
	function chain() {
		var value = atom();
		while (at < text.length && text.charAt(at) !== ")")
			value = (text.charAt(at++) === "+" ? value + atom() : value * atom()) % 10007;
		return value;
	}
	return chain();
}

function next(cells, size) {
	return cells.map(function (alive, at) {
		var around = 0;
		[-1, 1, -size, size, -size - 1, -size + 1, size - 1, size + 1].forEach(function (step) {
			around += cells[(at + step + cells.length) % cells.length];
		});
		return around === 3 || (alive && around === 2) ? 1 : 0;
	});
}

var text = "7", cells = [], i;
for (i = 0; i < 16; i++) text = "(" + text + (i % 2 ? "+" : "*") + text + "+" + i % 10 + ")";
for (i = 0; i < 1600; i++) cells.push(i * i % 7 < 2 ? 1 : 0);
for (i = 0; i < 25; i++) cells = next(cells, 40);
evaluate(text) + " " + cells.filter(function (alive) { return alive; }).length;
