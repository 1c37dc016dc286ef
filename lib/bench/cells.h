/* cells.h: the state of a grouping, which grouping.c fills and tabulate.c turns into a report. */
#ifndef CSG_BENCH_CELLS_H
#define CSG_BENCH_CELLS_H

#include "base/pair_ids.h"
#include "bench/filter.h"
#include "bench/grouping.h"
#include "bench/projection.h"

enum axis { AXIS_TABLE, AXIS_ROW, AXIS_COLUMN, AXIS_RESIDUE, AXIS_IGNORED, AXIS_COUNT };

struct cell {
	double first;		       /* its only sample, as of a size, needs no allocation */
	VEC(double) samples;	       /* empty until there are two */
	uint32_t tuples[AXIS_IGNORED]; /* of its first result */
	uint32_t unit;		       /* in kept_units */
	uint32_t variant;	       /* the head of its list in `variants`, or NO_ID */
	bool is_filled;
};

/* Another residue than a cell's first. */
struct variant {
	uint32_t residue, next;
};

/* A name under one label and configuration. Expressions are evaluated once for each. */
struct series {
	uint32_t name;
	uint32_t tuples[AXIS_IGNORED];
	bool projected;
	uint32_t first_route;
	uint32_t next; /* the series that followed it last time */
};

/* Where the measurements of one series in one unit go. */
struct route {
	uint32_t unit; /* in written_units */
	uint32_t cell; /* NO_ID drops them */
	uint32_t next; /* the route that followed it last time */
};

struct written_unit {
	struct span tidied;
	double factor;
	uint32_t kept; /* in kept_units, or NO_ID while no result in it has been kept */
};

struct grouping {
	struct record_sink sink;
	struct filter filter;
	struct projection axes[AXIS_COUNT];
	struct claims claims;
	uint64_t record_count;

	struct config config;
	struct strtab contexts; /* a label and the live configuration */
	struct span label;
	uint32_t context, adopted_context, last_series; /* each may be NO_ID */

	struct strtab names, written_units, kept_units;
	VEC(struct written_unit) units; /* for each of written_units */
	struct strtab facts;		/* "UNIT KEY" */
	VEC(struct span) fact_values;

	struct pair_ids series_ids, route_ids, column_ids, table_ids, cell_ids;
	VEC(struct series) series;
	VEC(struct route) routes;
	VEC(struct cell) cells;
	VEC(struct variant) variants;
	struct buffer scratch;
	struct arena arena;
};

/* Frees what only serves to find the cell of a new record. */
void grouping_free_routes(struct grouping *g);
/* What the metadata says of a tidied unit; empty if nothing. */
struct span grouping_fact(struct grouping *g, struct span unit, struct span key);

#endif
