/* sites.h: the frames of each distinct address, and between each distinct caller and callee. */
#ifndef CSG_FORMATS_PERF_SITES_H
#define CSG_FORMATS_PERF_SITES_H

#include "formats/perf/images.h"
#include "symbol/restore.h"

/* A stretch of sites.frames. */
struct frame_run {
	uint32_t first, count;
};

struct site {
	struct frame_run frames; /* outermost first; never empty */
	struct image *image;	 /* NULL if nothing is mapped there */
	uint64_t address; /* in the binary; for a return address, that of the call's last byte */
	const struct symbol *symbol;
	uint32_t arrival; /* equal for sites that a given caller reaches in the same way */
	bool unlinked;	  /* a frame-pointer walk misses its caller */
	bool is_root;	  /* a stack that holds it is whole */
	bool may_be_root; /* unnamed code of the C library, where threads begin */
};

struct site_link {
	struct frame_run restored;
	uint32_t flags; /* for the callee's outermost frame */
};

/* Set images, which is borrowed, and zero the rest. */
struct sites {
	struct images *images;
	bool wants_kernel; /* else a kernel address is an interrupt that came late, and no news */
	u32_vec frames;
	VEC(struct site) all;

	/* Private. */
	VEC(struct site_link) links;
	struct map link_ids, arrivals, functions, flagged, unmapped;
	struct restorer restorer;
	bool warned_of_kernel;
};

/* Sets *id to the site of the instruction that covers offset. image may be NULL. */
int sites_find(struct sites *sites, struct image *image, uint64_t offset, uint32_t *id,
	       struct diag *diag);
/* caller is the site of a call. exact: it did not come from a frame pointer, so hides no call. */
int sites_link(struct sites *sites, uint32_t caller, uint32_t callee, bool exact,
	       struct site_link *out, struct diag *diag);
/* Replaces *frame by the same frame with these flags. */
int sites_flag_frame(struct sites *sites, uint32_t *frame, uint32_t flags, struct diag *diag);
void sites_free(struct sites *sites);

#endif
