/* The two forms of a map file. */
#include "symbol/name_map.h"

#include <jansson.h>

static bool has_control(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned char)text.ptr[i] < ' ')
			return true;
	return false;
}

static struct span json_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return span_of(text ? text : "");
}

static int add_spinel_symbols(struct name_map *map, const json_t *symbols, struct diag *diag)
{
	if (!json_is_array(symbols))
		return diag_set(diag, "JSON without a \"symbols\" array; give the map that "
				      "spinel --profile or --emit-symbol-map writes");
	for (size_t i = 0; i < json_array_size(symbols); i++) {
		struct span symbol = json_text(json_array_get(symbols, i), "c");
		struct span name = json_text(json_array_get(symbols, i), "ruby");

		if (symbol.len == 0 || name.len == 0 || has_control(name))
			return diag_set(diag,
					"symbol %zu needs a \"c\" and a \"ruby\" name, "
					"each one line of text",
					i + 1);
		if (name_map_add(map, symbol, name, diag) < 0)
			return -1;
	}
	return 0;
}

static int read_json(struct name_map *map, const char *file, struct span content, struct diag *diag)
{
	json_error_t error;
	json_t *root = json_loadb(content.ptr, content.len, 0, &error);
	int rc;

	/* Jansson gives no cause when it runs out of memory. */
	if (!root && error.text[0] == '\0')
		return diag_file(diag, file, "out of memory");
	if (!root)
		return diag_line(diag, file, (uint64_t)MAX(error.line, 1), "bad JSON: %s",
				 error.text);
	rc = add_spinel_symbols(map, json_object_get(root, "symbols"), diag);
	json_decref(root);
	return rc < 0 ? diag_locate(diag, DIAG_FILE, file, 0) : 0;
}

static bool is_pattern(struct span key)
{
	return key.len > 2 && key.ptr[0] == '/' && key.ptr[key.len - 1] == '/';
}

/* Without a tab, the first column ends at the slash that closes a pattern, or else at a space. */
static bool split_columns(struct span line, struct span *key, struct span *name)
{
	if (span_cut(line, '\t', key, name))
		return true;
	for (size_t i = 1; line.ptr[0] == '/' && i + 1 < line.len; i++) {
		if (line.ptr[i] == '/' && line.ptr[i + 1] == ' ') {
			*key = span_head(line, i + 1);
			*name = span_from(line, i + 1);
			return true;
		}
		i += line.ptr[i] == '\\';
	}
	return span_cut(line, ' ', key, name);
}

/* These lines have two columns, but would never do what their writer meant. */
static const char *likely_mistake(struct span key, struct span name)
{
	struct span first = name, rest;
	uint64_t number;

	span_cut(name, ' ', &first, &rest);
	if (has_control(name))
		return "more than two columns, or a control character; end lines with LF or CRLF";
	if (span_to_u64(first, &number) && first.len == name.len)
		return "a count in place of a name; the stacks to rename go on stdin";
	if (key.len >= 8 && ascii_is_digit(key.ptr[0]) && span_hex_to_u64(key, &number))
		return "an address in place of a symbol; --exe names addresses";
	if (key.ptr[0] == '"')
		return "write the columns without quotes, with a tab between them";
	if (!is_pattern(key) && (key.ptr[0] == '^' || span_contains(key, SPAN(".*"))))
		return "write a pattern between slashes, as in /^gc_/";
	if (span_ends(key, SPAN(",")) || span_ends(key, SPAN(";")) ||
	    span_equal(first, SPAN("=")) || span_equal(first, SPAN("->")) ||
	    span_equal(first, SPAN("=>")))
		return "put only a tab or spaces between the symbol and its name";
	return NULL;
}

static int read_line(struct name_map *map, struct span line, struct diag *diag)
{
	struct span key, name;
	const char *mistake;

	if (line.len == 0 || line.ptr[0] == '#')
		return 0;
	if (!split_columns(line, &key, &name))
		return diag_set(diag,
				"'%.*s' has one column; write the symbol or /pattern/, "
				"a tab or spaces, and the name",
				SPAN_SHOWN(line));
	key = span_trim(key);
	name = span_trim(name);
	if ((mistake = likely_mistake(key, name)))
		return diag_set(diag, "%s", mistake);
	if (is_pattern(key))
		return name_map_add_rule(map, (struct span){ key.ptr + 1, key.len - 2 }, name,
					 diag);
	return name_map_add(map, key, name, diag);
}

/* A frame such as "[unknown]" may start a text map. */
static bool is_json(struct span text)
{
	struct span inside = span_trim(span_from(text, text.len > 0));

	return span_starts(text, SPAN("{")) ||
	       (span_starts(text, SPAN("[")) && inside.len > 0 && strchr("{\"]", inside.ptr[0]));
}

int name_map_read(struct name_map *map, struct input *in, struct diag *diag)
{
	struct span content, line;

	if (input_all(in, NAME_MAP_MAX_SIZE, &content, diag) < 0)
		return -1;
	if (memchr(content.ptr, '\0', content.len))
		return diag_file(diag, in->name,
				 "binary data is no map; a program goes after "
				 "--exe, and a graph on stdin");
	if (span_trim(content).len == 0)
		diag_warn(diag, "%s: the map is empty", in->name);
	if (is_json(span_trim(content)))
		return read_json(map, in->name, content, diag) < 0 ? -1 : NAME_MAP_JSON;
	if (span_contains(span_trim(content), SPAN("\r")) && !span_contains(content, SPAN("\n")))
		return diag_line(diag, in->name, 1, "lines end with CR; end them with LF or CRLF");
	for (uint64_t number = 1; span_next_line(&content, &line); number++)
		if (read_line(map, span_trim(line), diag) < 0)
			return diag_locate(diag, DIAG_LINE, in->name, number);
	return NAME_MAP_COLUMNS;
}
