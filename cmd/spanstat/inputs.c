#include "inputs.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int read_input(struct summary *summary, struct input *in, const struct read_options *options,
		      struct diag *diag)
{
	int rc = summary_start_input(summary, span_of(in->name), diag);

	if (rc == 0)
		rc = format_read_spans(in, options, &summary->sink, diag);
	input_close(in);
	return rc;
}

static bool is_named_like_input(const char *name)
{
	return strstr(name, ".json") || strstr(name, ".log") || strstr(name, ".ndjson") ||
	       strstr(name, ".trace");
}

/* Returns 1 if the file was read, 0 if it is something else, or -1 with *diag set. */
static int read_if_spans(struct summary *summary, const FTSENT *file,
			 const struct read_options *options, struct diag *diag)
{
	int unreadable = is_named_like_input(file->fts_name) ? -1 : 0;
	const struct format *format = NULL;
	struct input in;
	struct span head;
	int rc;

	if (input_open(&in, file->fts_path, diag) < 0)
		return unreadable;
	rc = input_peek(&in, FORMAT_HEAD_SIZE, &head, diag);
	if (rc >= 0)
		format = format_recognise(head, FORMAT_SPANS);
	if (format && (!options->from || format == options->from))
		return read_input(summary, &in, options, diag) < 0 ? -1 : 1;
	input_close(&in);
	return rc < 0 ? unreadable : 0;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int read_tree(struct summary *summary, FTS *tree, const char *root,
		     const struct read_options *options, struct diag *diag)
{
	bool found = false;

	for (const FTSENT *entry; (entry = fts_read(tree));) {
		int kind = entry->fts_info, rc = 0;

		errno = entry->fts_errno;
		if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
			rc = diag_errno(diag, entry->fts_path, "cannot read");
		else if (kind == FTS_F)
			rc = read_if_spans(summary, entry, options, diag);
		if (rc < 0)
			return -1;
		found |= rc > 0;
	}
	if (errno != 0)
		return diag_errno(diag, root, "cannot read");
	return found ? 0 : diag_file(diag, root, "the directory holds no trace or evobench log");
}

int inputs_read(struct summary *summary, const char *path, const struct read_options *options,
		struct diag *diag)
{
	char *roots[] = { NULL, NULL };
	struct stat status;
	struct input in;
	FTS *tree = NULL;
	int rc;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return input_open(&in, path, diag) < 0 ? -1
						       : read_input(summary, &in, options, diag);
	roots[0] = strdup(path);
	if (roots[0])
		tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	rc = tree ? read_tree(summary, tree, path, options, diag)
		  : diag_errno(diag, path, "cannot read");
	if (tree)
		fts_close(tree);
	free(roots[0]);
	return rc;
}
