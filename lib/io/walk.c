#include "io/walk.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int visit_all(FTS *tree, const char *root, walk_visitor *visit, void *context,
		     struct diag *diag)
{
	for (const FTSENT *found; errno = 0, (found = fts_read(tree));) {
		const char *below = found->fts_path + strlen(root);
		int kind = found->fts_info;
		struct walk_entry entry = { found->fts_path, below + (*below == '/'),
					    kind == FTS_SL };

		errno = found->fts_errno;
		if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
			return diag_errno(diag, entry.path, "cannot read");
		if ((kind == FTS_F || kind == FTS_SL) && visit(context, &entry, diag) < 0)
			return -1;
	}
	return errno != 0 ? diag_errno(diag, root, "cannot read") : 0;
}

int walk_directory(const char *root, walk_visitor *visit, void *context, struct diag *diag)
{
	char *roots[] = { strdup(root), NULL };
	FTS *tree = NULL;
	int rc;

	if (roots[0])
		tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	rc = tree ? visit_all(tree, root, visit, context, diag)
		  : diag_errno(diag, root, "cannot read");
	if (tree)
		fts_close(tree);
	free(roots[0]);
	return rc;
}
