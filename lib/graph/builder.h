/* builder.h: a sink that merges any number of inputs and gives the bytes of their graph file. */
#ifndef CSG_GRAPH_BUILDER_H
#define CSG_GRAPH_BUILDER_H

#include "base/buffer.h"
#include "profile/calltree.h"

struct graph_builder {
	struct sink sink;
	struct profile profile;
	struct calltree tree;
};

/* The builder must not move afterwards. Free it even if this fails. */
int graph_builder_init(struct graph_builder *b, struct diag *diag);
/* Fills the empty *image. At least one input must have ended. No more may follow. */
int graph_builder_finish(struct graph_builder *b, struct buffer *image, struct diag *diag);
/* The same, but writes the file, as output_save does. */
int graph_builder_save(struct graph_builder *b, const char *path, struct diag *diag);
void graph_builder_free(struct graph_builder *b);

#endif
