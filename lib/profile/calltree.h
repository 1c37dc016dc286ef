/* calltree.h: adds samples up by stack. Its memory follows the distinct stacks. */
#ifndef CSG_PROFILE_CALLTREE_H
#define CSG_PROFILE_CALLTREE_H

#include "base/map.h"
#include "profile/sink.h"

/* Frame ids are below this. */
#define CALLTREE_BRANCH ((uint32_t)1 << 31)

struct calltree_column {
	i64_vec values;	    /* by stack; those past the end are 0 */
	uint64_t magnitude; /* the sum of the sizes of all values; at most INT64_MAX */
	size_t inputs;	    /* how many inputs have the column */
	bool is_default;    /* in one of them */
};

/* A zeroed tree is empty. Node 0 is the root and has no frame. */
struct calltree {
	u32_vec parents;     /* by node; a node's parent comes before it */
	u32_vec stack_of;    /* by node: 1 + the stack that ends there, or 0; may be short */
	u32_vec stack_nodes; /* by stack, in order of first appearance: where it ends */
	VEC(struct calltree_column) columns; /* by the profile's id; may be short */
	size_t inputs;
	struct recording facts; /* of all inputs together, without name or columns */

	/* Private. */
	u32_vec marked_frames; /* by node, with CALLTREE_BRANCH if it is among the branches */
	struct map branches;   /* the children that do not directly follow their parent */
	VEC(struct calltree_walk) walks; /* the samples that are not in the tree yet */
	u32_vec pending_frames;
	VEC(struct sample_value) pending_values;
	uint32_t last_node;
	size_t last_depth;
};

/* Frames may be any ids: the tree does not look them up. */
int calltree_add_sample(struct calltree *t, const struct sample *sample, struct diag *diag);
/* Samples are added in batches. After this, or the end of an input, the tree holds them all. */
int calltree_flush(struct calltree *t, struct diag *diag);
/* The result does not depend on the order or grouping of the inputs. */
int calltree_end_input(struct calltree *t, const struct profile *p,
		       const struct recording *recording, struct diag *diag);
/* Frees what only adding needs. No sample may follow. */
void calltree_seal(struct calltree *t);
void calltree_free(struct calltree *t);

static inline uint32_t calltree_frame(const struct calltree *t, size_t node)
{
	return t->marked_frames.at[node] & ~CALLTREE_BRANCH;
}

static inline int64_t calltree_value(const struct calltree_column *column, uint32_t stack)
{
	return stack < column->values.len ? column->values.at[stack] : 0;
}

#endif
