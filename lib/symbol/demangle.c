#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "base/util.h"

bool demangle_applies(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

const char *demangle_into(struct arena *arena, const char *symbol, const char *plain,
			  struct diag *diag)
{
	char *name =
		demangle_applies(symbol) ? cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI) : NULL;
	const char *kept = name ? arena_copy(arena, span_of(name), diag) : plain;

	free(name);
	return kept;
}

const char *demangle_symbol(struct arena *arena, const char *symbol, struct diag *diag)
{
	const char *suffix = strchr(symbol, '@');

	if (!suffix || !demangle_applies(symbol))
		return demangle_into(arena, symbol, symbol, diag);
	const char *stem = arena_copy(arena, (struct span){ symbol, suffix - symbol }, diag);
	const char *name = stem ? demangle_into(arena, stem, stem, diag) : NULL;
	char *joined = name ? arena_array(arena, strlen(name) + strlen(suffix) + 1, 1, diag) : NULL;

	if (joined)
		stpcpy(stpcpy(joined, name), suffix);
	return joined;
}

static bool is_clone_suffix(const char *text)
{
	static const char *const words[] = { "cold",	 "part",   "isra",	 "constprop",
					     "lto_priv", "llvm",   "localalias", "specialized",
					     "argprom",	 "argelim" };
	size_t length = strcspn(text, ".");

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strlen(words[i]) == length && memcmp(text, words[i], length) == 0)
			return true;
	return false;
}

size_t demangle_stem_length(const char *symbol)
{
	/* Not every dot starts a suffix: Go and legacy Rust names are full of them. */
	for (const char *dot = symbol; *dot && (dot = strchr(dot + 1, '.'));)
		if (is_clone_suffix(dot + 1))
			return (size_t)(dot - symbol);
	return strlen(symbol);
}
