/* list.h: the names in a list of files, one at a time. */
#ifndef CSG_PPROF2CSG_LIST_H
#define CSG_PPROF2CSG_LIST_H

#include "base/buffer.h"
#include "io/input.h"

struct file_list {
	struct input in;
	bool has_nuls; /* names end with NUL, not with a line end */
	struct buffer name;
};

/* path ("-" for stdin) must outlive the list. After a failure there is nothing to close. */
int file_list_open(struct file_list *list, const char *path, struct diag *diag);
/* Returns 1 with *name borrowed until the next call, 0 at the end, or -1 with *diag set. */
int file_list_next(struct file_list *list, const char **name, struct diag *diag);
void file_list_close(struct file_list *list);

#endif
