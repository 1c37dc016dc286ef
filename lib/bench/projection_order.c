/* projection_order.c: spelling out the tuples of a projection, and sorting them. */
#include <math.h>

#include "base/real.h"
#include "base/sort.h"
#include "bench/projection.h"

/* Values sort by class, then number, then bytes. */
struct weight {
	enum { WEIGHT_NUMBER, WEIGHT_NAN, WEIGHT_TEXT } class;
	double number;
};

struct sorting {
	const struct projection *projection;
	struct weight *weights; /* beside the projection's values */
};

static bool is_numeral(char c)
{
	return ascii_is_digit(c) || c == '.';
}

/* The first number in the text, with a prefix such as "k" or "Mi" applied. */
static bool find_number(struct span text, double *out)
{
	static const char prefixes[8] = { 'K', 'M', 'G', 'T', 'P', 'E', 'Z', 'Y' };
	const char *prefix;
	size_t len = 0;

	while (text.len > 0 && !is_numeral(text.ptr[0]))
		text = span_from(text, 1);
	while (len < text.len && is_numeral(text.ptr[len]))
		len++;
	if (real_parse(span_head(text, len), out) != REAL_OK)
		return false;
	text = span_from(text, len);
	if (text.len > 0 &&
	    (prefix = memchr(prefixes, text.ptr[0] == 'k' ? 'K' : text.ptr[0], sizeof prefixes)))
		*out *= pow(text.len > 1 && text.ptr[1] == 'i' ? 1024 : 1000,
			    (double)(prefix - prefixes + 1));
	return true;
}

static struct weight weigh(const struct field *field, struct span value, uint32_t appearance)
{
	double number = 0;
	uint32_t id;

	switch (field->order) {
	case ORDER_FIRST:
		number = appearance;
		break;
	case ORDER_ALPHA:
		break;
	case ORDER_NUM:
		if (real_parse(value, &number) != REAL_OK && !find_number(value, &number))
			return (struct weight){ WEIGHT_TEXT, 0 };
		if (isnan(number))
			return (struct weight){ WEIGHT_NAN, 0 };
		break;
	case ORDER_LIST:
		if ((id = strtab_find(&field->listed, value)) != NO_ID)
			number = field->list_places.at[id];
		break;
	}
	return (struct weight){ WEIGHT_NUMBER, number };
}

static int compare_tuples(const void *left, const void *right, void *context)
{
	const struct sorting *s = context;
	const struct projection *p = s->projection;
	size_t a = *(const uint32_t *)left * p->width, b = *(const uint32_t *)right * p->width;
	int order = 0;

	for (size_t end = a + p->width; a < end && order == 0; a++, b++) {
		order = COMPARE(s->weights[a].class, s->weights[b].class);
		if (order == 0)
			order = COMPARE(s->weights[a].number, s->weights[b].number);
		if (order == 0)
			order = span_compare(p->values[a], p->values[b]);
	}
	return order;
}

static size_t width_of(const struct field *field, const struct claims *claims)
{
	return field_is_config(field) ? strtab_count(&claims->config_keys) : 1;
}

static void spread_config(uint32_t id, const struct claims *claims, const struct config *config,
			  struct span *values)
{
	struct span bytes = strtab_get(&claims->configs, id);
	const uint64_t *pairs = (const void *)bytes.ptr;

	for (size_t i = 0; i < strtab_count(&claims->config_keys); i++)
		values[i] = SPAN("");
	for (size_t i = 0; i < bytes.len / sizeof *pairs; i++)
		values[pair_high(pairs[i])] = strtab_get(&config->values, pair_low(pairs[i]));
}

static void spell_out(struct projection *p, uint32_t tuple, const struct claims *claims,
		      const struct config *config, struct weight *weights)
{
	const uint32_t *ids = p->tuples.at + tuple * p->fields.len;
	size_t at = tuple * p->width;

	for (size_t i = 0; i < p->fields.len; i++) {
		const struct field *field = &p->fields.at[i];
		bool spread = field_is_config(field);

		if (spread)
			spread_config(ids[i], claims, config, &p->values[at]);
		else
			p->values[at] = strtab_get(&field->values, ids[i]);
		/* As in Go's, the fields of .config know no order of appearance. */
		for (size_t end = at + width_of(field, claims); at < end; at++)
			weights[at] = weigh(field, p->values[at], spread ? 0 : ids[i]);
	}
}

static int name_fields(struct projection *p, struct claims *claims, struct diag *diag)
{
	size_t at = 0;

	for (size_t i = 0; i < p->fields.len; i++)
		p->width += width_of(&p->fields.at[i], claims);
	if (!(p->names = arena_array(&claims->arena, p->width, sizeof *p->names, diag)))
		return -1;
	for (size_t i = 0; i < p->fields.len; i++) {
		const struct field *field = &p->fields.at[i];

		for (uint32_t k = 0; k < width_of(field, claims); k++)
			p->names[at++] = field_is_config(field)
						 ? strtab_get(&claims->config_keys, k)
						 : field->key;
	}
	return 0;
}

int projection_finish(struct projection *p, struct claims *claims, const struct config *config,
		      struct diag *diag)
{
	uint32_t count = p->tuple_count, in_order = 1, *order;
	struct sorting sorting = { .projection = p };
	struct arena scratch = { 0 };
	int rc = -1;

	if (name_fields(p, claims, diag) == 0 &&
	    (p->values = arena_array(&claims->arena, count * p->width, sizeof *p->values, diag)) &&
	    (p->ranks = arena_array(&claims->arena, count, sizeof *p->ranks, diag)) &&
	    (sorting.weights =
		     arena_array(&scratch, count * p->width, sizeof *sorting.weights, diag)) &&
	    (order = arena_array(&scratch, count, sizeof *order, diag))) {
		for (uint32_t i = 0; i < count; i++) {
			spell_out(p, i, claims, config, sorting.weights);
			order[i] = i;
		}
		while (in_order < count &&
		       compare_tuples(&order[in_order - 1], &order[in_order], &sorting) <= 0)
			in_order++;
		if (in_order < count)
			qsort_r(order, count, sizeof *order, compare_tuples, &sorting);
		for (uint32_t i = 0; i < count; i++)
			p->ranks[order[i]] = i;
		rc = 0;
	}
	arena_free(&scratch);
	return rc;
}
