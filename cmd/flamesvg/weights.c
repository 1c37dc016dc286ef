#include "weights.h"

#include "formats/folded.h"

/* Returns NO_ID if no input has it. */
static uint32_t find_folded(const struct stacks *s, enum folded_column which)
{
	const struct column wanted = { strtab_find(&s->profile.strings, folded_column_type(which)),
				       strtab_find(&s->profile.strings, SPAN("count")) };

	return strtab_find(&s->profile.columns, BYTES_OF(wanted));
}

static int sum_column(real_vec *sums, const struct stacks *s, uint32_t column, struct diag *diag)
{
	const struct calltree *t = &s->tree;
	uint32_t parts =
		column == find_folded(s, FOLDED_WEIGHT)	  ? find_folded(s, FOLDED_WEIGHT_PARTS)
		: column == find_folded(s, FOLDED_BEFORE) ? find_folded(s, FOLDED_BEFORE_PARTS)
							  : NO_ID;

	if (vec_resize(sums, t->parents.len, diag) < 0)
		return -1;
	for (uint32_t stack = 0; stack < t->stack_nodes.len; stack++) {
		double weight = (double)calltree_value(&t->columns.at[column], stack);

		if (parts < t->columns.len)
			weight +=
				(double)calltree_value(&t->columns.at[parts], stack) / FOLDED_PARTS;
		if (weight < 0)
			return diag_set(
				diag,
				"a stack weighs %g, and no width can be negative; to compare "
				"profiles, draw the output of foldstacks --diff",
				weight);
		sums->at[t->stack_nodes.at[stack]] = weight;
	}
	for (size_t node = sums->len - 1; node > 0; node--)
		sums->at[t->parents.at[node]] += sums->at[node];
	return 0;
}

int weights_sum(struct weights *w, const struct stacks *s, struct diag *diag)
{
	const struct column *column = profile_column(&s->profile, s->column);
	uint32_t before = find_folded(s, FOLDED_BEFORE);

	w->type = profile_string(&s->profile, column->type);
	w->unit = profile_string(&s->profile, column->unit);
	if (s->tree.stack_nodes.len == 0)
		return diag_set(diag, "nothing to draw: the input holds no samples");
	if (sum_column(&w->total, s, s->column, diag) < 0)
		return -1;
	if (w->total.at[0] == 0)
		return diag_set(diag, "nothing to draw: every stack weighs 0 in the column '%.*s'",
				SPAN_SHOWN(w->type));
	if (before >= s->tree.columns.len || s->column != find_folded(s, FOLDED_WEIGHT))
		return 0;
	if (s->tree.columns.at[before].inputs != s->tree.inputs)
		return diag_set(
			diag, "some inputs have two weights a line and some one; draw them apart");
	return sum_column(&w->before, s, before, diag);
}

void weights_free(struct weights *w)
{
	vec_free(&w->total);
	vec_free(&w->before);
}
