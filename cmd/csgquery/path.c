#include "verbs.h"

#include "graph/endings.h"
#include "graph/totals.h"
#include "io/amount.h"
#include "io/escape.h"
#include "io/output.h"
#include "thresholds.h"

enum { OPTION_MIN_WEIGHT = OPTION_OWN, OPTION_MIN_SHARE, OPTION_CUMULATIVE };

static struct {
	const char *weight; /* its unit can be checked only against the graph */
	double share, cumulative;
} given = { .cumulative = -1 };

/* The size of weight from which a path is hot. */
static double threshold;

static void set_option(int option, const char *argument)
{
	if (option == OPTION_MIN_WEIGHT)
		given.weight = argument;
	else if (option == OPTION_MIN_SHARE)
		given.share = threshold_share("--min-share", argument);
	else
		given.cumulative = threshold_share("--cumulative", argument);
}

/* Raises the threshold to the lightest of the heaviest calls that hold the cumulative share. */
static int apply_cumulative(const struct request *r, struct diag *diag)
{
	struct endings calls = { 0 };
	int rc = endings_find(&r->graph, r->column, 2, NULL, &calls, diag);

	if (rc == 0) {
		size_t count = endings_covering(&calls, given.cumulative);
		uint64_t least = count ? magnitude_of(calls.list.at[count - 1].weight) : UINT64_MAX;

		threshold = MAX(threshold, (double)least);
	}
	vec_free(&calls.list);
	return rc;
}

static int set_threshold(const struct request *r, struct diag *diag)
{
	const struct graph_column *column = &r->graph.columns[r->column];

	if (given.weight &&
	    threshold_weight("--min-weight", given.weight, column, &threshold, diag) < 0)
		return -1;
	threshold = MAX(threshold, graph_share_of(given.share, (uint64_t)column->magnitude));
	return given.cumulative < 0 ? 0 : apply_cumulative(r, diag);
}

static int answer(struct request *r, struct query *q, struct span path, struct diag *diag)
{
	struct path_weight found;
	bool hot;

	if (query_path(q, path, &found, diag) < 0)
		return -1;
	hot = found.sampled && (double)magnitude_of(found.weight) >= threshold;
	buffer_add(&r->out, hot ? SPAN("hot\t") : SPAN("cold\t"));
	buffer_add_i64(&r->out, found.weight);
	buffer_add_char(&r->out, '\t');
	amount_add_fraction(&r->out, found.weight, r->graph.columns[r->column].magnitude);
	buffer_add_char(&r->out, '\t');
	escape_tsv(&r->out, path);
	buffer_add_char(&r->out, '\n');
	return hot ? STATUS_YES : STATUS_NO;
}

/* Says why paths were cold, where the cause may be a mistake. */
static void note_misses(const struct request *r, const struct query_misses *misses,
			const char *what, const char *hint)
{
	if (misses->count == 1)
		cli_note("%s has %s '%.*s', which counts as cold%s", r->graph.name, what,
			 SPAN_SHOWN(misses->first), hint);
	else if (misses->count > 1)
		cli_note("%s has %s '%.*s' and %zu more, which count as cold%s", r->graph.name,
			 what, SPAN_SHOWN(misses->first), misses->count - 1, hint);
}

static int answer_arguments(struct request *r, struct query *q, struct diag *diag)
{
	int status = STATUS_YES;

	for (size_t i = 0; i < r->arg_count; i++) {
		int rc = answer(r, q, span_trim(span_of(r->args[i])), diag);

		if (rc < 0)
			return -1;
		status = MAX(status, rc);
	}
	return status;
}

static int answer_line(struct request *r, struct query *q, struct span line, struct diag *diag)
{
	if (memchr(line.ptr, '\r', line.len))
		return diag_set(diag,
				"a carriage return within the line; end lines with LF or CRLF");
	return line.len > 0 ? answer(r, q, line, diag) : 0;
}

static int answer_lines(struct request *r, struct query *q, struct input *in, struct diag *diag)
{
	struct span line;
	bool waited = true;
	int rc;

	while ((rc = input_line(in, &line, diag)) > 0) {
		if (waited && graph_check_unchanged(&r->graph, diag) < 0)
			return -1;
		if (answer_line(r, q, span_trim(line), diag) < 0) {
			struct diag ignored;

			output_flush(&r->out, &ignored); /* the answers so far are right */
			return diag_locate(diag, DIAG_LINE, in->name, in->line);
		}
		/* A coprocess waits for this answer before it sends the next path. */
		waited = !input_line_ready(in);
		if (waited && output_flush(&r->out, diag) < 0)
			return -1;
	}
	return rc;
}

static int answer_stdin(struct request *r, struct query *q, struct diag *diag)
{
	struct input in;
	int rc;

	if (strcmp(r->graph_path, "-") == 0)
		return diag_set(diag, "the graph came from stdin, so give the paths as arguments");
	if (input_open(&in, "-", diag) < 0)
		return -1;
	rc = answer_lines(r, q, &in, diag);
	input_close(&in);
	return rc;
}

static int run(struct request *r, struct diag *diag)
{
	struct query q;
	struct buffer near = { 0 };
	int status;

	if (set_threshold(r, diag) < 0)
		return -1;
	query_init(&q, &r->graph, r->column, r->exact);
	status = r->arg_count > 0 ? answer_arguments(r, &q, diag) : answer_stdin(r, &q, diag);
	if (q.unknown.count > 0)
		query_suggest(&q, &near);
	note_misses(r, &q.unknown, "no function for", buffer_text(&near));
	note_misses(r, &q.without_lines, "no line numbers for", "");
	if (r->graph.pruned > 0)
		cli_note("%s is pruned, so a light path may be missing from it and count as cold",
			 r->graph.name);
	buffer_free(&near);
	query_free(&q);
	return status;
}

static const struct option options[] = {
	{ "min-weight", required_argument, NULL, OPTION_MIN_WEIGHT },
	{ "min-share", required_argument, NULL, OPTION_MIN_SHARE },
	{ "cumulative", required_argument, NULL, OPTION_CUMULATIVE },
	{ 0 },
};

const struct verb path_verb = {
	.name = "path",
	.operands = "GRAPH [PATH...]",
	.summary = "is each call path hot or cold?",
	.help = "Say whether each call path is hot or cold. With none, read one a line from stdin.\n"
		"Status: 0 if all PATH arguments are hot, 1 if one is cold, 2 on trouble.\n\n"
		"  --min-weight WEIGHT hot only from that weight, such as 500, 10ms or 4KiB\n"
		"  --min-share SHARE   hot only from that share, such as 1%\n"
		"  --cumulative SHARE  hot only if as heavy as one of the calls that hold that share\n",
	.options = options,
	.set_option = set_option,
	.shared = TAKES_COLUMN | TAKES_EXACT,
	.most_args = SIZE_MAX,
	.run = run,
};
