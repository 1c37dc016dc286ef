#include "verbs.h"

#include <sys/stat.h>

#include "cells.h"
#include "graph/lines.h"
#include "graph/query.h"
#include "io/escape.h"

enum { TAB_WIDTH = 8, LINES_BEFORE = 2 /* shown if the first line is unknown */ };

static const char *source_directory;

/* A graph may name anything, and a device or a pipe must not be read. */
static bool is_regular_file(struct buffer *path)
{
	struct stat status;

	return stat(buffer_text(path), &status) == 0 && S_ISREG(status.st_mode);
}

/* Tries ever shorter ends of the file's path in the source directory, or else the path itself. */
static bool find_source(struct span file, struct buffer *path)
{
	struct span rest = file, first;

	while (source_directory && rest.len > 0) {
		path->len = 0;
		buffer_printf(path, "%s/", source_directory);
		buffer_add(path, rest);
		if (is_regular_file(path))
			return true;
		span_next(&rest, '/', &first);
	}
	path->len = 0;
	buffer_add(path, span_starts(file, SPAN("/")) ? SPAN("") : SPAN("./"));
	buffer_add(path, file);
	return !source_directory && is_regular_file(path);
}

/* Leaves *text empty, with a note, unless the file is there and has that many lines. */
static void read_source(struct span file, uint32_t last_line, struct buffer *text)
{
	struct buffer path = { 0 };
	struct diag diag = { 0 };
	struct input in;
	struct span line;
	int rc = 0;

	if (!find_source(file, &path)) {
		cli_note("no source for %.*s; --source DIR says where it is", SPAN_SHOWN(file));
	} else if ((rc = input_open(&in, buffer_text(&path), &diag)) == 0) {
		while (in.line < last_line && (rc = input_line(&in, &line, &diag)) > 0) {
			buffer_add(text, line);
			buffer_add_char(text, '\n');
		}
		if (rc == 0 && in.line < last_line)
			rc = diag_file(&diag, in.name,
				       "has no line %" PRIu32 ", so it is not what was profiled",
				       last_line);
		input_close(&in);
	}
	if (rc < 0) {
		cli_note("%s", diag.text);
		text->len = 0;
	}
	buffer_free(&path);
}

static void add_source(struct table *t, struct span source)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < source.len; i++)
		if (source.ptr[i] == '\t' && t->format == TABLE_TEXT)
			buffer_add_repeated(&text, ' ', TAB_WIDTH - text.len % TAB_WIDTH);
		else
			buffer_add_char(&text, source.ptr[i]);
	table_take_text(t, &text);
}

static void add_weight(struct table *t, const struct graph_column *column, int64_t weight)
{
	if (weight == 0 && t->format == TABLE_TEXT) {
		table_add_text(t, SPAN("."));
		table_add_text(t, SPAN("."));
	} else {
		table_add_weight(t, column, weight);
	}
}

static void add_line(struct table *t, const struct request *r, const struct line_weight *line,
		     struct span source)
{
	add_weight(t, &r->graph.columns[r->column], line->self);
	add_weight(t, &r->graph.columns[r->column], line->total);
	table_add_integer(t, line->line);
	add_source(t, source);
	if (r->format != TABLE_TEXT)
		table_add_text(t, graph_string(&r->graph, line->file));
}

/*
 * Adds the weighed lines of one file, and the source from the function's start to the last of them.
 * A graph does not say where a function ends, so what follows could be another's.
 */
static void add_file(struct table *t, const struct request *r, const struct line_weight *next,
		     const struct line_weight *end)
{
	struct line_weight plain = { .file = next->file };
	struct span file = graph_string(&r->graph, next->file), rest, source;
	struct buffer text = { 0 };
	uint32_t first = 0;

	if (file.len > 0 && end[-1].line > 0)
		read_source(file, end[-1].line, &text);
	if (next->line == 0)
		add_line(t, r, next++, SPAN(""));
	if (next < end && next->first_line != 0)
		first = MIN(next->first_line, next->line);
	else if (next < end)
		first = next->line - MIN(next->line, LINES_BEFORE);
	rest = buffer_span(&text);
	for (plain.line = 1; span_next(&rest, '\n', &source); plain.line++)
		if (plain.line >= first)
			add_line(t, r, next < end && next->line == plain.line ? next++ : &plain,
				 source);
	for (; next < end; next++)
		add_line(t, r, next, SPAN(""));
	t->cells.failed |= text.failed;
	buffer_free(&text);
}

/* Text has a table for each file, under its name. */
static void add_files(struct request *r, const line_weights *lines)
{
	static const struct table_column columns[] = {
		{ .name = "self" },  { .name = "self_share", .not_in_tsv = true },
		{ .name = "total" }, { .name = "total_share", .not_in_tsv = true },
		{ .name = "line" },  { .name = "source", .left_aligned = true },
		{ .name = "file" },
	};
	bool is_text = r->format == TABLE_TEXT;
	struct table table = { .format = r->format,
			       .columns = columns,
			       .column_count = COUNT_OF(columns) - is_text };

	for (size_t first = 0, end = 0; first < lines->len; first = end) {
		struct span file = graph_string(&r->graph, lines->at[first].file);

		while (end < lines->len && lines->at[end].file == lines->at[first].file)
			end++;
		add_file(&table, r, lines->at + first, lines->at + end);
		if (!is_text)
			continue;
		buffer_add_repeated(&r->out, '\n', first > 0);
		escape_visible(&r->out, file.len > 0 ? file : SPAN("(unknown file)"));
		buffer_add_char(&r->out, '\n');
		table_finish(&table, &r->out);
	}
	if (!is_text)
		table_finish(&table, &r->out);
}

static int run(struct request *r, struct diag *diag)
{
	struct path_nodes nodes = { 0 };
	line_weights lines = { 0 };
	int status = query_known_nodes(&r->graph, span_of(r->args[0]), r->exact, &nodes, diag);

	if (status >= 0)
		status = lines_weigh(&r->graph, r->column, &nodes.last, &lines, diag);
	if (status == 0)
		add_files(r, &lines);
	if (status == 0 && lines.len == 0) {
		cli_note("no sample contains '%s'", r->args[0]);
		status = STATUS_NO;
	}
	vec_free(&nodes.last);
	vec_free(&lines);
	return status;
}

static void set_option(int option, const char *argument)
{
	(void)option;
	source_directory = argument;
}

const struct verb lines_verb = {
	.name = "lines",
	.operands = "GRAPH PATH",
	.summary = "a function's source with weights, in a context",
	.help = "Show the weight of each line of the last function of PATH, where the frames before\n"
		"it called it.\n\n"
		"  --source DIR        find source files there, and not at the graph's paths\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_EXACT,
	.least_args = 1,
	.most_args = 1,
	.options =
		(const struct option[]){ { "source", required_argument, NULL, OPTION_OWN }, { 0 } },
	.set_option = set_option,
	.run = run,
};
