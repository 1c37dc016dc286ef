#include "base/memory.h"
#include "verbs.h"

#include "formats/pprof/write.h"
#include "graph/preprofile.h"
#include "graph/replay.h"
#include "io/output.h"
#include "profile/folder.h"

enum export_format { EXPORT_PPROF, EXPORT_FOLDED, EXPORT_PREPROFILE };

static struct {
	enum export_format format;
	const char *output;
} options;

static void set_option(int option, const char *argument)
{
	static const char *const formats[] = { "pprof", "folded", "preprofile", NULL };

	if (option == 'o')
		options.output = argument;
	else
		options.format = (enum export_format)cli_choice("--format", argument, formats);
}

static int replay_column(const struct request *r, struct sink *sink, struct diag *diag)
{
	struct graph_column column = r->graph.columns[r->column];
	struct graph view = r->graph;

	column.is_default = true;
	view.columns = &column;
	view.column_count = 1;
	view.default_column = 0;
	return graph_replay(&view, sink, diag);
}

static int export_pprof(const struct request *r, struct buffer *out, struct diag *diag)
{
	struct gzip_writer gzip = { .out = out };
	struct pprof_writer writer;
	struct profile profile;
	int rc = profile_init(&profile, diag);

	pprof_writer_init(&writer, &profile);
	writer.gzip = &gzip;
	if (rc == 0)
		rc = r->column_name ? replay_column(r, &writer.sink, diag)
				    : graph_replay(&r->graph, &writer.sink, diag);
	gzip_finish(&gzip);
	pprof_writer_free(&writer);
	profile_free(&profile);
	return rc < 0 ? -1 : buffer_check(out, diag);
}

static int export_folded(const struct request *r, struct diag *diag)
{
	struct folder folder;
	int rc = -1;

	if (folder_init(&folder, &(struct fold_options){ 0 }, diag) == 0 &&
	    replay_column(r, &folder.sink, diag) == 0 &&
	    graph_check_unchanged(&r->graph, diag) == 0)
		rc = folded_stacks_save(&folder.stacks, options.output, diag);
	folder_free(&folder);
	return rc;
}

static int export_preprofile(const struct request *r, struct buffer *out, struct diag *diag)
{
	uint32_t column = r->column;

	if (!r->column_name && preprofile_column(&r->graph, &column, diag) < 0)
		return -1;
	return preprofile_write(&r->graph, column, out, diag);
}

static int run(struct request *r, struct diag *diag)
{
	bool is_pprof = options.format == EXPORT_PPROF;
	enum output_kind kind = is_pprof ? OUTPUT_BINARY : OUTPUT_TEXT;
	struct buffer content = { 0 };
	int rc;

	memory_prefer_huge_heap();
	if (output_check(options.output, kind, diag) < 0)
		return -1;
	if (options.format == EXPORT_FOLDED)
		return export_folded(r, diag);
	rc = (is_pprof ? export_pprof : export_preprofile)(r, &content, diag);
	if (rc == 0)
		rc = graph_check_unchanged(&r->graph, diag);
	if (rc == 0)
		rc = output_save(options.output, buffer_span(&content), kind, diag);
	buffer_free(&content);
	return rc;
}

static const struct option option_table[] = {
	{ "format", required_argument, NULL, OPTION_OWN },
	{ "output", required_argument, NULL, 'o' },
	{ 0 },
};

const struct verb export_verb = {
	.name = "export",
	.operands = "GRAPH",
	.summary = "write it as pprof, folded stacks or a preprofile",
	.help = "Write the graph in a format that other tools read.\n"
		"\n"
		"  --format FORMAT     pprof (default), folded, or Go's preprofile\n"
		"  -o, --output OUT    write OUT, not stdout\n",
	.shared = TAKES_COLUMN,
	.options = option_table,
	.letters = "o:",
	.set_option = set_option,
	.run = run,
};
