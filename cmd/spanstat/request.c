#include "request.h"

#include <stdio.h>

#include "base/real.h"
#include "cli.h"
#include "io/amount.h"

const char request_usage[] =
	"usage: spanstat [OPTIONS] [FILE...]\n"
	"Print statistics of timed scopes, those with the most exclusive time first.\n"
	"\n"
	"  -b, --by LIST         one row for each name (the default), path, thread or file,\n"
	"                        or for each combination, as in name,thread\n"
	"  -k, --key KEY[@SCOPE] one row for each value of a key-value or trace argument,\n"
	"                        which nested scopes inherit; may be repeated\n"
	"  -m, --measure LIST    real (the default), user, system, switches, or all\n"
	"  -c, --columns LIST    count, total, exclusive, share, mean, median, sd, min, max,\n"
	"                        sum, percentiles such as p99.9, or all\n"
	"  -s, --sort COLUMN     largest first by this column, or by label\n"
	"  -n, --limit N         print N rows; 0 for all; text has 40 by default\n"
	"  --match REGEX         print only the rows with a label that matches\n"
	"  --split[=AT]          sum the rows up as the large ones and the long tail, parted\n"
	"                        at their mean, or at a share or time such as 1% or 50ms\n"
	"  --format FORMAT       text, tsv, csv, json, or bench for benchstat, with one\n"
	"                        sample for each FILE\n"
	"  --header              name the columns of TSV in a first line\n"
	"  --from FORMAT         the format of the input, if its content does not tell\n"
	"  --skip-bad            use what can be saved of a damaged or cut-off input\n"
	"  -o, --output OUT      write OUT, not stdout\n"
	"  -q, --quiet           print no warnings\n"
	"\n"
	"A FILE is an evobench log or a Chrome trace, such as clang -ftime-trace writes; plain,\n"
	"gzip or zstd. A directory stands for all such files under it. No FILE, or -, is stdin.\n";

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_FROM,
	OPTION_HEADER,
	OPTION_MATCH,
	OPTION_SKIP_BAD,
	OPTION_SPLIT,
};

static const struct option option_table[] = {
	{ "by", required_argument, NULL, 'b' },
	{ "columns", required_argument, NULL, 'c' },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "header", no_argument, NULL, OPTION_HEADER },
	{ "key", required_argument, NULL, 'k' },
	{ "limit", required_argument, NULL, 'n' },
	{ "match", required_argument, NULL, OPTION_MATCH },
	{ "measure", required_argument, NULL, 'm' },
	{ "output", required_argument, NULL, 'o' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "skip-bad", no_argument, NULL, OPTION_SKIP_BAD },
	{ "sort", required_argument, NULL, 's' },
	{ "split", optional_argument, NULL, OPTION_SPLIT },
	CLI_OPTIONS_END,
};

enum { TEXT_ROWS = 40 };

const char *const measure_names[] = { "real", "user", "system", "switches", "all", NULL };
static const char *const facet_kinds[] = { "name", "path", "thread", "file", NULL };
static const char *const formats[] = { "text", "tsv", "json", "csv", "bench", NULL };
static const char *const statistics[] = { "count", "exclusive", "share",  "total",
					  "sum",   "mean",	"median", "sd" };

/* The options that can be settled only once all are known. */
struct choices {
	const char *columns, *sort;
	bool has_limit;
};

static void add_facet(struct request *r, struct facet facet, const char *name)
{
	if (r->summary.facet_count == MAX_FACETS)
		cli_usage_error("--by and --key take at most %d things together", MAX_FACETS);
	for (size_t i = 0; i < r->summary.facet_count; i++)
		if (r->summary.facets[i].kind == facet.kind && strcmp(r->facet_names[i], name) == 0)
			return;
	r->facet_names[r->summary.facet_count] = name;
	r->summary.facets[r->summary.facet_count++] = facet;
}

static void add_key(struct request *r, const char *text)
{
	struct facet facet = { FACET_KEY, span_of(text), SPAN("") };

	if (!span_starts(facet.key, SPAN("@")))
		span_cut(facet.key, '@', &facet.key, &facet.scope);
	add_facet(r, facet, text);
}

static void add_facets(struct request *r, char *list)
{
	for (const char *word; (word = strsep(&list, ","));) {
		int kind = cli_choice("--by", word, facet_kinds);

		add_facet(r, (struct facet){ .kind = (enum facet_kind)kind }, facet_kinds[kind]);
	}
}

static void add_measures(struct request *r, char *list)
{
	for (const char *word; (word = strsep(&list, ","));) {
		int measure = cli_choice("--measure", word, measure_names);

		r->wants_all_measures |= measure == MEASURES;
		r->summary.measures |= measure == MEASURES ? ALL_MEASURES : 1U << measure;
	}
}

static bool rows_are_scopes(const struct request *r)
{
	for (size_t i = 0; i < r->summary.facet_count; i++)
		if (r->summary.facets[i].kind <= FACET_PATH)
			return true;
	return false;
}

static struct heading parse_column(struct request *r, struct span name)
{
	struct heading column = { STATISTIC_COUNT, 0, "" };
	double percent = span_equal(name, SPAN("max")) ? 100 : 0;

	while (column.statistic < STATISTIC_PERCENTILE &&
	       !span_equal(name, span_of(statistics[column.statistic])))
		column.statistic++;
	if (column.statistic == STATISTIC_PERCENTILE && percent == 0 &&
	    !span_equal(name, SPAN("min")) &&
	    !(span_starts(name, SPAN("p")) && name.len < sizeof column.name &&
	      real_parse(span_from(name, 1), &percent) == REAL_OK && percent >= 0 &&
	      percent <= 100))
		cli_usage_error("unknown column '%.*s'; the columns are count, total, exclusive, "
				"share, mean, median, sd, min, max, sum, and p0 to p100",
				SPAN_SHOWN(name));
	if (column.statistic > STATISTIC_SHARE && !rows_are_scopes(r))
		cli_usage_error("the column %.*s needs rows of one scope each; add --by name",
				SPAN_SHOWN(name));
	column.percentile = (uint32_t)(percent * SPREAD_WHOLE / 100 + 0.5);
	memcpy(column.name, name.ptr, name.len);
	r->summary.keep_values |= column.statistic >= STATISTIC_MEAN;
	return column;
}

static const char *choose_columns(const struct request *r, const char *list)
{
	bool for_people = !list && r->format == TABLE_TEXT;

	if (list && strcmp(list, "all") != 0)
		return list;
	if (r->split.kind != SPLIT_NONE)
		return "exclusive";
	if (!list && r->as_benchmarks)
		return rows_are_scopes(r) ? "mean,total,exclusive" : "exclusive";
	if (!rows_are_scopes(r))
		return for_people ? "exclusive,share,count" : "count,exclusive,share";
	return for_people ? "exclusive,share,total,count,median,p99"
			  : "count,total,exclusive,share,mean,median,sd,min,p90,p99,max";
}

static void settle(struct request *r, const struct choices *choices)
{
	struct span list, name;

	if (r->split.kind != SPLIT_NONE &&
	    (choices->columns || choices->sort || choices->has_limit))
		cli_usage_error("--split does not go with --columns, --sort or --limit");
	if (r->summary.facet_count == 0)
		add_facet(r, (struct facet){ .kind = FACET_NAME }, facet_kinds[FACET_NAME]);
	if (r->summary.measures == 0)
		r->summary.measures = 1 << MEASURE_REAL;
	if (r->split.kind == SPLIT_AT_TIME && r->summary.measures >> MEASURE_SWITCHES)
		cli_usage_error("switches cannot be split at a time; give a share or a count");
	if (r->split.kind == SPLIT_AT_COUNT && r->summary.measures != 1 << MEASURE_SWITCHES)
		cli_usage_error("--split needs a unit: %%, ns, us, ms or s");
	for (list = span_of(choose_columns(r, choices->columns)); span_next(&list, ',', &name);) {
		if (r->column_count == MAX_COLUMNS)
			cli_usage_error("--columns takes at most %d columns", MAX_COLUMNS);
		r->columns[r->column_count++] = parse_column(r, name);
	}
	if (r->column_count == 0)
		cli_usage_error("--columns needs a column");
	name = span_of(choices->sort ? choices->sort : "exclusive");
	r->sorts_by_label = span_equal(name, SPAN("label"));
	r->columns[r->column_count] = parse_column(r, r->sorts_by_label ? SPAN("count") : name);
	if (!choices->has_limit && r->format == TABLE_TEXT && !r->as_benchmarks)
		r->limit = TEXT_ROWS;
	if (r->limit == 0)
		r->limit = SIZE_MAX;
}

static struct split parse_split(const char *text)
{
	char *unit;
	double value = strtod(text, &unit);
	struct split split = { SPLIT_AT_TIME, amount_nanoseconds_in(unit) };

	if (strcmp(unit, "%") == 0)
		split = (struct split){ SPLIT_AT_SHARE, 0.01 };
	else if (*unit == '\0')
		split = (struct split){ SPLIT_AT_COUNT, 1 };
	if (unit == text || split.at == 0 || !(value >= 0 && value * split.at < 9e18))
		cli_usage_error("--split takes a share or a time, such as 1%% or 50ms, not '%s'",
				text);
	split.at *= value;
	return split;
}

static int set_long_option(struct request *r, int option, struct diag *diag)
{
	int format;

	switch (option) {
	case OPTION_FORMAT:
		format = cli_choice("--format", optarg, formats);
		r->as_benchmarks = format > TABLE_CSV;
		r->format = r->as_benchmarks ? TABLE_TEXT : (enum table_format)format;
		return 0;
	case OPTION_FROM:
		return (r->read.from = format_of_spans_named(optarg, diag)) ? 0 : -1;
	case OPTION_MATCH:
		pattern_free(r->match);
		r->match = pattern_compile(span_of(optarg), PATTERN_ANYWHERE, diag);
		return r->match ? 0 : -1;
	case OPTION_SPLIT:
		r->split = optarg ? parse_split(optarg) : (struct split){ SPLIT_AT_MEAN, 0 };
		return 0;
	case OPTION_HEADER:
		r->with_header = true;
		return 0;
	default:
		r->read.skip_bad = true;
		return 0;
	}
}

int request_parse(struct request *r, int argc, char **argv, struct diag *diag)
{
	struct choices choices = { 0 };

	*r = (struct request){ 0 };
	for (int option;
	     (option = cli_option(argc, argv, "b:c:k:m:n:o:qs:", option_table)) != -1;) {
		switch (option) {
		case 'b':
			add_facets(r, optarg);
			break;
		case 'c':
			choices.columns = optarg;
			break;
		case 'k':
			add_key(r, optarg);
			break;
		case 'm':
			add_measures(r, optarg);
			break;
		case 'n':
			r->limit = cli_number("--limit", optarg, 0, UINT32_MAX);
			choices.has_limit = true;
			break;
		case 'o':
			r->output = optarg;
			break;
		case 'q':
			diag->on_warning = NULL;
			break;
		case 's':
			choices.sort = optarg;
			break;
		default:
			if (set_long_option(r, option, diag) < 0)
				return -1;
		}
	}
	settle(r, &choices);
	return 0;
}
