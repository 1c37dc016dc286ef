#include "gating.h"

#include <math.h>

#include "base/real.h"
#include "bench/unit.h"
#include "cli.h"

static bool parse_percent(struct span text, double *percent)
{
	if (span_equal(text, SPAN("0")))
		text = SPAN("0%");
	return span_ends(text, SPAN("%")) &&
	       real_parse(span_trim(span_head(text, text.len - 1)), percent) == REAL_OK &&
	       isfinite(*percent) && *percent >= 0;
}

static int add_rule(struct gate *gate, struct span text, struct diag *diag)
{
	struct buffer tidied = { 0 };
	struct span unit, threshold;
	double percent;

	if (!span_cut_last(text, '>', &unit, &threshold) || span_trim(unit).len == 0 ||
	    !parse_percent(span_trim(threshold), &percent))
		return diag_set(diag,
				"\"%.*s\" is not a rule; give a unit and by how much it may get "
				"worse, in quotes, as in 'sec/op>2%%'",
				SPAN_SHOWN(text));
	unit_tidy(span_trim(unit), &tidied);
	int rc = buffer_check(&tidied, diag) < 0
			 ? -1
			 : gate_add_rule(gate, buffer_span(&tidied), percent, diag);

	buffer_free(&tidied);
	return rc;
}

static int add_rules(struct gate *gate, struct span text, struct diag *diag)
{
	struct span rule;

	while (span_cut(text, ',', &rule, &text))
		if (add_rule(gate, rule, diag) < 0)
			return -1;
	return add_rule(gate, text, diag);
}

int gating_prepare(struct gating *gating, struct analysis_options *analysis, struct diag *diag)
{
	struct gate *gate = &gating->gate;

	if (!gating->correction)
		gate->correction = CORRECTION_HOLM;
	else if (strcmp(gating->correction, "holm") == 0)
		gate->correction = analysis->correction = CORRECTION_HOLM;
	else if (strcmp(gating->correction, "none") != 0)
		return diag_set(diag, "-correction must be holm or none");
	gate->alpha = analysis->alpha;
	analysis->ratio_intervals |= gate->strict;
	if (buffer_check(&gating->rules, diag) < 0)
		return -1;
	if (!gating_is_on(gating))
		return gate->strict ? diag_set(diag, "-strict needs -fail-if") : 0;
	return add_rules(gate, span_head(buffer_span(&gating->rules), gating->rules.len - 1), diag);
}

int gating_status(const struct gating *gating, const struct report *report, struct diag *diag)
{
	static const int statuses[] = {
		[GATE_PASSED] = STATUS_YES,
		[GATE_UNDECIDED] = STATUS_TROUBLE,
		[GATE_FAILED] = STATUS_NO,
	};
	struct buffer findings = { 0 };
	int verdict = gate_judge(&gating->gate, report, &findings, diag);

	for (struct span rest = buffer_span(&findings), line; span_next_line(&rest, &line);)
		cli_note("%.*s", (int)line.len, line.ptr);
	buffer_free(&findings);
	return verdict < 0 ? -1 : statuses[verdict];
}

void gating_free(struct gating *gating)
{
	buffer_free(&gating->rules);
	gate_free(&gating->gate);
}
