// Added to a picture by tests/cli/flamesvg.sh: acts as a user would, and reports what is shown.
const part = id => document.getElementById(id);
const groups = [...part("frames").children];
const named = name => groups.find(g => g.firstChild.textContent.startsWith(name + " ("));
const isShown = element => element.getBoundingClientRect().width > 0;
const lines = [];
const report = (...words) => lines.push(words.join(" "));

// The event goes to whatever is on top at that place.
function point(type, element) {
	const box = element.getBoundingClientRect();
	document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
		.dispatchEvent(new MouseEvent(type, { bubbles: true }));
}

function press(key, ctrlKey = false) {
	window.dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey }));
}

function view() {
	return groups.filter(isShown).map(g => {
		const { x, width } = g.children[1].getBBox();
		return `${g.children[2]?.textContent ?? ""}@${Math.round(x)}+${Math.round(width)}`;
	}).join(" ");
}

function search(text) {
	window.prompt = () => text;
	press("f", true);
	report(text, "->", document.querySelectorAll(".match").length, part("matched").textContent);
}

function finish() {
	const results = document.createElementNS(document.documentElement.namespaceURI, "desc");
	results.textContent = lines.map(line => "\nRESULT " + line).join("") + "\n";
	document.documentElement.append(results);
}

window.addEventListener("error", event => report("error:", event.message));
