#include "inputs.h"

#include <stdio.h>

#include "cli.h"
#include "formats/formats.h"
#include "io/escape.h"

/* A reader's warnings start with their place, and as in Go's they do not name the program. */
static void print_bare(struct diag *diag, const char *text)
{
	struct buffer line = { 0 };

	(void)diag;
	escape_visible(&line, span_of(text));
	fprintf(stderr, "%s\n", buffer_text(&line));
	buffer_free(&line);
}

/* Adds the label and returns the path. A path given twice with no label is told apart by "#N". */
static const char *label_operand(char *const *operands, size_t count, size_t at,
				 struct buffer *label)
{
	const char *operand = operands[at], *equals = strchrnul(operand, '=');
	size_t before = 0, uses = 0;

	buffer_add(label, (struct span){ operand, (size_t)(equals - operand) });
	if (*equals)
		return equals + 1;
	for (size_t i = 0; i < count; i++)
		if (strcmp(operands[i], operand) == 0) {
			before += i < at;
			uses++;
		}
	if (uses > 1)
		buffer_printf(label, "#%zu", before);
	return operand;
}

static int read_path(const char *path, struct record_sink *sink, struct diag *diag)
{
	void (*on_warning)(struct diag *, const char *) = diag->on_warning;
	struct input in;
	int rc;

	if (input_open(&in, path, diag) < 0)
		return -1;
	in.name = path;
	diag->on_warning = print_bare;
	rc = format_read_records(&in, NULL, sink, diag);
	diag->on_warning = on_warning;
	input_close(&in);
	return rc;
}

static int read_operand(const struct options *o, const char *path, struct record_sink *sink,
			const struct grouping *grouping, struct diag *diag)
{
	uint64_t records = grouping_record_count(grouping), skipped = sink->skipped;
	bool gated = gating_is_on(&o->gating);

	if (read_path(path, sink, diag) < 0)
		return -1;
	if (gated && sink->skipped > skipped)
		return diag_file(diag, path,
				 "some results are malformed or failed, so -fail-if cannot judge");
	if (grouping_record_count(grouping) > records)
		return 0;
	if (gated)
		return diag_file(diag, path, "no benchmark results");
	if (o->input_count > 1)
		cli_note("%s: no benchmark results", path);
	return 0;
}

int inputs_read(const struct options *o, struct grouping *grouping, struct diag *diag)
{
	struct buffer label = { 0 }, lone_name = { 0 };
	int rc = 0;

	for (size_t i = 0; i < o->input_count && rc == 0; i++, label.len = 0) {
		const char *path = label_operand(o->inputs, o->input_count, i, &label);
		struct record_sink *sink;

		if (buffer_check(&label, diag) < 0 ||
		    !(sink = grouping_start_input(grouping, buffer_span(&label), diag))) {
			rc = -1;
			break;
		}
		sink->lone_name = o->pairs_lone_names ? &lone_name : NULL;
		rc = read_operand(o, path, sink, grouping, diag);
		sink->lone_name = NULL;
	}
	buffer_free(&label);
	buffer_free(&lone_name);
	if (rc < 0 || grouping_record_count(grouping) > 0)
		return rc;
	return diag_set(diag,
			"no benchmark results in %s; expected lines such as "
			"'BenchmarkName 100 12.5 ns/op'",
			o->input_count > 1 ? "any input" : o->inputs[0]);
}
