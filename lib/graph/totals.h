/* totals.h: self and total weight by group of frames, such as all those of one name. */
#ifndef CSG_GRAPH_TOTALS_H
#define CSG_GRAPH_TOTALS_H

#include "graph/graph.h"

struct group_total {
	int64_t self;	     /* of the samples that end in the group */
	int64_t total;	     /* of those that pass through it, each once */
	uint32_t covered_to; /* private */
};

/* Only a forged file can overflow. */
static inline void add_wrapping(int64_t *sum, int64_t value)
{
	*sum = (int64_t)((uint64_t)*sum + (uint64_t)value);
}

/* For comparing with weights: a hair low, since 7 must reach 7% of 100 though 0.07 rounds up. */
static inline double graph_share_of(double share, uint64_t whole)
{
	return share * (double)whole * (1 - 0x1p-50);
}

/* group_of gives each frame's index in totals, which start zeroed. */
void graph_group_totals(const struct graph *g, uint32_t column, const uint32_t *group_of,
			struct group_total *totals);

#endif
