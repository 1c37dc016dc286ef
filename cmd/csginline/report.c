#include "report.h"

#include <math.h>

#include "cli.h"
#include "io/output.h"

void report_evidence(const struct advice *advice)
{
	const struct evidence *e = &advice->evidence;
	size_t distrusted = 0, edited = 0;

	cli_note(
		"%.0f samples; an estimated %.2f%% of the run time is in functions that they missed",
		e->samples, 100 * e->missed / e->samples);
	if (e->grain > 1)
		cli_note("%s was trimmed or scaled: each %" PRId64 " of its samples count as one",
			 e->graph->name, e->grain);
	if (e->is_pruned)
		cli_note(
			"%s is pruned, so nothing is taken for cold; give the whole graph for smaller code",
			e->graph->name);
	if (e->age == AGE_CURRENT || e->is_pruned)
		return;
	for (size_t i = 0; i < e->functions.len; i++) {
		distrusted += e->functions.at[i].match != MATCH_SAME;
		edited += e->functions.at[i].match == MATCH_EDITED;
	}
	cli_note("%s is of another build: %.1f%% of its samples matched", e->graph->name,
		 100 * e->samples / e->recorded_samples);
	if (e->age == AGE_COMPARED)
		cli_note("%zu of %zu functions are new or changed, and are compiled as usual; "
			 "%zu of them keep their samples",
			 distrusted, e->functions.len, edited);
	else
		cli_note(
			"any function may be new or changed, so %s; name the "
			"binary that was recorded with --recorded, or record again",
			advice_vetoes(advice)
				? "packages without samples, and what sampled code calls, are left alone"
				: "none is marked cold");
	if (e->is_patchy)
		cli_note(
			"so little matched that no call is taken for cold; record again for smaller code");
}

int report_decisions(const struct explanation *x, const struct evidence *e, bool checked,
		     enum table_format format, struct diag *diag)
{
	static const struct table_column columns[] = {
		{ "honoured", .left_aligned = true },
		{ "decision", .left_aligned = true },
		{ .name = "weight" },
		{ .name = "bytes" },
		{ "reason", .left_aligned = true },
		{ "path", .left_aligned = true },
	};
	static const char *const outcomes[] = {
		[OUTCOME_UNKNOWN] = "-", [OUTCOME_HONOURED] = "yes", [OUTCOME_IGNORED] = "no"
	};
	struct table table = { .format = format,
			       .columns = columns + !checked,
			       .column_count = COUNT_OF(columns) - !checked };
	size_t counts[COUNT_OF(outcomes)] = { 0 };
	struct buffer out = { 0 };
	int rc;

	for (size_t i = 0; i < x->decisions.len; i++) {
		const struct decision *d = &x->decisions.at[i];

		counts[d->outcome]++;
		if (checked)
			table_add_text(&table, span_of(outcomes[d->outcome]));
		table_add_text(&table, span_of(d->verdict));
		table_add_amount(&table, llround(d->samples / e->samples_per_unit),
				 e->graph->columns[e->graph->default_column].unit);
		table_add_integer(&table, llround(d->bytes));
		table_add_text(&table, span_of(d->reason));
		table_add_escaped(&table, d->path);
	}
	table_finish(&table, &out);
	rc = output_flush(&out, diag);
	buffer_free(&out);
	if (rc < 0)
		return -1;
	if (checked)
		cli_note("%zu of %zu decisions on calls were honoured", counts[OUTCOME_HONOURED],
			 counts[OUTCOME_HONOURED] + counts[OUTCOME_IGNORED]);
	return counts[OUTCOME_IGNORED] ? STATUS_NO : STATUS_YES;
}
