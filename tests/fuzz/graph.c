/* Any bytes as a graph file. The views must survive it, whether or not it passes verification. */
#include "graph/branches.h"
#include "graph/contexts.h"
#include "graph/diff.h"
#include "graph/endings.h"
#include "graph/lines.h"
#include "graph/outline.h"
#include "graph/preprofile.h"
#include "graph/sieve.h"
#include "graph/targets.h"
#include "graph/verify.h"

#include "formats/pprof/write.h"
#include "fuzz.h"
#include "graph/replay.h"
#include "support/graphs.h"

static bool is_valid(const struct graph *g, struct diag *diag)
{
	for (const struct verify_step *step = verify_steps; step->name; step++)
		if (step->run(g, diag) != 1)
			return false;
	return true;
}

static void view_paths(const struct graph *g, const struct path_nodes *trunk, struct diag *diag)
{
	struct endings endings = { 0 };
	line_weights lines = { 0 };

	for (int walk = trunk ? BRANCH_CALLERS : BRANCH_CALLEES; walk <= BRANCH_TREE; walk++) {
		const struct branch_options options = { .walk = (enum branch_walk)walk,
							.column = g->default_column };
		struct branches branches = { 0 };

		branches_grow(g, trunk, &options, &branches, diag);
		vec_free(&branches.list);
	}
	if (endings_find(g, g->default_column, trunk ? 2 : 0, trunk, &endings, diag) == 0)
		require(endings_covering(&endings, 0.5) <= endings.list.len);
	if (trunk)
		lines_weigh(g, g->default_column, &trunk->last, &lines, diag);
	vec_free(&endings.list);
	vec_free(&lines);
}

static void view_places(const struct places *p, struct diag *diag)
{
	const uint32_t column = p->graph->default_column;
	const struct diff_side sides[2] = { { p, column }, { p, column } };
	struct outline outline = { 0 };
	sensitive_calls calls = { 0 };
	struct buffer text = { 0 };
	call_targets targets = { 0 };
	diff_rows rows = { 0 };

	contexts_rank(p, column, 2, &calls, diag);
	targets_list(p, column, 2, &targets, diag);
	outline_build(p, column, NULL, 3, &outline, diag);
	diff_weigh(sides, 1, &rows, diag);
	for (uint32_t node = 1; node < MIN(p->graph->node_count, 8); node++)
		places_add_path(&text, p, node, 3, PATH_ALL_LINES);
	preprofile_write(p->graph, column, &text, diag);
	buffer_free(&text);
	outline_free(&outline);
	vec_free(&calls);
	vec_free(&targets);
	vec_free(&rows);
}

/* What the filters keep and what they drop make up no more than the whole. */
static void check_sieve(const struct graph *g, bool is_sound)
{
	static const char *const sources[SIEVE_KINDS] = { "[a-m]", "z$", "^[fm]" };
	static struct pattern *patterns[SIEVE_KINDS];
	uint32_t *one_group = calloc((size_t)g->frame_count + 1, sizeof *one_group);
	struct group_total kept = { 0 };
	struct diag diag = { 0 };
	struct sieve sieve = { 0 };
	uint64_t sum = 0;

	require(one_group);
	for (int kind = 0; kind < SIEVE_KINDS; kind++) {
		if (!patterns[kind])
			patterns[kind] =
				pattern_compile(span_of(sources[kind]), PATTERN_ANYWHERE, &diag);
		require(patterns[kind]);
		sieve.patterns[kind] = (g->node_count >> kind) & 1 ? NULL : patterns[kind];
	}
	require_ok(sieve_totals(&sieve, g, g->default_column, one_group, &kept, &diag));
	for (int kind = 0; kind < SIEVE_KINDS; kind++)
		sum += (uint64_t)sieve.dropped[kind];
	require(!is_sound || kept.self == kept.total);
	require(!is_sound ||
		sum + magnitude_of(kept.self) <= (uint64_t)g->columns[g->default_column].magnitude);
	free(one_group);
}

/* A valid graph exports as a pprof that reads back. */
static void check_export(const struct graph *g)
{
	struct buffer image = { 0 };
	struct pprof_writer writer;
	struct diag diag = { 0 };
	struct profile profile;

	require_ok(profile_init(&profile, &diag));
	pprof_writer_init(&writer, &profile);
	if (graph_replay(g, &writer.sink, &diag) == 0 && is_valid(g, &diag)) {
		struct span message = buffer_span(&writer.message);

		require_ok(graphs_convert(&message, 1, &pprof_format, &image, &diag));
	}
	buffer_free(&image);
	pprof_writer_free(&writer);
	profile_free(&profile);
}

static void view(const struct graph *g, struct diag *diag)
{
	struct path_nodes trunk = { 0 };
	struct buffer path = { 0 };
	struct places places;

	view_paths(g, NULL, diag);
	if (places_init(&places, g, diag) == 0) {
		view_places(&places, diag);
		if (g->node_count > 1)
			places_add_path(&path, &places, g->node_count / 2, 1, PATH_NO_LINES);
		if (query_known_nodes(g, buffer_span(&path), false, &trunk, diag) == 0)
			view_paths(g, &trunk, diag);
	}
	places_free(&places);
	buffer_free(&path);
	vec_free(&trunk.last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *image = fuzz_copy(fuzz_span(data, size));
	struct diag diag = { 0 };
	struct graph g;

	/* Hardly a changed graph would get past its checksums. */
	graphs_forge_checksums(image, size);
	if (graph_load(&g, "in", (struct span){ image, size }, &diag) == 0) {
		check_sieve(&g, is_valid(&g, &diag));
		graphs_exercise(&g, &diag);
		view(&g, &diag);
		check_export(&g);
		graph_close(&g);
	}
	free(image);
	return 0;
}
