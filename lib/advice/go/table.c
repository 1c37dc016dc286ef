#include "advice/go/table.h"

#include <stdio.h>

#include "advice/go/vetoes.h"
#include "base/sort.h"

/* The one hash that both we and Go's standard library have, and that can be continued. */
#define FNV_START 0xcbf29ce484222325U
#define FNV_PRIME 0x100000001b3U

struct row {
	uint64_t key;
	char rule, rule_of_rest;
	bool is_reached; /* the hook asks about nothing in a function that is left alone */
};

static uint64_t hash_more(uint64_t hash, struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		hash = (hash ^ (uint8_t)text.ptr[i]) * FNV_PRIME;
	return hash;
}

static struct row row_of(const struct advice *a, const struct call_path *path,
			 const struct row *rows)
{
	struct row row = { FNV_START, path->rule, path->rule_of_rest,
			   path->rule_of_rest != RULE_NONE };
	char site[16];

	if (path->function == NO_ID)
		return (struct row){ 0 };
	if (path->parent != NO_ID) {
		(void)snprintf(site, sizeof site, ":%" PRIu32 ">",
			       place_offset(a->code.lines.at[path->site].place));
		row.key = hash_more(rows[path->parent].key, span_of(site));
		row.is_reached = rows[path->parent].is_reached;
	}
	row.key = hash_more(row.key, strtab_get(&a->code.names, path->function));
	return row;
}

int go_table_write(const struct advice *advice, struct buffer *out, struct diag *diag)
{
	VEC(struct row) rows = { 0 };

	if (vec_resize(&rows, advice->paths.all.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < rows.len; i++)
		rows.at[i] = row_of(advice, &advice->paths.all.at[i], rows.at);
	if (vec_sort_by_key(&rows, diag) < 0) {
		vec_free(&rows);
		return -1;
	}
	buffer_printf(out, "threshold %" PRIu32 "\n",
		      advice->policy.has_threshold ? advice->policy.threshold : 0);
	for (const struct row *row = rows.at; row < rows.at + rows.len; row++)
		if (row->is_reached && (row->rule != RULE_NONE || row->rule_of_rest != RULE_NONE))
			buffer_printf(out, "%016" PRIx64 " %c %c\n", row->key, row->rule,
				      row->rule_of_rest);
	vec_free(&rows);
	return buffer_check(out, diag);
}
