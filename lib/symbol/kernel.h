/* kernel.h: names for the addresses of the kernel that a recording was made on. */
#ifndef CSG_SYMBOL_KERNEL_H
#define CSG_SYMBOL_KERNEL_H

#include "base/arena.h"
#include "base/buffer.h"
#include "symbol/elf_file.h"
#include "symbol/symbol_table.h"

/* One copy of kallsyms. */
struct kernel_table {
	bool is_read;
	struct span image_lines; /* by address, and searched as text */
	struct symbol_table modules;
	struct span mapped;
	struct buffer copied;
	uint64_t anchor; /* its address of the anchor symbol */
};

/* Zero it, then set what the recording says. Nothing is read before the first lookup. */
struct kernel {
	char build_id[BUILD_ID_TEXT_SIZE];
	char release[65];
	/* A symbol and where it was, which shows how the image was moved at boot. */
	char anchor_name[32];
	uint64_t anchor;
	uint64_t start, end; /* of the image's code; modules lie outside */

	/* Private. */
	struct kernel_table cached, running;
	struct symbol_table aliases;
	struct arena names;
};

/* Whether this machine runs that kernel, judged by build id or else by release. */
bool kernel_is_running(const struct kernel *kernel);
/* Sets *name, borrowed until kernel_free, or NULL if no matching symbols cover address. */
int kernel_name_at(struct kernel *kernel, uint64_t address, const char **name, struct diag *diag);
void kernel_free(struct kernel *kernel);

#endif
