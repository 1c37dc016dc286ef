/* list.h: the names in a list of files, one at a time. */
#ifndef CSG_PPROF2CSG_LIST_H
#define CSG_PPROF2CSG_LIST_H

#include "base/buffer.h"
#include "io/input.h"

struct file_list {
	struct input *in;
	bool has_nuls; /* names end with NUL, not with a line end */
	struct buffer name;
};

/* The input must outlive the list. After a failure there is nothing to free. */
int file_list_init(struct file_list *list, struct input *in, struct diag *diag);
/* Returns 1 with *name borrowed until the next call, 0 at the end, or -1 with *diag set. */
int file_list_next(struct file_list *list, const char **name, struct diag *diag);
void file_list_free(struct file_list *list);

#endif
