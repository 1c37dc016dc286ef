/* merge.h: takes each input through the label rules and scaling, and their sum through pruning. */
#ifndef CSG_PPROF2CSG_MERGE_H
#define CSG_PPROF2CSG_MERGE_H

#include "formats/formats.h"
#include "graph/builder.h"
#include "graph/replay.h"
#include "profile/labels.h"
#include "symbol/shelf.h"

struct merge {
	struct read_options read;
	struct label_filter labels;
	struct shelf binaries;
	struct ratio scale;   /* zeroed for none */
	int64_t normal_total; /* 0 for none */
	double prune_percent; /* 0 for none */
	struct graph_builder sum;
};

int merge_file(struct merge *m, const char *path, struct diag *diag);
/* Merges every file that the list names. */
int merge_list(struct merge *m, const char *path, struct diag *diag);
/* Tells the user what was left out, and writes the graph. No input may follow. */
int merge_save(struct merge *m, const char *path, struct diag *diag);
void merge_free(struct merge *m);

#endif
