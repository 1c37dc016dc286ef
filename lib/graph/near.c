#include "graph/near.h"

#include "base/sort.h"

/* Of a longer text only the end is compared. */
enum { MAX_TEXT = 64, MAX_EDITS = 3, CONTAINS = MAX_EDITS + 1, FAR = CONTAINS + 1 };

static int folded(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Counts from 1 at the end. */
static int from_end(struct span s, size_t i)
{
	return folded(s.ptr[s.len - i]);
}

/* The fewest edits, a swap being one, that make text the name or one of its short forms. */
static unsigned count_edits(struct span name, struct span text)
{
	uint8_t costs[MAX_TEXT + MAX_EDITS + 1][MAX_TEXT + 1];
	unsigned best = FAR, least = 0;

	for (size_t j = 0; j <= text.len; j++)
		costs[0][j] = (uint8_t)j;
	for (size_t i = 1; i <= MIN(name.len, text.len + MAX_EDITS) && least <= MAX_EDITS; i++) {
		least = costs[i][0] = (uint8_t)i;
		for (size_t j = 1; j <= text.len; j++) {
			unsigned cost =
				costs[i - 1][j - 1] + (from_end(name, i) != from_end(text, j));

			cost = MIN(cost, MIN(costs[i - 1][j], costs[i][j - 1]) + 1U);
			if (i > 1 && j > 1 && from_end(name, i) == from_end(text, j - 1) &&
			    from_end(name, i - 1) == from_end(text, j))
				cost = MIN(cost, costs[i - 2][j - 2] + 1U);
			costs[i][j] = (uint8_t)cost;
			least = MIN(least, cost);
		}
		if (i == name.len || text.len == MAX_TEXT || strchr("./#:", from_end(name, i + 1)))
			best = MIN(best, costs[i][text.len]);
	}
	return best;
}

static unsigned distance(struct span name, struct span text)
{
	unsigned edits = count_edits(name, text);

	if (edits <= MIN((text.len + 1) / 4, MAX_EDITS))
		return edits;
	return text.len >= 3 && span_contains(name, text) ? CONTAINS : FAR;
}

/* Less its line, file and quotes. */
static struct span bare_name(struct span text)
{
	struct span before, after;

	if (span_cut_last(text, ':', &before, &after) && after.len > 0 &&
	    ascii_is_digit(after.ptr[after.len - 1]) && !span_ends(before, SPAN(":")))
		text = before;
	if (span_cut_last(text, '@', &before, &after))
		text = before;
	if (text.len >= 2 && text.ptr[0] == '"' && span_ends(text, SPAN("\"")))
		text = (struct span){ text.ptr + 1, text.len - 2 };
	return span_from(text, text.len - MIN(text.len, MAX_TEXT));
}

size_t near_names(const struct graph *g, struct span text, uint32_t names[NEAR_NAMES])
{
	uint64_t best[NEAR_NAMES + 1]; /* pairs of a distance and a name, in order */
	size_t count = 0;

	text = bare_name(text);
	for (uint32_t id = 0; id < g->function_count; id++) {
		uint32_t name = graph_function_name(g, id);
		uint64_t key;
		size_t at;

		if (id > 0 && name == graph_function_name(g, id - 1))
			continue;
		key = pair_of(distance(graph_string(g, name), text), name);
		if (pair_high(key) == FAR)
			continue;
		for (at = count; at > 0 && best[at - 1] > key; at--)
			best[at] = best[at - 1];
		best[at] = key;
		count = MIN(count + 1, NEAR_NAMES);
	}
	for (size_t i = 0; i < count; i++)
		names[i] = pair_low(best[i]);
	return count;
}
