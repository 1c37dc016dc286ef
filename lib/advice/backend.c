#include "advice/backend.h"

static const struct backend *const backends[] = { &clang_backend, &early_gcc_backend, &gcc_backend,
						  &go_backend };

const struct backend *backend_find(struct compiler *cc, struct diag *diag)
{
	struct buffer known = { 0 };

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
