/* request.h: what the command line asks for. */
#ifndef CSG_SPANSTAT_REQUEST_H
#define CSG_SPANSTAT_REQUEST_H

#include "base/pattern.h"
#include "formats/formats.h"
#include "io/table.h"
#include "spans/summary.h"

/* From STATISTIC_MEAN on they need the value of every span. */
enum statistic {
	STATISTIC_COUNT,
	STATISTIC_EXCLUSIVE,
	STATISTIC_SHARE,
	STATISTIC_TOTAL,
	STATISTIC_SUM,
	STATISTIC_MEAN,
	STATISTIC_MEDIAN,
	STATISTIC_SD,
	STATISTIC_PERCENTILE,
};

struct heading {
	enum statistic statistic;
	uint32_t percentile; /* in parts of SPREAD_WHOLE */
	char name[16];
};

enum { MAX_COLUMNS = 128 };

/* Where the large items start. */
struct split {
	enum { SPLIT_NONE, SPLIT_AT_MEAN, SPLIT_AT_SHARE, SPLIT_AT_TIME, SPLIT_AT_COUNT } kind;
	double at; /* a fraction, nanoseconds or switches */
};

struct request {
	struct summary_options summary;
	const char *facet_names[MAX_FACETS];
	struct read_options read;
	enum table_format format;
	bool as_benchmarks, with_header;
	bool wants_all_measures; /* so those that the input lacks are left out */
	/* After those that are shown comes the one to sort by. */
	struct heading columns[MAX_COLUMNS + 1];
	size_t column_count;
	bool sorts_by_label;
	size_t limit;
	struct pattern *match; /* owned; may be NULL */
	struct split split;
	const char *output;
};

extern const char *const measure_names[];
extern const char request_usage[];

/* Leaves optind at the first file. Bad options end the program. */
int request_parse(struct request *r, int argc, char **argv, struct diag *diag);

#endif
