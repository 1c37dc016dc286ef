/*
 * projection.h: expressions such as `.name /size@num`, which map each result to a tuple of values
 * and put the tuples in order.
 */
#ifndef CSG_BENCH_PROJECTION_H
#define CSG_BENCH_PROJECTION_H

#include "base/pair_ids.h"
#include "bench/key.h"

enum field_order { ORDER_FIRST, ORDER_ALPHA, ORDER_NUM, ORDER_LIST };

struct field {
	struct span key;
	enum field_order order;
	struct strtab values;	/* in order of appearance */
	struct pair_ids starts; /* of tuples, up to this field: by its value and the start before */
	struct strtab listed;
	u32_vec list_places; /* for each of `listed` */
};

/* What all the projections of one grouping share. A zeroed one is empty. */
struct claims {
	struct strtab keys; /* those that any projection names */
	struct strtab
		config_keys;   /* the others that were met: the fields that .config stands for */
	struct strtab configs; /* arrays of pair_of(config key, value), sorted */
	uint32_t config;       /* the one in force */
	u64_vec pairs;
	struct buffer scratch;
	struct arena arena;
};

struct projection {
	VEC(struct field) fields;
	uint32_t tuple_count;
	u32_vec tuples; /* for each, a value id for each field */

	/* By projection_finish, with .config spread over its fields: */
	size_t width;
	struct span *names;
	struct span *values; /* `width` for each tuple */
	uint32_t *ranks;     /* for each tuple, its place in the order */
};

/* source must outlive the projection, which starts zeroed and needs freeing after a failure too. */
int projection_parse(struct projection *p, struct span source, struct claims *claims,
		     struct diag *diag);
/* Makes the projection of all that the others, once parsed, leave out. */
int projection_of_residue(struct projection *p, const struct claims *claims, struct diag *diag);
/* False if a list of values leaves the subject out. */
bool projection_admits(const struct projection *p, const struct subject *subject);
/* Gives the subject's tuple. claims_adopt must have seen its configuration last. */
int projection_add(struct projection *p, const struct subject *subject, struct claims *claims,
		   uint32_t *tuple, struct diag *diag);
/* What it fills in is borrowed from the projection, the claims and the configuration. */
int projection_finish(struct projection *p, struct claims *claims, const struct config *config,
		      struct diag *diag);
void projection_free(struct projection *p);

static inline const struct span *projection_tuple(const struct projection *p, uint32_t tuple)
{
	return p->values + tuple * p->width;
}

static inline bool field_is_config(const struct field *field)
{
	return span_equal(field->key, SPAN(".config"));
}

int claims_adopt(struct claims *claims, const struct config *config, struct diag *diag);
void claims_free(struct claims *claims);

#endif
