// Zoom, search and the status line. Names are only ever read and written as text content.
(() => {
	"use strict";
	const svg = document.currentScript.closest("svg");
	const part = id => svg.querySelector("#" + id);
	const margin = Number(svg.dataset.margin);
	const inset = Number(svg.dataset.inset);
	const charWidth = Number(svg.dataset.charWidth);
	const room = svg.viewBox.baseVal.width - 2 * margin;
	const { parts, parentheses } = part("frames").dataset;
	const frameOf = new Map();
	const frames = readFrames();
	const root = frames[0];
	let focus = root, term = "", anyCase = false;

	function nameIn(tooltip) {
		let end = tooltip.length;
		for (let i = 0; i < parentheses; i++)
			end = tooltip.lastIndexOf("(", end - 1);
		return tooltip.slice(0, end - 1);
	}

	// In the document each frame is followed by those that it calls.
	function readFrames() {
		const all = [], callers = [];
		for (const group of part("frames").children) {
			const [title, rect, label] = group.children;
			const [start, width] = group.dataset.at.split(" ").map(Number);
			const y = Number(rect.getAttribute("y"));
			const level = all.length ? Math.abs(y - all[0].y) : 0;
			while (callers.length && callers[callers.length - 1].level >= level)
				callers.pop();
			const frame = {
				group, rect, label, start, width, y, level,
				caller: callers[callers.length - 1],
				tooltip: title.textContent,
				name: nameIn(title.textContent),
				inFocus: true,
			};
			callers.push(frame);
			all.push(frame);
			frameOf.set(group, frame);
		}
		return all;
	}

	function fit(text, columns) {
		let used = 0, kept = "";
		for (const character of text) {
			used += character.codePointAt(0) < 0x1100 ? 1 : 2;
			if (used > columns)
				return columns < 3 ? "" : kept + "..";
			if (used + 2 <= columns)
				kept += character;
		}
		return text;
	}

	function place(frame, left, share) {
		const x = margin + left * room, width = share * room;
		const columns = Math.floor((width - inset) / charWidth);
		frame.rect.setAttribute("x", x.toFixed(2));
		frame.rect.setAttribute("width", width.toFixed(2));
		if (!frame.label && columns >= 3) {
			const middle = frame.y + frame.rect.getAttribute("height") / 2;
			frame.label = document.createElementNS(svg.namespaceURI, "text");
			frame.label.setAttribute("y", middle + svg.getAttribute("font-size") * 0.35);
			frame.group.append(frame.label);
		}
		if (frame.label) {
			frame.label.setAttribute("x", (x + inset).toFixed(2));
			frame.label.textContent = columns >= 3 ? fit(frame.name, columns) : "";
		}
	}

	function zoom(target) {
		const callers = new Set();
		const whole = target === root ? parts : target.width;
		for (let frame = target.caller; frame; frame = frame.caller)
			callers.add(frame);
		focus = target;
		for (const frame of frames) {
			frame.inFocus = frame === target || Boolean(frame.caller?.inFocus);
			frame.group.classList.toggle("caller", callers.has(frame));
			frame.group.classList.toggle("hidden", !frame.inFocus && !callers.has(frame));
			if (frame.inFocus)
				place(frame, (frame.start - target.start) / whole, frame.width / whole);
			else if (callers.has(frame))
				place(frame, 0, 1);
		}
		part("unzoom").classList.toggle("hidden", target === root);
		search(term);
	}

	// Text that is no regular expression, such as "operator[", is looked for as it stands.
	function compile(text) {
		const flags = anyCase ? "i" : "";
		try {
			return new RegExp(text, flags);
		} catch {
			return new RegExp(text.replace(/[^\w\s]/g, "\\$&"), flags);
		}
	}

	// A stack counts once, however many of its frames match.
	function search(text) {
		const pattern = text ? compile(text) : null;
		let matched = 0, matchedInFocus = 0;
		term = text;
		for (const frame of frames) {
			const matches = Boolean(frame !== root && pattern?.test(frame.name));
			const counted = Boolean(frame.caller?.covered);
			frame.covered = matches || counted;
			frame.group.classList.toggle("match", matches);
			if (matches && !counted)
				matched += frame.width;
			if (frame === focus ? frame.covered : frame.inFocus && matches && !counted)
				matchedInFocus += frame.width;
		}
		const percent = share => (100 * share).toFixed(2) + "%";
		const bound = svg.dataset.partial === "1" ? "at least " : "";
		const zoomed = focus === root ? "" : `, ${percent(matchedInFocus / focus.width)} of this view`;
		part("matched").textContent = text ? `Matched: ${bound}${percent(matched / parts)}${zoomed}` : "";
		part("search").textContent = text ? "Clear" : "Search";
	}

	function ask() {
		search(prompt("Search for a regular expression:", term) ?? term);
	}

	function toggleCase() {
		anyCase = part("ignorecase").classList.toggle("on");
		search(term);
	}

	function describe(frame) {
		const columns = Math.floor(room / charWidth) - part("matched").textContent.length - 2;
		const figures = frame.tooltip.slice(frame.name.length);
		const name = `${svg.dataset.nameType} ${frame.name}`;
		return fit(name, columns - figures.length) + figures;
	}

	const frameAt = event => frameOf.get(event.target.closest("g"));

	part("frames").addEventListener("click", event => zoom(frameAt(event)));
	svg.addEventListener("mouseover", event => {
		part("details").textContent = frameAt(event) ? describe(frameAt(event)) : "";
	});
	part("unzoom").addEventListener("click", () => zoom(root));
	part("search").addEventListener("click", () => (term ? search("") : ask()));
	part("ignorecase").addEventListener("click", toggleCase);
	window.addEventListener("keydown", event => {
		const key = (event.ctrlKey || event.metaKey ? "^" : "") + event.key;
		if (key === "^f" || key === "F3") {
			ask();
		} else if (key === "^i") {
			toggleCase();
		} else if (key === "Escape") {
			term = "";
			zoom(root);
		} else {
			return;
		}
		event.preventDefault();
	});
	svg.classList.add("live");
	part("controls").removeAttribute("display");
	const linked = new URLSearchParams(location.search).get("s");
	if (linked)
		search(linked);
})();
