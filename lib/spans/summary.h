/* summary.h: a sink that adds spans up in rows: by name, path, thread, input, or a key's value. */
#ifndef CSG_SPANS_SUMMARY_H
#define CSG_SPANS_SUMMARY_H

#include "base/buffer.h"
#include "spans/sink.h"
#include "stats/spread.h"

enum facet_kind { FACET_NAME, FACET_PATH, FACET_THREAD, FACET_INPUT, FACET_KEY };
enum { MAX_FACETS = 8 };

/* One of the things that the spans of a row have in common. */
struct facet {
	enum facet_kind kind;
	/* Of FACET_KEY: a key-value, or an argument of the span or of the nearest around it. */
	struct span key;
	struct span scope; /* unless empty, only the arguments of spans of this name count */
};

struct summary_options {
	struct facet facets[MAX_FACETS];
	size_t facet_count;
	unsigned measures; /* the set to add up */
	bool keep_values;  /* fill `values` */
};

/* Unless the rows are by name or by path, only the exclusive values have a meaning. */
struct summary_sums {
	int64_t sum;   /* of the inclusive values, weighted */
	int64_t total; /* the same, less spans inside one of the same name and row */
	int64_t exclusive;
	bool exclusive_is_estimate;
	struct spread values; /* inclusive */
};

struct summary_row {
	int64_t count; /* weighted */
	bool is_weighted;
};

struct summary {
	struct span_sink sink;
	struct span_model model;
	struct summary_options options;
	VEC(struct summary_row) rows; /* in order of first appearance */
	int64_t whole[MEASURES];      /* the sum of the rows' exclusive values */
	unsigned measures;	      /* the set that any input has */
	uint64_t input_count, span_count;
	bool has_key[MAX_FACETS]; /* some span has a value for it */

	/* The rest is private. */
	VEC(struct summary_sums) sums;	     /* for each row, those of the measures to add up */
	u32_vec labels;			     /* for each row and facet: a string, a node or NO_ID */
	uint8_t slots[MEASURES], slot_count; /* the places of measures among a row's sums */
	unsigned kinds;			     /* has bit 1 << kind for each facet */
	uint32_t input_name;
	VEC(struct summary_thread) threads; /* of the input at hand */
	struct strtab origins;		    /* the labels of a thread and an input */
	struct pair_ids plain_rows;	    /* without keys: by name or node, and origin */
	struct summary_keys *keys;	    /* NULL without keys */
};

/* The options are copied. Call summary_free after a failure too. */
int summary_init(struct summary *s, const struct summary_options *options, struct diag *diag);
/* Call it before each input is read into s->sink. */
int summary_start_input(struct summary *s, struct span name, struct diag *diag);
/* False if the row lacks the key of every facet. */
bool summary_has_label(const struct summary *s, size_t row);
/* Appends what the row has for that facet. False, with nothing appended, if it lacks the key. */
bool summary_add_label(const struct summary *s, size_t row, size_t facet, struct span separator,
		       struct buffer *out);
void summary_free(struct summary *s);

/* The measure must be one of the options'. */
static inline struct summary_sums *summary_sums_of(const struct summary *s, size_t row, int measure)
{
	return &s->sums.at[row * s->slot_count + s->slots[measure]];
}

#endif
