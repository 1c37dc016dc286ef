#include "list.h"

#include <limits.h>

#include "base/util.h"

int file_list_init(struct file_list *list, struct input *in, struct diag *diag)
{
	struct span head;

	*list = (struct file_list){ .in = in };
	if (input_peek(in, PATH_MAX, &head, diag) < 0)
		return -1;
	list->has_nuls = memchr(head.ptr, 0, MIN(head.len, PATH_MAX)) != NULL;
	return 0;
}

static int next_up_to_nul(struct input *in, struct span *name, struct diag *diag)
{
	struct span rest;

	if (input_peek(in, PATH_MAX, &rest, diag) < 0)
		return -1;
	*name = span_head(rest, strnlen(rest.ptr, rest.len));
	input_consume(in, MIN(name->len + 1, rest.len));
	in->line++;
	return rest.len > 0;
}

int file_list_next(struct file_list *list, const char **name, struct diag *diag)
{
	struct span text;
	int rc;

	do
		rc = list->has_nuls ? next_up_to_nul(list->in, &text, diag)
				    : input_line(list->in, &text, diag);
	while (rc > 0 && (list->has_nuls ? text : span_trim(text)).len == 0);
	if (rc <= 0)
		return rc;
	if (text.len >= PATH_MAX || memchr(text.ptr, 0, text.len))
		return input_fault(list->in, diag, "not the name of a file");
	list->name.len = 0;
	/* In a list, "-" is a file like any other. */
	buffer_add(&list->name, span_equal(text, SPAN("-")) ? SPAN("./-") : text);
	*name = buffer_text(&list->name);
	return buffer_check(&list->name, diag) < 0 ? -1 : 1;
}

void file_list_free(struct file_list *list)
{
	buffer_free(&list->name);
}
