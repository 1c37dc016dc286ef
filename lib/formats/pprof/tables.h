/* tables.h: everything in a pprof message that its samples refer to. */
#ifndef CSG_FORMATS_PPROF_TABLES_H
#define CSG_FORMATS_PPROF_TABLES_H

#include "base/map.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"
#include "profile/sink.h"

/* Ids are nearly always 1 to n, and then need no hashing. */
struct pprof_ids {
	u32_vec dense; /* by id: 1 + the value, or 0 */
	struct map sparse;
};

enum pprof_cut { PPROF_UNCUT, PPROF_CUT_BEFORE, PPROF_CUT_AFTER };

/* All that frame_count can hold, which is far above the limit of a stack. */
#define PPROF_MAX_FRAMES ((1U << 30) - 1)

struct pprof_location {
	uint32_t first_frame; /* in pprof_tables.frames, outermost first */
	uint32_t frame_count : 30;
	uint32_t cut : 2; /* where drop_frames ends a stack that reaches it */
};

/* This many frames can be read from any location's first. */
enum { PPROF_FRAME_SLACK = 4 };

struct pprof_mapping {
	uint32_t module;
	uint64_t start, limit, offset;
};

struct pprof_function {
	struct function fields; /* with the module of the location that last used it */
	uint32_t id;		/* the profile's for those fields, or NO_ID */
};

struct pprof_line {
	uint64_t fields[LINE_FIELDS];
};

/* Frames are added in batches, as each misses the cache. */
struct pprof_waiting_frame {
	struct frame frame;
	uint32_t index; /* in frames */
};

struct pprof_tables {
	struct profile *profile;
	struct shelf *binaries; /* borrowed; may be NULL */
	struct recording recording;
	VEC(struct recording_column) columns; /* in the order of a sample's values */
	VEC(struct pprof_location) locations;
	struct pprof_ids location_ids;
	u32_vec frames;
	struct pattern *drop, *keep; /* NULL if the profile has none */
	bool is_go_cpu;		     /* written by Go's CPU profiler */

	/* Private. */
	u32_vec strings;
	VEC(struct pprof_function) functions;
	VEC(struct pprof_mapping) mappings;
	VEC(struct pprof_line) lines; /* of the current location */
	struct pprof_ids function_ids, mapping_ids;
	struct pprof_waiting_frame waiting[64];
	size_t waiting_count;
};

/* Set profile and binaries, and zero the rest. Free the tables even if this fails. */
int pprof_tables_read(struct pprof_tables *t, struct cursor message, struct diag *diag);
void pprof_tables_free(struct pprof_tables *t);
/* The profile's id for a string index. */
int pprof_string(const struct pprof_tables *t, uint64_t index, uint32_t *id, struct diag *diag);
/* Appends to t->frames what a binary knows of the address, outermost first; maybe nothing. */
int pprof_add_located_frames(struct pprof_tables *t, const struct pprof_mapping *mapping,
			     uint64_t address, struct diag *diag);
/* Applies drop_frames to a location whose frames are all added. */
int pprof_cut_location(struct pprof_tables *t, struct pprof_location *location, struct diag *diag);
/* How many of a sample's locations drop_frames takes off the leaf end. */
size_t pprof_count_dropped(const struct pprof_tables *t, const u64_vec *location_ids);

/* Returns NO_ID for an unknown id. */
static inline uint32_t pprof_ids_get(const struct pprof_ids *ids, uint64_t id)
{
	return id < ids->dense.len ? ids->dense.at[id] - 1 : map_get(&ids->sparse, id);
}

#endif
