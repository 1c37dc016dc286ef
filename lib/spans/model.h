/*
 * model.h: the names and paths of timed scopes. Equal things share one id, across threads and
 * inputs. String 0 is the empty one.
 */
#ifndef CSG_SPANS_MODEL_H
#define CSG_SPANS_MODEL_H

#include "base/pair_ids.h"
#include "base/strtab.h"

/* Times are in nanoseconds. */
enum measure { MEASURE_REAL, MEASURE_USER, MEASURE_SYSTEM, MEASURE_SWITCHES, MEASURES };

/* A set of measures has bit 1 << measure for each. */
enum { ALL_MEASURES = (1 << MEASURES) - 1 };

/* An argument of a span, or a key-value. Both are strings. */
struct span_pair {
	uint32_t key, value;
};

/* Node 0 is the root, the empty path. A parent's id is below its children's. */
struct span_node {
	uint32_t parent;
	uint32_t name;	/* of a key-value, "KEY=VALUE" */
	uint32_t depth; /* 0 for the root */
	bool is_key_value;
};

struct span_model {
	struct strtab strings;
	VEC(struct span_node) nodes;

	/* Private. */
	struct pair_ids children;
	struct map pair_names;
};

int span_model_init(struct span_model *m, struct diag *diag);
/* Also after a failed span_model_init. */
void span_model_free(struct span_model *m);

/* Each sets *id and returns 0, or returns -1 with *diag set. */
int span_model_add_string(struct span_model *m, struct span text, uint32_t *id, struct diag *diag);
int span_model_add_node(struct span_model *m, uint32_t parent, uint32_t name, bool is_key_value,
			uint32_t *id, struct diag *diag);
/* The string "KEY=VALUE". */
int span_model_name_pair(struct span_model *m, struct span_pair pair, uint32_t *id,
			 struct diag *diag);

/* Numbers the steps of paths from 1, as 0 is the root. Returns as pair_ids_add does. */
static inline int span_number_child(struct pair_ids *children, uint32_t parent, uint32_t name,
				    bool is_key_value, uint32_t *child, struct diag *diag)
{
	int rc = pair_ids_add(children, 2 * parent + is_key_value, name, child, diag);

	++*child;
	return rc;
}

/* Borrowed until span_model_free. A NUL follows it. */
static inline struct span span_model_string(const struct span_model *m, uint32_t id)
{
	return strtab_get(&m->strings, id);
}

#endif
