#include "advice/counts.h"

#include "advice/rates.h"

/* The count of a rate of 1. Rates stay well below that, and branch weights have 32 bits. */
#define COUNT_SCALE 4e8

uint64_t count_of_rate(double rate)
{
	return rate > 0 ? (uint64_t)(MIN(rate, 1) * COUNT_SCALE) + 1 : 0;
}

uint64_t count_of_entries(const struct advice *advice, uint32_t path)
{
	return count_of_rate(rate_of_entry(&advice->evidence, &advice->paths.all.at[path]));
}

static int compare_calls(const void *left, const void *right)
{
	const struct call_count *a = left, *b = right;

	return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->path, b->path);
}

static int list_calls(struct body_counts *counts, const struct advice *a, uint32_t body,
		      struct diag *diag)
{
	const struct call_path *paths = a->paths.all.at;

	counts->calls.len = 0;
	for (uint32_t id = paths[body].first_child; id != NO_ID; id = paths[id].next_sibling) {
		struct call_count call = { paths[id].site, id, count_of_entries(a, id) };

		if (paths[id].total > 0 && vec_push(&counts->calls, call, diag) < 0)
			return -1;
	}
	vec_sort(&counts->calls, compare_calls);
	return 0;
}

int counts_of_body(struct body_counts *counts, const struct advice *advice, uint32_t path,
		   struct diag *diag)
{
	const struct code *code = &advice->code;
	const struct code_function *function =
		&code->functions.at[advice->paths.all.at[path].function];
	size_t end = 0;

	if (list_calls(counts, advice, path, diag) < 0)
		return -1;
	counts->lines.len = 0;
	for (uint32_t id = function->first_line; id < function->end_line; id++) {
		struct line_count line = { .place = code->lines.at[id].place, .first_call = end };
		uint64_t own =
			count_of_rate(rate_of_line(&advice->evidence, &advice->paths, path, id));
		uint64_t entries = 0;

		for (; end < counts->calls.len && counts->calls.at[end].site == id; end++)
			entries += counts->calls.at[end].entries;
		line.end_call = end;
		/* The callees prove that the line ran, but tell less exactly how often. */
		line.count = own ? MAX(own, entries / 2) : entries;
		if (advice->evidence.lines.at[id].in_doubt)
			line.count = MAX(line.count, COUNT_IN_DOUBT);
		if (line.place != NO_ID && vec_push(&counts->lines, line, diag) < 0)
			return -1;
	}
	return 0;
}

void counts_free(struct body_counts *counts)
{
	vec_free(&counts->lines);
	vec_free(&counts->calls);
}

bool counts_can_name(const struct advice *advice, uint32_t path, name_filter *can_name)
{
	uint32_t function = advice->paths.all.at[path].function;

	return function != NO_ID && can_name(strtab_get(&advice->code.names, function));
}

bool counts_is_nested(const struct advice *advice, uint32_t path, name_filter *can_name)
{
	const struct call_path *call = &advice->paths.all.at[path];

	return call->inlined && call->total > 0 && counts_can_name(advice, path, can_name);
}

uint32_t counts_next_body(const struct advice *advice, uint32_t path, name_filter *can_name,
			  size_t *depth)
{
	const struct call_path *paths = advice->paths.all.at;
	uint32_t next = paths[path].first_child;

	for (++*depth;; --*depth) {
		for (; next != NO_ID; next = paths[next].next_sibling)
			if (counts_is_nested(advice, next, can_name))
				return next;
		if (paths[path].parent == NO_ID)
			return NO_ID;
		next = paths[path].next_sibling;
		path = paths[path].parent;
	}
}
