/* size_files.h: the ELF files of -size, paired by name, and their sections as records. */
#ifndef CSG_BENCHSTAT_SIZE_FILES_H
#define CSG_BENCHSTAT_SIZE_FILES_H

#include "bench/record.h"
#include "symbol/elf_sizes.h"

enum size_side { SIZE_OLD, SIZE_NEW, SIZE_SIDES };

struct size_pair {
	const char *name;
	const char *path[SIZE_SIDES]; /* NULL on a side that lacks the file */
	struct size_sums sections[SIZE_SIDES];
};

/* A zeroed one is empty. It owns all that it points to. */
struct size_files {
	VEC(struct size_pair) pairs; /* by name */
	struct strtab sections;	     /* those that were asked for */
	struct strtab names, paths;
};

/* Returns 0, or with *diag set 1 for a file that is not ELF at all and -1 for other trouble. */
int size_file_open(struct elf_file *elf, const char *path, struct diag *diag);
/* Loads two files or two directories. `sections` is a list with commas, or "all". */
int size_files_load(struct size_files *files, const char *const roots[SIZE_SIDES],
		    const char *sections, struct diag *diag);
/* Adds a record for each file and section, in a unit such as ".text-bytes". */
int size_files_feed(const struct size_files *files, enum size_side side, struct record_sink *sink,
		    struct diag *diag);
void size_files_free(struct size_files *files);

#endif
