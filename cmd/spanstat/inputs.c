#include "inputs.h"

#include <sys/stat.h>

#include "io/walk.h"

struct directory {
	struct summary *summary;
	const struct read_options *options;
	bool has_spans;
};

static int read_input(struct summary *summary, struct input *in, const struct read_options *options,
		      struct diag *diag)
{
	int rc = summary_start_input(summary, span_of(in->name), diag);

	if (rc == 0)
		rc = format_read_spans(in, options, &summary->sink, diag);
	input_close(in);
	return rc;
}

static bool is_named_like_input(const char *path)
{
	const char *name = span_basename(span_of(path)).ptr;

	return strstr(name, ".json") || strstr(name, ".log") || strstr(name, ".ndjson") ||
	       strstr(name, ".trace");
}

static int read_if_spans(void *context, const struct walk_entry *file, struct diag *diag)
{
	int unreadable = is_named_like_input(file->path) ? -1 : 0;
	struct directory *d = context;
	const struct format *format = NULL;
	struct input in;
	struct span head;
	int rc;

	if (file->is_link)
		return 0;
	if (input_open(&in, file->path, diag) < 0)
		return unreadable;
	rc = input_peek(&in, FORMAT_HEAD_SIZE, &head, diag);
	if (rc >= 0)
		format = format_recognise(head, FORMAT_SPANS);
	if (format && (!d->options->from || format == d->options->from)) {
		d->has_spans = true;
		return read_input(d->summary, &in, d->options, diag);
	}
	input_close(&in);
	return rc < 0 ? unreadable : 0;
}

int inputs_read(struct summary *summary, const char *path, const struct read_options *options,
		struct diag *diag)
{
	struct directory d = { summary, options, false };
	struct stat status;
	struct input in;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return input_open(&in, path, diag) < 0 ? -1
						       : read_input(summary, &in, options, diag);
	if (walk_directory(path, read_if_spans, &d, diag) < 0)
		return -1;
	return d.has_spans ? 0
			   : diag_file(diag, path, "the directory holds no trace or evobench log");
}
