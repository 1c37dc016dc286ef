/* symmap: symbols in, source names out. */
#include "base/memory.h"
#include "cli.h"
#include "filters.h"
#include "formats/formats.h"
#include "graph/builder.h"
#include "symbol/rename_sink.h"

static const char usage[] =
	"usage: symmap [OPTIONS] [MAP...] < IN\n"
	"Rename the symbols in folded stacks, a graph or any text. Demangles C++ and\n"
	"Rust, and joins clones such as f.cold to their function.\n"
	"\n"
	"  -e, --exe BINARY  name its addresses, such as ./app(+0x2bc5); may be repeated\n"
	"  --params          show the parameter types of C++ functions\n"
	"  --keep-clones     keep suffixes such as .cold and .isra.0\n"
	"  --from KIND       text, folded, folded-plain, diff or graph\n"
	"\n"
	"A MAP is Spinel's app.symbols.json, or lines of SYMBOL NAME and /PATTERN/ BUCKET.\n";

enum { OPTION_FROM = OPTION_OWN, OPTION_PARAMS, OPTION_KEEP_CLONES };

struct map_file {
	const char *path;
	uint32_t first, end; /* of its entries */
};

struct options {
	VEC(struct map_file) text_maps;
	struct name_map map;
	struct backtrace_binaries binaries;
	struct rename_options rename;
	int kind; /* -1 to tell it from the content */
};

static int read_map(struct options *o, const char *path, struct diag *diag)
{
	struct map_file file = { .path = path, .first = name_map_entry_count(&o->map) };
	struct input in;
	int rc;

	if (strcmp(path, "-") == 0)
		cli_usage_error("stdin holds what is to be renamed, so a map must be a file");
	if (input_open(&in, path, diag) < 0)
		return -1;
	rc = name_map_read(&o->map, &in, diag);
	input_close(&in);
	file.end = name_map_entry_count(&o->map);
	if (rc == NAME_MAP_COLUMNS && file.end > file.first)
		return vec_push(&o->text_maps, file, diag);
	return rc < 0 ? -1 : 0;
}

static int parse_options(int argc, char **argv, struct options *o, struct diag *diag)
{
	static const char *const kinds[] = {
		"text", "folded", "folded-plain", "diff", "graph", NULL
	};
	static const struct option table[] = {
		{ "exe", required_argument, NULL, 'e' },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "params", no_argument, NULL, OPTION_PARAMS },
		{ "keep-clones", no_argument, NULL, OPTION_KEEP_CLONES },
		CLI_OPTIONS_END,
	};

	for (int option; (option = cli_option(argc, argv, "e:", table)) != -1;) {
		if (option == OPTION_FROM)
			o->kind = cli_choice("--from", optarg, kinds);
		else if (option == OPTION_PARAMS)
			o->rename.with_parameters = true;
		else if (option == OPTION_KEEP_CLONES)
			o->rename.keep_clones = true;
		else if (backtrace_add_binary(&o->binaries, optarg, diag) < 0)
			return -1;
	}
	for (int i = optind; i < argc; i++)
		if (read_map(o, argv[i], diag) < 0)
			return -1;
	o->rename.map = &o->map;
	o->rename.binaries = o->binaries.all.len > 0 ? &o->binaries : NULL;
	return 0;
}

static int filter_graph(struct input *in, const struct rename_options *options, struct diag *diag)
{
	const struct read_options read = { .from = &graph_format };
	struct graph_builder builder;
	struct rename_sink renamed;
	int rc = graph_builder_init(&builder, diag);

	rename_sink_init(&renamed, options, &builder.sink);
	if (rc == 0)
		rc = format_read_input(in, &read, &renamed.sink, diag);
	if (rc == 0)
		rc = graph_builder_save(&builder, NULL, diag);
	rename_sink_free(&renamed);
	graph_builder_free(&builder);
	return rc;
}

static int filter(const struct options *o, struct diag *diag)
{
	struct input in;
	int kind, rc = -1;

	if (input_open(&in, "-", diag) < 0)
		return -1;
	kind = o->kind >= 0 ? o->kind : detect_input(&in, diag);
	if (kind != INPUT_TEXT)
		memory_prefer_huge_heap();
	if (kind == INPUT_TEXT)
		rc = filter_text(&in, &o->rename, diag);
	else if (kind == INPUT_GRAPH)
		rc = filter_graph(&in, &o->rename, diag);
	else if (kind >= 0)
		rc = filter_folded(&in, &o->rename, (enum input_kind)kind, diag);
	input_close(&in);
	return rc;
}

static void note_unused_maps(const struct options *o)
{
	for (size_t i = 0; i < o->text_maps.len; i++) {
		const struct map_file *file = &o->text_maps.at[i];

		if (!name_map_was_used(&o->map, file->first, file->end))
			cli_note(
				"%s renamed nothing: no symbol of its first column is in the input",
				file->path);
	}
}

int main(int argc, char **argv)
{
	struct options options = { .kind = -1 };
	struct diag diag;
	int rc;

	cli_start("symmap", usage, &diag);
	rc = parse_options(argc, argv, &options, &diag);
	if (rc == 0)
		rc = filter(&options, &diag);
	for (size_t i = 0; rc == 0 && i < options.binaries.all.len; i++)
		if (!options.binaries.all.at[i].is_used)
			cli_note("%s named no address: it has no symbols, or the input has no "
				 "MODULE(+0xOFFSET) whose MODULE is that file",
				 options.binaries.all.at[i].path);
	if (rc == 0)
		note_unused_maps(&options);
	vec_free(&options.text_maps);
	name_map_free(&options.map);
	backtrace_free(&options.binaries);
	return cli_finish(rc, &diag);
}
