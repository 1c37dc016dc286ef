#include "verbs.h"

#include "graph/container.h"
#include "graph/verify.h"

static void add_row(struct table *t, const char *part, bool passed, const struct diag *diag)
{
	table_add_text(t, span_of(part));
	table_add_text(t, passed ? SPAN("ok") : SPAN("bad"));
	table_add_text(t, passed ? SPAN("") : span_of(diag->text));
}

/* Returns 1 if all is well, 0 after the first fault, or -1. */
static int check_image(const char *name, struct span image, struct table *t, struct diag *diag)
{
	struct container container;
	struct graph g;
	int rc = container_open(&container, name, image, diag) == 0;

	add_row(t, "checksums", rc, diag);
	if (!rc)
		return 0;
	rc = graph_load(&g, name, image, diag) == 0;
	add_row(t, "chunks", rc, diag);
	if (!rc)
		return 0;
	for (const struct verify_step *step = verify_steps; step->name && rc > 0; step++) {
		rc = step->run(&g, diag);
		add_row(t, step->name, rc > 0, diag);
	}
	graph_close(&g);
	return rc;
}

static int run(struct request *r, struct diag *diag)
{
	static const struct table_column columns[] = {
		{ .name = "part", .left_aligned = true },
		{ .name = "result", .left_aligned = true },
		{ .name = "detail", .left_aligned = true },
	};
	struct table t = { .format = r->format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) };
	struct span image;
	struct input in;
	int rc;

	if (input_open(&in, r->graph_path, diag) < 0)
		return -1;
	rc = container_read(&in, &image, diag);
	if (rc == 0)
		rc = check_image(in.name, image, &t, diag);
	table_finish(&t, &r->out);
	input_close(&in);
	if (rc < 0)
		return -1;
	return rc > 0 ? STATUS_YES : STATUS_NO;
}

const struct verb check_verb = {
	.name = "check",
	.operands = "GRAPH",
	.summary = "verify the file's checksums and structure",
	.help = "Verify the checksums and the structure of a graph. The status is 1 for a fault.\n\n",
	.shared = TAKES_FORMAT,
	.opens_graph = true,
	.run = run,
};
