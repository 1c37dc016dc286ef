/* calltree.h: adds samples up by stack. Its memory follows the distinct stacks. */
#ifndef CSG_PROFILE_CALLTREE_H
#define CSG_PROFILE_CALLTREE_H

#include "base/map.h"
#include "profile/sink.h"

/* Node 0 is the root and has no frame. A node's parent comes before it. */
struct calltree_node {
	uint32_t frame, parent;
};

struct calltree_column {
	i64_vec values;	    /* by stack; those past the end are 0 */
	uint64_t magnitude; /* the sum of the sizes of all values; at most INT64_MAX */
	size_t inputs;	    /* how many inputs have the column */
	bool is_default;    /* in one of them */
};

/* A zeroed tree is empty. */
struct calltree {
	VEC(struct calltree_node) nodes;
	u32_vec stack_of;    /* by node: 1 + the stack that ends there, or 0; may be short */
	u32_vec stack_nodes; /* by stack, in order of first appearance: where it ends */
	VEC(struct calltree_column) columns; /* by the profile's id; may be short */
	size_t inputs;
	struct recording facts; /* of all inputs together, without name or columns */

	/* Private. */
	struct map branches; /* the children that do not directly follow their parent */
	u32_vec last_path;
};

/* Frames may be any ids: the tree does not look them up. */
int calltree_add_sample(struct calltree *t, const struct sample *sample, struct diag *diag);
/* The result does not depend on the order or grouping of the inputs. */
int calltree_end_input(struct calltree *t, const struct profile *p,
		       const struct recording *recording, struct diag *diag);
/* Frees what only adding needs. No sample may follow. */
void calltree_seal(struct calltree *t);
void calltree_free(struct calltree *t);

static inline int64_t calltree_value(const struct calltree_column *column, uint32_t stack)
{
	return stack < column->values.len ? column->values.at[stack] : 0;
}

#endif
