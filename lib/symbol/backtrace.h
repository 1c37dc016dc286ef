/* backtrace.h: return addresses as backtrace_symbols(3) prints them, and the source behind them. */
#ifndef CSG_SYMBOL_BACKTRACE_H
#define CSG_SYMBOL_BACKTRACE_H

#include "base/strtab.h"
#include "symbol/binary.h"

/* "./app(+0x2bc5) [0x5a0a1e7acbc5]", "./app(main+0x15) [0x...]" or "./app() [0x401136]". */
struct backtrace_entry {
	struct span module, symbol; /* borrowed from the text */
	uint64_t offset;	    /* from the symbol, or else the load address */
	bool is_absolute;	    /* offset is the address at run time */
	const char *end;
};

struct backtrace_binary {
	struct binary *binary;
	const char *path;
	bool is_used; /* the input had an address in it */
};

/* A zeroed one is empty. It serves one thread at a time. */
struct backtrace_binaries {
	VEC(struct backtrace_binary) all;
	struct strtab modules;
	u32_vec by_module; /* an index into all, or NO_ID */
};

/* Finds the first entry in text. Its module is all that comes before the brackets. */
bool backtrace_find(struct span text, struct backtrace_entry *entry);
/* path must outlive the set. */
int backtrace_add_binary(struct backtrace_binaries *set, const char *path, struct diag *diag);
/* The inline chain of the call. Its depth is 0 for another module or an unknown address. */
int backtrace_locate(struct backtrace_binaries *set, const struct backtrace_entry *entry,
		     struct source_location *out, struct diag *diag);
void backtrace_free(struct backtrace_binaries *set);

#endif
