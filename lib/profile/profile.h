/*
 * profile.h: the one model of what a stack is made of. Equal things share one id, so that ids
 * can be compared and hashed in their place. Every string below is an id; 0 is the empty string.
 */
#ifndef CSG_PROFILE_PROFILE_H
#define CSG_PROFILE_PROFILE_H

#include "base/strtab.h"

enum module_kind { MODULE_USER, MODULE_KERNEL, MODULE_JIT, MODULE_KINDS };

/* Module 0 is the unknown one, with every field 0. */
struct module {
	uint32_t path;
	uint32_t build_id; /* in lower-case hexadecimal */
	uint32_t kind;
};

struct function {
	uint32_t name;	  /* as people read it; never empty */
	uint32_t linkage; /* as the linker knows it; empty if that is the name, or unknown */
	uint32_t file;
	uint32_t first_line; /* 0 if unknown */
	uint32_t module;
};

/* Each flag says how the frame's caller reached it. */
enum frame_flag {
	FRAME_INLINED = 1,
	FRAME_GAP = 2,	    /* frames may be missing between the two */
	FRAME_INDIRECT = 4, /* known to be called through a pointer */
	FRAME_FLAGS = 7,
};

struct frame {
	uint32_t function;
	uint32_t line; /* of the call, or in a leaf of the sample; 0 if unknown */
	uint32_t column;
	uint32_t discriminator; /* as DWARF has it, still encoded */
	uint32_t flags;
};

/* A kind of value, such as "cpu" in "nanoseconds". */
struct column {
	uint32_t type, unit;
};

struct profile {
	struct strtab strings, modules, functions, frames, columns;
	struct repeated *repeated_functions, *repeated_frames; /* private */
	u32_vec named_frames; /* private; by string: 1 + the frame of that bare name, or 0 */
};

int profile_init(struct profile *p, struct diag *diag);
/* Also after a failed profile_init. */
void profile_free(struct profile *p);

/* Each sets *id and returns 0, or returns -1 with *diag set. */
int profile_add_string(struct profile *p, struct span text, uint32_t *id, struct diag *diag);
int profile_add_module(struct profile *p, struct module module, uint32_t *id, struct diag *diag);
/* An empty name becomes the linkage name, else "[base name of the module]", else "<unknown>". */
int profile_add_function(struct profile *p, struct function function, uint32_t *id,
			 struct diag *diag);
int profile_add_frame(struct profile *p, struct frame frame, uint32_t *id, struct diag *diag);
/* A hint that the frame is soon to be added, so that the wait for memory overlaps other work. */
void profile_expect_frame(const struct profile *p, const struct frame *frame);
/* A frame of which only the name is known. */
int profile_add_named_frame(struct profile *p, struct span name, uint32_t *id, struct diag *diag);
/* The same for at most STRTAB_BATCH names, which is quicker. */
int profile_add_named_frames(struct profile *p, const struct span *names, size_t count,
			     uint32_t *ids, struct diag *diag);
int profile_add_column(struct profile *p, struct span type, struct span unit, uint32_t *id,
		       struct diag *diag);
/* The column "samples" in "count". */
int profile_add_count_column(struct profile *p, uint32_t *id, struct diag *diag);
/* Bytewise, by type and then by unit. */
int profile_compare_columns(const struct profile *p, const struct column *a,
			    const struct column *b);

/* What these return is borrowed until profile_free, and never moves. A NUL follows a string. */
static inline struct span profile_string(const struct profile *p, uint32_t id)
{
	return strtab_get(&p->strings, id);
}

static inline const struct module *profile_module(const struct profile *p, uint32_t id)
{
	return (const void *)strtab_get(&p->modules, id).ptr;
}

static inline const struct function *profile_function(const struct profile *p, uint32_t id)
{
	return (const void *)strtab_get(&p->functions, id).ptr;
}

static inline const struct frame *profile_frame(const struct profile *p, uint32_t id)
{
	return (const void *)strtab_get(&p->frames, id).ptr;
}

static inline const struct column *profile_column(const struct profile *p, uint32_t id)
{
	return (const void *)strtab_get(&p->columns, id).ptr;
}

#endif
