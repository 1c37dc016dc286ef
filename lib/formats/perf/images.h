/* images.h: the files that a recording's processes ran, and the local copies that match them. */
#ifndef CSG_FORMATS_PERF_IMAGES_H
#define CSG_FORMATS_PERF_IMAGES_H

#include "formats/perf/records.h"
#include "profile/profile.h"
#include "symbol/calls.h"
#include "symbol/jit_map.h"
#include "symbol/kernel.h"
#include "symbol/read_ahead.h"

struct image {
	const char *path;
	enum module_kind kind;
	struct file_identity identity;
	struct map sites; /* for the stack resolver: what it knows of each offset */

	bool is_mapped;
	uint64_t mapped_time; /* the first, by the records' clock; 0 if before the recording */

	bool is_expected;
	struct read_ahead *ahead;

	/* Set by images_load. */
	bool is_loaded;
	uint32_t module;    /* in the profile */
	struct calls calls; /* its binary is NULL when no matching file is at hand */
	struct jit_map generated;
};

/* Set profile, which is borrowed, and zero the rest. */
struct images {
	struct profile *profile;
	bool names_only; /* frames need no files or lines */
	struct kernel kernel;
	int64_t started_ns, recorded_ns; /* when it began and ended, since 1970; 0 if unknown */
	uint64_t last_sample_time;	 /* by the records' clock; 0 if unknown */

	/* Private. */
	struct strtab keys;
	VEC(struct image *) all;
	struct strtab paths_with_id;
	VEC(struct listing) listings; /* by path with an id */
	struct arena arena;
	unsigned read_ahead_count;
	bool warned_of_jit_map;
};

/* Returns the one image of that description, borrowed until images_free, or NULL. */
struct image *images_add(struct images *images, struct span path, enum module_kind kind,
			 const struct file_identity *identity, struct diag *diag);
/* The same for all the generated code of a process. Its path is that of the runtime's map. */
struct image *images_add_generated(struct images *images, uint32_t pid, struct diag *diag);
/* time is that of the record. */
void images_note_mapping(struct images *images, struct image *image, uint64_t time);
/* Notes a build id that the recording lists apart from its mappings. */
int images_set_build_id(struct images *images, struct span path, struct span id, struct diag *diag);
/* Says that the image will be asked about offset, so that it may be read meanwhile. */
void images_expect(struct images *images, struct image *image, uint64_t offset);
/* Finds the image's file, once, and warns if there is none that matches. */
int images_load(struct images *images, struct image *image, struct diag *diag);
void images_free(struct images *images);

#define KERNEL_IMAGE_PATH "[kernel.kallsyms]"

#endif
