/*
 * Asks what an inliner would: how hot is the call of CALLEE that is OFFSET lines into CALLER?
 *
 *   cc callsite.c $(pkg-config --cflags --libs libcsg) -o callsite
 *   ./callsite app.csg CALLER OFFSET CALLEE
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <csg.h>

static int ask(struct csg_query *query, char **words, struct csg_error *error)
{
	const struct csg_frame call[] = {
		{ words[0], NULL, CSG_OFFSET, (int32_t)strtol(words[1], NULL, 10) },
		{ words[2], NULL, CSG_ANY_LINE, 0 },
	};
	struct csg_answer answer;

	if (csg_query_frames(query, call, 2, &answer, error) < 0)
		return -1;
	printf("%" PRId64 " (%.1f%%)\n", answer.weight, 100 * answer.share);
	return 0;
}

int main(int argc, char **argv)
{
	struct csg_error error = { "usage: callsite GRAPH CALLER OFFSET CALLEE" };
	struct csg_graph *graph = argc == 5 ? csg_open(argv[1], &error) : NULL;
	struct csg_query *query = graph ? csg_query_new(graph, NULL, CSG_EXACT, &error) : NULL;
	int rc = query ? ask(query, argv + 2, &error) : -1;

	if (rc < 0)
		fprintf(stderr, "callsite: %s\n", error.text);
	csg_query_free(query);
	csg_close(graph);
	return rc < 0 ? 2 : 0;
}
