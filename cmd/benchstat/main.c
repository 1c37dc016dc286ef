/* benchstat: compares measurements. */
#include "base/util.h"
#include "cli.h"
#include "flags.h"
#include "inputs.h"
#include "io/output.h"
#include "render.h"

static const char synopsis[] =
	"Usage: benchstat [FLAGS] [LABEL=]FILE...\n"
	"Summarise benchmark results, and compare each file with the first. - is standard input.\n"
	"\n";

struct options {
	struct grouping_options grouping;
	struct analysis_options analysis;
	struct render_options render;
	const char *format;
	char **operands;
	size_t operand_count;
};

static void parse_options(int argc, char **argv, struct options *o)
{
	const struct flag flags[] = {
		{ "table", "KEYS", "a table for each value of KEYS (.config)",
		  .text = &o->grouping.table },
		{ "row", "KEYS", "a row for each value of KEYS (.fullname)",
		  .text = &o->grouping.row },
		{ "col", "KEYS", "a column for each value of KEYS (.file)",
		  .text = &o->grouping.column },
		{ "ignore", "KEYS", "pool results that differ only in KEYS",
		  .text = &o->grouping.ignore },
		{ "filter", "QUERY", "keep only the measurements that match (*)",
		  .text = &o->grouping.filter },
		{ "alpha", "LEVEL", "a change is significant up to this p-value (0.05)",
		  .real = &o->analysis.alpha },
		{ "confidence", "LEVEL", "of the intervals (0.95)",
		  .real = &o->analysis.confidence },
		{ "format", "FORMAT", "text (the default) or csv", .text = &o->format },
	};
	const struct flag_set set = { synopsis, flags, COUNT_OF(flags) };
	int first;

	*o = (struct options){
		.grouping = { "*", ".config", ".fullname", ".file", "" },
		.analysis = { .alpha = 0.05, .confidence = 0.95 },
		.format = "text",
	};
	first = flags_parse(&set, argc, argv);
	o->operands = argv + first;
	o->operand_count = (size_t)(argc - first);
	if (o->operand_count == 0) {
		flags_usage(&set, stderr);
		exit(STATUS_TROUBLE);
	}
}

static int check_level(const char *flag, double level, struct diag *diag)
{
	return level >= 0 && level <= 1 ? 0 : diag_set(diag, "-%s must be in range [0, 1]", flag);
}

static renderer *choose_renderer(const struct options *o, struct diag *diag)
{
	if (strcmp(o->format, "text") == 0)
		return render_text;
	if (strcmp(o->format, "csv") == 0)
		return render_csv;
	diag_set(diag, "-format must be text or csv");
	return NULL;
}

static int show(const struct report *report, renderer *render, const struct options *o,
		struct diag *diag)
{
	struct buffer out = { 0 }, warnings = { 0 };
	int rc = render(report, &o->render, &out, &warnings, diag);

	if (rc == 0 && (rc = output_flush(&out, diag)) == 0)
		fwrite(buffer_span(&warnings).ptr, 1, warnings.len, stderr);
	buffer_free(&out);
	buffer_free(&warnings);
	return rc;
}

static int run(const struct options *o, struct grouping *grouping, struct report *report,
	       struct diag *diag)
{
	uint64_t skipped = 0;
	renderer *render;

	if (check_level("alpha", o->analysis.alpha, diag) < 0 ||
	    check_level("confidence", o->analysis.confidence, diag) < 0 ||
	    !(render = choose_renderer(o, diag)) ||
	    inputs_read(o->operands, o->operand_count, grouping, &skipped, diag) < 0 ||
	    grouping_finish(grouping, report, diag) < 0)
		return -1;
	if (report->table_count == 0)
		return diag_set(diag, "no result matches -filter and the lists of values given");
	if (report_analyse(report, &o->analysis, diag) < 0 || show(report, render, o, diag) < 0)
		return -1;
	return STATUS_YES;
}

int main(int argc, char **argv)
{
	struct report report = { 0 };
	struct grouping *grouping;
	struct options options;
	struct diag diag;
	int status;

	cli_start("benchstat", synopsis, &diag);
	parse_options(argc, argv, &options);
	grouping = grouping_new(&options.grouping, &diag);
	status = grouping ? run(&options, grouping, &report, &diag) : -1;
	arena_free(&report.arena);
	grouping_free(grouping);
	return cli_finish(status, &diag);
}
