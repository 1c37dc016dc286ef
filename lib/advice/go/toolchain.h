/* toolchain.h: the private Go compiler: the user's own, with hook.go added to its inliner. */
#ifndef CSG_ADVICE_GO_TOOLCHAIN_H
#define CSG_ADVICE_GO_TOOLCHAIN_H

#include "advice/compiler.h"

/* Whether the command is `go`. */
bool toolchain_is_go(struct compiler *go);
/* Appends our directory in the user's cache to *path, and makes it if need be. */
int toolchain_cache(struct buffer *path, struct diag *diag);
/* Appends the source of Go's inliner, which messages call path, with a call of the hook. */
int toolchain_add_hook_call(struct buffer *out, struct span source, const char *path,
			    struct diag *diag);
/* Appends the compiler's path to *path. It is built unless the cache has it. */
int toolchain_provide(struct compiler *go, struct buffer *path, struct diag *diag);

#endif
