#include "verbs.h"

#include "graph/query.h"
#include "io/amount.h"
#include "io/escape.h"
#include "io/output.h"

static int answer(struct request *r, struct query *q, struct span path, struct diag *diag)
{
	struct path_weight found;

	if (query_path(q, path, &found, diag) < 0)
		return -1;
	buffer_add(&r->out, found.sampled ? SPAN("hot\t") : SPAN("cold\t"));
	buffer_add_i64(&r->out, found.weight);
	buffer_add_char(&r->out, '\t');
	amount_add_fraction(&r->out, found.weight, r->graph.columns[r->column].magnitude);
	buffer_add_char(&r->out, '\t');
	escape_tsv(&r->out, path);
	buffer_add_char(&r->out, '\n');
	return found.sampled ? STATUS_YES : STATUS_NO;
}

/* Says why paths were cold, where the cause may be a mistake. */
static void note_misses(const struct request *r, const struct query_misses *misses,
			const char *what)
{
	if (misses->count == 1)
		cli_note("%s has %s '%.*s', which counts as cold", r->graph.name, what,
			 SPAN_SHOWN(misses->first));
	else if (misses->count > 1)
		cli_note("%s has %s '%.*s' and %zu more, which count as cold", r->graph.name, what,
			 SPAN_SHOWN(misses->first), misses->count - 1);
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

static int answer_lines(struct request *r, struct query *q, struct input *in, struct diag *diag)
{
	struct span line;
	int rc;

	while ((rc = input_line(in, &line, diag)) > 0) {
		line = span_trim(line);
		if (line.len > 0 && answer(r, q, line, diag) < 0) {
			struct diag ignored;

			output_flush(&r->out, &ignored); /* the answers so far are right */
			return diag_locate(diag, DIAG_LINE, in->name, in->line);
		}
		/* A coprocess waits for this answer before it sends the next path. */
		if (!input_line_ready(in) && output_flush(&r->out, diag) < 0)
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
	int status;

	query_init(&q, &r->graph, r->column, r->exact);
	status = r->arg_count > 0 ? answer_arguments(r, &q, diag) : answer_stdin(r, &q, diag);
	note_misses(r, &q.unknown, "no function for");
	note_misses(r, &q.without_lines, "no line numbers for");
	query_free(&q);
	return status;
}

const struct verb path_verb = {
	.name = "path",
	.operands = "GRAPH [PATH...]",
	.summary = "is each call path hot or cold?",
	.help = "Say whether each call path is hot or cold. With none, read one a line from stdin.\n"
		"Status: 0 if all PATH arguments are hot, 1 if one is cold, 2 on trouble.\n\n",
	.shared = TAKES_COLUMN | TAKES_EXACT,
	.most_args = SIZE_MAX,
	.run = run,
};
