/* jit_map.h: the names that a runtime gives its generated code, in lines of "START SIZE NAME". */
#ifndef CSG_SYMBOL_JIT_MAP_H
#define CSG_SYMBOL_JIT_MAP_H

#include "base/arena.h"
#include "io/input.h"
#include "symbol/symbol_table.h"

/* A zeroed one is empty. */
struct jit_map {
	struct symbol_table table; /* where entries overlap, the later one holds */
	struct arena names;
};

/* Lines of another form are passed over, with one warning: a runtime may have died in mid-line. */
int jit_map_read(struct jit_map *map, struct input *in, struct diag *diag);
void jit_map_free(struct jit_map *map);

#endif
