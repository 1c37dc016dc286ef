#include "profile/weight.h"

#include "base/buffer.h"

static uint32_t find_column(const struct profile *p, const struct recording *r, struct span stem,
			    struct span suffix)
{
	for (size_t i = 0; i < r->column_count; i++) {
		struct span name = weight_name(p, r->columns[i].column);

		if (name.len == stem.len + suffix.len && span_starts(name, stem) &&
		    span_ends(name, suffix))
			return r->columns[i].column;
	}
	return NO_ID;
}

static uint32_t default_column(const struct recording *r)
{
	size_t i = r->column_count - 1;

	while (i > 0 && !r->columns[i].is_default)
		i--;
	return r->columns[i].column;
}

uint32_t weight_count_column(const struct profile *p, const struct recording *recording,
			     uint32_t event)
{
	uint32_t own = find_column(p, recording, weight_name(p, event), SPAN("-samples"));

	if (own != NO_ID || event != default_column(recording))
		return own;
	return find_column(p, recording, SPAN("samples"), SPAN(""));
}

/* Columns are named without the @ of a map or the modifiers of "cycles:u" or
 * "cpu-clock/period=1000/". */
static uint32_t find_event(const struct profile *p, const struct recording *r, struct span name)
{
	uint32_t found = find_column(p, r, name, SPAN(""));
	struct span stem, rest;

	if (found == NO_ID && span_starts(name, SPAN("@")))
		found = find_column(p, r, name.len > 1 ? span_from(name, 1) : SPAN("samples"),
				    SPAN(""));
	if (found == NO_ID && span_cut_last(name, ':', &stem, &rest))
		found = find_column(p, r, stem, SPAN(""));
	if (found == NO_ID && span_cut(name, '/', &stem, &rest))
		found = find_column(p, r, stem, SPAN(""));
	return found;
}

static bool counts_an_event(const struct profile *p, const struct recording *r, uint32_t column)
{
	for (size_t i = 0; i < r->column_count; i++)
		if (r->columns[i].column != column &&
		    weight_count_column(p, r, r->columns[i].column) == column)
			return true;
	return false;
}

static int refuse(const struct profile *p, const struct recording *r, bool is_event,
		  const char *name, struct diag *diag)
{
	const char *kind = is_event ? "event" : "column";
	struct buffer list = { 0 };

	for (size_t i = 0; i < r->column_count; i++)
		if (!is_event || !counts_an_event(p, r, r->columns[i].column))
			buffer_printf(&list, "%s%s", list.len > 0 ? ", " : "",
				      weight_name(p, r->columns[i].column).ptr);
	diag_set(diag, "has no %s '%s'; its %ss are: %s", kind, name, kind, buffer_text(&list));
	buffer_free(&list);
	return -1;
}

int weight_choose(const struct profile *p, const struct recording *recording,
		  struct weight_choice choice, uint32_t *event, uint32_t *column, struct diag *diag)
{
	*event = choice.event ? find_event(p, recording, span_of(choice.event))
			      : default_column(recording);
	if (*event == NO_ID)
		return refuse(p, recording, true, choice.event, diag);
	if (!choice.weight || strcmp(choice.weight, "period") == 0)
		*column = *event;
	else if (strcmp(choice.weight, "samples") == 0 || strcmp(choice.weight, "count") == 0)
		*column = weight_count_column(p, recording, *event);
	else
		*column = *event = find_event(p, recording, span_of(choice.weight));
	return *column == NO_ID ? refuse(p, recording, false, choice.weight, diag) : 0;
}
