/* benchstat: compare measurements. */
#include <stdio.h>

#include "base/memory.h"
#include "cells.h"
#include "cli.h"
#include "inputs.h"
#include "io/output.h"
#include "options.h"
#include "size_lines.h"

struct run {
	struct options options;
	struct grouping *grouping;
	struct size_files sizes;
	struct report report;
	struct buffer out, warnings;
};

static int read_sizes(struct run *r, struct diag *diag)
{
	const char *const roots[SIZE_SIDES] = { r->options.inputs[0], r->options.inputs[1] };

	if (size_files_load(&r->sizes, roots, r->options.sections, diag) < 0)
		return -1;
	for (enum size_side side = SIZE_OLD; side < SIZE_SIDES; side++) {
		struct span label = side == SIZE_OLD ? SPAN("old") : SPAN("new");
		struct record_sink *sink = grouping_start_input(r->grouping, label, diag);

		if (!sink || size_files_feed(&r->sizes, side, sink, diag) < 0)
			return -1;
	}
	return 0;
}

static int show(struct run *r, struct diag *diag)
{
	const struct options *o = &r->options;

	if (!o->render)
		size_lines_of_report(&r->out, &r->report);
	else if (o->render(&r->report, &o->view, &r->out, &r->warnings, diag) < 0)
		return -1;
	if (o->symbols > 0 && size_lines_of_symbols(&r->out, &r->sizes, o->symbols, diag) < 0)
		return -1;
	if (!o->render || o->symbols > 0)
		cell_keep_ascii(&r->out, &(struct view){ .options = &o->view }, 0, ASCII_BACKSLASH);
	if (output_flush(&r->out, diag) < 0)
		return -1;
	fwrite(buffer_span(&r->warnings).ptr, 1, r->warnings.len, stderr);
	return 0;
}

static int compare(struct run *r, struct diag *diag)
{
	const struct options *o = &r->options;
	bool gated = gating_is_on(&o->gating);

	r->grouping = grouping_new(&o->grouping, diag);
	if (!r->grouping ||
	    (o->size ? read_sizes(r, diag) : inputs_read(o, r->grouping, diag)) < 0 ||
	    grouping_finish(r->grouping, &r->report, diag) < 0)
		return -1;
	if (r->report.table_count == 0)
		return diag_set(diag, "no result matches -filter and the lists of values given");
	if ((gated && gate_check_units(&o->gating.gate, &r->report, diag) < 0) ||
	    report_analyse(&r->report, &o->analysis, diag) < 0 || show(r, diag) < 0)
		return -1;
	return gated ? gating_status(&o->gating, &r->report, diag) : STATUS_YES;
}

int main(int argc, char **argv)
{
	struct run r = { 0 };
	struct diag diag;
	int status;

	cli_start("benchstat", "", &diag);
	memory_prefer_huge_heap();
	status = options_parse(&r.options, argc, argv, &diag) < 0 ? -1 : compare(&r, &diag);
	gating_free(&r.options.gating);
	grouping_free(r.grouping);
	size_files_free(&r.sizes);
	arena_free(&r.report.arena);
	buffer_free(&r.out);
	buffer_free(&r.warnings);
	return cli_finish(status, &diag);
}
