/* sink.h: what a reader of stacks feeds: any number of samples, then the facts of the recording. */
#ifndef CSG_PROFILE_SINK_H
#define CSG_PROFILE_SINK_H

#include "profile/profile.h"

#define SAMPLE_MAX_DEPTH ((size_t)1 << 20)
#define RECORDING_MAX_COLUMNS 256

struct sample_value {
	uint32_t column;
	int64_t value;
};

struct sample_label {
	uint32_t key;
	uint32_t text; /* empty for a number */
	uint32_t unit;
	int64_t number;
};

/* Ids are those of the sink's profile. The arrays are borrowed for the call. */
struct sample {
	const uint32_t *frames; /* root first */
	size_t depth;
	/* This many leading frames are known to equal the previous sample's. 0 is always right. */
	size_t shared;
	const uint64_t *addresses;	   /* one for each frame, or NULL */
	const struct sample_value *values; /* a column left out is 0 */
	size_t value_count;
	const struct sample_label *labels;
	size_t label_count;
	uint32_t command;   /* the thread's name; empty if the format has none */
	int32_t pid, tid;   /* 0 if unknown */
	uint64_t merged;    /* how many further samples the reader has added into the values */
	uint64_t cut_short; /* its part of the recording's cut_short, if the reader tells it */
};

struct recording_column {
	uint32_t column;
	bool is_default;
	/* By how much opposite values had already cancelled before this input was written. */
	uint64_t cancelled;
};

/* What an input says of itself. A field is 0 if it does not say. */
struct recording {
	const char *name;			/* of the input, for messages */
	const struct recording_column *columns; /* all it has, each once; at least one is default */
	size_t column_count;
	int64_t start_ns; /* since 1970 */
	int64_t duration_ns;
	struct column period_type;
	int64_t period;
	uint64_t cut_short;  /* samples whose stack does not reach the root */
	uint64_t lost;	     /* samples that the recorder dropped */
	uint64_t pruned;     /* stacks whose leaf end was pruned away */
	bool warned_of_lost; /* the reader has told the user of those */
};

/* The first member of a consumer's own struct. Both callbacks return 0, or -1 with *diag set. */
struct sink {
	struct profile *profile; /* where readers add frames and columns */
	int (*add_sample)(struct sink *sink, const struct sample *sample, struct diag *diag);
	int (*end_input)(struct sink *sink, const struct recording *recording, struct diag *diag);
};

/* Readers call this while a stack grows, so that a huge one is refused before it is built. */
static inline int sample_check_depth(size_t depth, struct diag *diag)
{
	if (depth > SAMPLE_MAX_DEPTH)
		return diag_set(diag, "a stack is deeper than the limit of %zu frames",
				SAMPLE_MAX_DEPTH);
	return 0;
}

#endif
