#include "symbol/jit_map.h"

#include "base/sort.h"
#include "base/util.h"

/* Java writes 0x before its numbers. */
static bool take_number(struct span *rest, uint64_t *out)
{
	size_t length = 0;

	while (length < rest->len && !ascii_is_blank(rest->ptr[length]))
		length++;
	struct span digits = span_head(*rest, length);

	*rest = span_trim(span_from(*rest, length));
	if (span_starts(digits, SPAN("0x")) || span_starts(digits, SPAN("0X")))
		digits = span_from(digits, 2);
	return span_hex_to_u64(digits, out);
}

static int read_entries(struct symbol_table *entries, struct arena *names, struct input *in,
			struct diag *diag)
{
	uint64_t bad_lines = 0, first_bad = 0, returns = 0;
	struct span rest = SPAN(""), line = rest;
	int status = 0;

	/* No name holds a carriage return, so one alone ends a line too. */
	while (rest.len > 0 || (status = input_line(in, &rest, diag)) > 0) {
		struct symbol entry = { 0 };

		if (!span_next(&rest, '\r', &line))
			continue;
		uint64_t number = in->line + returns;

		returns += rest.len > 0;
		line = span_trim(line);
		if (line.len == 0)
			continue;
		if (!take_number(&line, &entry.address) || !take_number(&line, &entry.size) ||
		    line.len == 0 || entry.size > UINT64_MAX - entry.address) {
			first_bad = bad_lines++ ? first_bad : number;
			continue;
		}
		entry.name = arena_copy(names, line, diag);
		if (!entry.name || vec_push(&entries->symbols, entry, diag) < 0)
			return -1;
	}
	if (status == 0 && bad_lines)
		diag_warn(diag,
			  "%s:%" PRIu64 ": not START SIZE NAME with hexadecimal numbers; %" PRIu64
			  " such %s passed over, so some generated code may stay unnamed",
			  in->name, first_bad, bad_lines, bad_lines == 1 ? "line is" : "lines are");
	return status;
}

static int find_edges(const struct symbol_table *entries, u64_vec *edges, struct diag *diag)
{
	u64_vec scratch = { 0 };

	if (vec_reserve(edges, 2 * entries->symbols.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < entries->symbols.len; i++) {
		const struct symbol *entry = &entries->symbols.at[i];

		edges->at[edges->len++] = entry->address;
		edges->at[edges->len++] = entry->address + entry->size;
	}
	int status = sort_u64(edges->at, edges->len, 0, &scratch, diag);

	vec_free(&scratch);
	return status;
}

/* skips[i] is 0 for a free piece, and else leads on towards one. */
static size_t next_free(uint64_t *skips, size_t piece)
{
	for (; skips[piece]; piece = skips[piece])
		if (skips[skips[piece]])
			skips[piece] = skips[skips[piece]];
	return piece;
}

/* The edges cut memory into pieces. Entries, from the last to the first, take those still free. */
static void share_out(const struct symbol_table *entries, const u64_vec *edges, uint64_t *skips,
		      struct symbol_table *out)
{
	struct symbol *pieces = out->symbols.at;

	for (size_t i = entries->symbols.len; i-- > 0;) {
		const struct symbol *entry = &entries->symbols.at[i];
		size_t at = lower_bound_u64(edges->at, edges->len, entry->address);

		while (edges->at[at = next_free(skips, at)] < entry->address + entry->size) {
			pieces[at] = (struct symbol){ .address = edges->at[at],
						      .size = edges->at[at + 1] - edges->at[at],
						      .name = entry->name };
			skips[at] = at + 1;
		}
	}
	out->symbols.len = 0;
	for (size_t i = 0; i < edges->len; i++)
		if (pieces[i].size > 0)
			pieces[out->symbols.len++] = pieces[i];
}

int jit_map_read(struct jit_map *map, struct input *in, struct diag *diag)
{
	struct symbol_table entries = { 0 };
	u64_vec edges = { 0 }, skips = { 0 };
	int status = -1;

	if (read_entries(&entries, &map->names, in, diag) == 0 &&
	    find_edges(&entries, &edges, diag) == 0 && vec_resize(&skips, edges.len, diag) == 0 &&
	    vec_resize(&map->table.symbols, edges.len, diag) == 0) {
		share_out(&entries, &edges, skips.at, &map->table);
		status = 0;
	}
	symbol_table_free(&entries);
	vec_free(&edges);
	vec_free(&skips);
	return status;
}

void jit_map_free(struct jit_map *map)
{
	symbol_table_free(&map->table);
	arena_free(&map->names);
}
