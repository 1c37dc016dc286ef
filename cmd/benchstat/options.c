#include "options.h"

#include "base/util.h"
#include "cli.h"
#include "flags.h"

static const char synopsis[] =
	"Usage: benchstat [FLAGS] [LABEL=]FILE...\n"
	"       benchstat -size [FLAGS] OLD NEW\n"
	"Summarise benchmark results, and compare each column with the first. A FILE is in Go's\n"
	"format, or from hyperfine, Google Benchmark, BenchmarkDotNet, perf stat -x or size, or\n"
	"holds columns of numbers; - is stdin.\n"
	"\n";

/* The flags that are checked once all are known. NULL if they were not given. */
struct words {
	const char *format, *sort, *symbols;
};

static int parse_flags(struct options *o, struct words *w, int argc, char **argv)
{
	const struct flag flags[] = {
		{ "table", "KEYS", "what sets tables apart (.config)", .text = &o->grouping.table },
		{ "row", "KEYS", "what sets rows apart (.fullname)", .text = &o->grouping.row },
		{ "col", "KEYS", "what sets columns apart (.file)", .text = &o->grouping.column },
		{ "ignore", "KEYS", "what may vary within a cell", .text = &o->grouping.ignore },
		{ "filter", "QUERY", "use only the results that match",
		  .text = &o->grouping.filter },
		{ "alpha", "P", "the level of significance (0.05)", .real = &o->analysis.alpha },
		{ "confidence", "P", "the level of intervals (0.95)",
		  .real = &o->analysis.confidence },
		{ "correction", "METHOD", "holm or none, for many comparisons",
		  .text = &o->gating.correction },
		{ "format", "FORMAT", "text, csv, markdown, json or svg", .text = &w->format },
		{ "intervals", NULL, "show an interval on each change", .on = &o->view.intervals },
		{ "changed", NULL, "show only the rows that changed", .on = &o->view.changed_only },
		{ "sort", "ORDER", "worst or best change first", .text = &w->sort },
		{ "ascii", NULL, "print only ASCII", .on = &o->view.ascii },
		{ "fail-if", "RULE", "status 1 on a regression, as in 'sec/op>2%'",
		  .list = &o->gating.rules },
		{ "strict", NULL, "pass only if the intervals keep the rules",
		  .on = &o->gating.gate.strict },
		{ "size", NULL, "compare two ELF files or directories", .on = &o->size },
		{ "sections", "LIST", "with -size: which, or all (.text)", .text = &o->sections },
		{ "symbols", "N", "with -size: the N that changed most", .text = &w->symbols },
	};
	const struct flag_set set = { synopsis, flags, COUNT_OF(flags) };
	int first = flags_parse(&set, argc, argv);

	if (first == argc) {
		flags_usage(&set, stderr);
		exit(STATUS_TROUBLE);
	}
	return first;
}

static int choose_output(struct options *o, const struct words *w, struct diag *diag)
{
	static const char *const orders[] = { "none", "worst", "best", NULL };
	static const char *const formats[] = { "text", "csv", "markdown", "json", "svg", NULL };
	static renderer *const renderers[] = { render_text, render_csv, render_markdown,
					       render_json, render_svg };
	const struct grouping_options *g = &o->grouping;

	if (w->sort)
		o->view.order = (enum row_order)cli_choice("-sort", w->sort, orders);
	if (w->format)
		o->render = renderers[cli_choice("-format", w->format, formats)];
	else if (!o->size || g->table || g->row || g->column || w->sort || o->view.changed_only)
		o->render = render_text;
	o->analysis.ratio_intervals =
		o->view.intervals || o->render == render_json || o->render == render_svg;
	if (w->symbols)
		o->symbols = cli_number("-symbols", w->symbols, 0, UINT32_MAX);
	if (!o->size && (w->symbols || o->sections))
		return diag_set(diag, "-sections and -symbols need -size");
	if (o->symbols > 0 && o->render && o->render != render_text)
		return diag_set(diag, "-symbols can be shown only as text");
	if (o->size && o->input_count != 2)
		return diag_set(diag, "-size compares OLD and NEW, two files or two directories");
	return 0;
}

static void set_default(const char **text, const char *value)
{
	if (!*text)
		*text = value;
}

static int check_level(const char *flag, double level, struct diag *diag)
{
	return level >= 0 && level <= 1 ? 0 : diag_set(diag, "%s must be in range [0, 1]", flag);
}

int options_parse(struct options *o, int argc, char **argv, struct diag *diag)
{
	struct words words = { 0 };
	int first;

	*o = (struct options){ .analysis = { .alpha = 0.05, .confidence = 0.95 } };
	first = parse_flags(o, &words, argc, argv);
	o->inputs = argv + first;
	o->input_count = (size_t)(argc - first);
	if (check_level("-alpha", o->analysis.alpha, diag) < 0 ||
	    check_level("-confidence", o->analysis.confidence, diag) < 0 ||
	    choose_output(o, &words, diag) < 0)
		return -1;
	o->pairs_lone_names = !o->grouping.row && !o->grouping.column && !o->grouping.filter;
	set_default(&o->grouping.table, ".config");
	set_default(&o->grouping.row, ".fullname");
	set_default(&o->grouping.column, ".file");
	set_default(&o->grouping.ignore, "");
	set_default(&o->grouping.filter, "*");
	set_default(&o->sections, ".text");
	return gating_prepare(&o->gating, &o->analysis, diag);
}
