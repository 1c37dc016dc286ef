/* formats.h: the one table of input formats. */
#ifndef CSG_FORMATS_FORMATS_H
#define CSG_FORMATS_FORMATS_H

#include "base/buffer.h"
#include "bench/record.h"
#include "io/input.h"
#include "profile/sink.h"
#include "spans/sink.h"

/* How much of the content a format may look at to recognise it. */
#define FORMAT_HEAD_SIZE ((size_t)64 << 10)

/* Of the "+0x1f" after a name. By custom, folded bpftrace stacks have them and DTrace's do not. */
enum read_offsets { OFFSETS_DROPPED, OFFSETS_CUSTOMARY, OFFSETS_KEPT };

/* A zeroed struct gives the defaults. */
struct read_options {
	const struct format *from; /* NULL to tell the format from the content */
	bool names_only;   /* a reader may leave out files and lines, where that is quicker */
	bool skip_bad;	   /* go on past malformed lines and unmatched scopes; see bad_lines.h */
	bool allow_empty;  /* an input of no bytes has no samples, and is no error */
	bool drop_waiting; /* leave out the waiting threads of macOS sample */
	bool two_weights, fractions; /* the sink knows these columns of folded.h */
	enum read_offsets offsets;
	struct shelf *binaries; /* to name the bare addresses of a pprof; NULL leaves them */
	unsigned threads;	/* the most that a reader may use; 0 for one a core */
};

struct result_feed;

struct format {
	const char *name; /* for --from */
	/* head is the whole content if it is shorter than FORMAT_HEAD_SIZE. */
	bool (*recognise)(struct span head);
	/* Feeds the sink every sample, then calls its end_input. */
	int (*read_samples)(struct input *in, const struct read_options *options, struct sink *sink,
			    struct diag *diag);
	/* A format of timed scopes has this instead, and feeds the sink through spans/nesting.h. */
	int (*read_spans)(struct input *in, const struct read_options *options,
			  struct span_sink *sink, struct diag *diag);
	/* A format of benchmark results has this instead. */
	int (*read_records)(struct input *in, struct record_sink *sink, struct diag *diag);
	/* Or this, if it needs all of the content at once; see results/feed.h. */
	int (*read_results)(struct result_feed *feed, struct span content);
};

extern const struct format perf_script_format, evobench_format, trace_format;
extern const struct format graph_format, perf_data_format, pprof_format, folded_format;
extern const struct format bpftrace_format, dtrace_format, gdb_format, macos_sample_format,
	spinel_format;

extern const struct format hyperfine_format, google_benchmark_format, benchmarkdotnet_format,
	size_format, perf_stat_format, columns_format;
/* Go's benchmark format takes any text, so it is what remains when the table has no match. */
extern const struct format gobench_format;

/* A format of spans gives samples too. */
enum format_content { FORMAT_SAMPLES, FORMAT_SPANS, FORMAT_RECORDS };

/* The first format of that content to recognise the start of an input, or NULL. */
const struct format *format_recognise(struct span head, enum format_content content);
/* A format of samples. Returns NULL with *diag set, listing the names, if there is none. */
const struct format *format_named(const char *name, struct diag *diag);
/* The same for a format of spans. */
const struct format *format_of_spans_named(const char *name, struct diag *diag);
/* Reads one input, in whatever format, into the sink. */
int format_read_input(struct input *in, const struct read_options *options, struct sink *sink,
		      struct diag *diag);
/* The same for files. No path at all, or "-", is stdin. */
int format_read_files(char *const *paths, size_t count, const struct read_options *options,
		      struct sink *sink, struct diag *diag);
/* Reads one input of timed scopes. */
int format_read_spans(struct input *in, const struct read_options *options, struct span_sink *sink,
		      struct diag *diag);
/* Reads one input of benchmark results. A NULL `from` tells the format from the content. */
int format_read_records(struct input *in, const struct format *from, struct record_sink *sink,
			struct diag *diag);

#endif
