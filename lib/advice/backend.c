#include "advice/backend.h"

static const struct backend *const backends[] = { &clang_backend, &early_gcc_backend, &gcc_backend,
						  &go_backend };

static const struct backend *guess_by_name(const char *command)
{
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		for (const char *const *name = backends[i]->usual_names; name && *name; name++)
			if (strstr(command, *name))
				return backends[i];
	return NULL;
}

/*
 * The compiler is asked what it is with the flags that its likely back end would try, so that one
 * run answers all. A wrong guess costs only that run.
 */
static int identify(struct compiler *cc, const struct policy *to_write, struct diag *diag)
{
	const struct backend *likely = guess_by_name(cc->command);
	struct flag_list flags = { 0 };
	int rc;

	if (likely && to_write)
		likely->list_flags(to_write, &flags);
	else if (likely)
		buffer_add(&flags.lines, span_of(likely->recording_flags));
	rc = compiler_identify(cc, &flags, diag);
	buffer_free(&flags.lines);
	return rc;
}

const struct backend *backend_find(struct compiler *cc, const struct policy *to_write,
				   struct diag *diag)
{
	struct buffer known = { 0 };

	if (identify(cc, to_write, diag) < 0)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		if (backends[i]->recognises(cc))
			return backends[i];
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", backends[i]->name);
	(void)diag_file(diag, cc->command, "this compiler is not supported; give --cc one of: %s",
			buffer_text(&known));
	buffer_free(&known);
	return NULL;
}
