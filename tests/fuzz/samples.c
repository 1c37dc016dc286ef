/* Any bytes as stacks, folded and as a graph. That graph must be valid. */
#include "fuzz.h"
#include "graph/verify.h"
#include "profile/folder.h"
#include "support/graphs.h"

static void check_graph(struct span content, const struct format *from)
{
	struct buffer image = { 0 };
	struct diag diag = { 0 };
	struct graph g;

	if (graphs_convert(&content, 1, from, &image, &diag) < 0) {
		require(diag.text[0] != '\0');
	} else {
		require_ok(graph_load(&g, "out", buffer_span(&image), &diag));
		for (const struct verify_step *step = verify_steps; step->name; step++)
			require_ok(step->run(&g, &diag) - 1);
		graph_close(&g);
	}
	buffer_free(&image);
}

/* The bits of `choice` are the options. */
static void fold(struct span content, const struct format *from, uint64_t choice)
{
	const struct read_options reading = { .from = from,
					      .names_only = choice & 1,
					      .skip_bad = choice & 2,
					      .drop_waiting = choice & 4,
					      .two_weights = true,
					      .fractions = true,
					      .offsets = choice & 8 ? OFFSETS_KEPT
								    : OFFSETS_CUSTOMARY };
	const struct fold_options folding = { .root = (enum fold_root)(choice >> 4 & 3),
					      .place = choice & 1 ? FOLD_PLACE_NONE
								  : FOLD_PLACE_FILE,
					      .mark_kernel = true,
					      .addresses = choice & 64,
					      .no_modules = choice & 128,
					      .fold_recursion = choice & 256 };
	struct buffer text = { 0 };
	struct diag diag = { 0 };
	struct folder folder;
	struct input in;

	require_ok(folder_init(&folder, &folding, &diag));
	if (input_open_memory(&in, "in", content, &diag) == 0) {
		if (format_read_input(&in, &reading, &folder.sink, &diag) < 0)
			require(diag.located);
		else if (folded_stacks_write(&folder.stacks, &text, &diag) == 0)
			require((text.len == 0) == folded_stacks_is_empty(&folder.stacks));
		input_close(&in);
	}
	buffer_free(&text);
	folder_free(&folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span content = fuzz_span(data, size);
	const struct format *from = NULL;
	struct diag diag = { 0 };

	if (fuzz_format())
		require((from = format_named(fuzz_format(), &diag)) != NULL);
	if (from)
		from->recognise(content);
	check_graph(content, from);
	fold(content, from, hash_bytes(content));
	return 0;
}
