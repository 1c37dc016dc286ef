# usage: awk -v format=log|json|xml -v seed=N -v count=N -f records.awk
# Prints made-up sales. It has its own generator, so that every awk prints the same.
function below(limit) {
	seed = seed * 48271 % 2147483647
	return seed % limit
}

function word(syllables,    text) {
	while (syllables-- > 0)
		text = text substr("kamitoronesulavepidu", 1 + 2 * below(10), 2)
	return text
}

BEGIN {
	layout["log"] = "%d %s %s %d.%02d %s %s %s\n"
	layout["json"] = "{\"id\":%d,\"user\":\"%s\",\"city\":\"%s\",\"price\":%d.%02d," \
		"\"tags\":[\"%s\",\"%s\"],\"note\":\"%s\"}\n"
	layout["xml"] = "<record id=\"%d\"><user>%s</user><city>%s</city><price>%d.%02d</price>" \
		"<tags><tag>%s</tag><tag>%s</tag></tags><note>%s</note></record>\n"
	if (format == "xml")
		print "<sales>"
	for (id = 1; id <= count; id++) {
		note = word(1 + below(4))
		for (words = 2 + below(6); words > 0; words--)
			note = note " " word(1 + below(4))
		printf layout[format], id, word(4), word(2), below(1000), below(100), word(2), word(2 + below(3)), note
	}
	if (format == "xml")
		print "</sales>"
}
