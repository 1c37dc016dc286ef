/* A profile's drop_frames and keep_frames, which end its stacks early. */
#include "formats/pprof/tables.h"

#include "base/pattern.h"

/* What drop_frames sees of a name: no leading dot and no argument list. */
static struct span name_to_match(struct span name)
{
	const struct span anonymous = SPAN("(anonymous namespace)");

	name = span_from(name, span_starts(name, SPAN(".")));
	for (size_t i = 0; i < name.len; i++)
		if (name.ptr[i] == '(' && !span_starts(span_from(name, i), anonymous) &&
		    !(span_ends(span_head(name, i), SPAN("operator")) &&
		      span_starts(span_from(name, i), SPAN("()"))))
			return span_head(name, i);
	return name;
}

static int is_dropped(struct pprof_tables *t, uint32_t frame, struct diag *diag)
{
	const struct profile *p = t->profile;
	uint32_t id = profile_function(p, profile_frame(p, frame)->function)->name;
	struct span name = name_to_match(profile_string(p, id));
	int rc = pattern_match(t->drop, name, diag);

	if (rc <= 0 || !t->keep)
		return rc;
	rc = pattern_match(t->keep, name, diag);
	return rc < 0 ? -1 : !rc;
}

int pprof_cut_location(struct pprof_tables *t, struct pprof_location *location, struct diag *diag)
{
	for (uint32_t i = 0; t->drop && i < location->frame_count; i++) {
		int rc = is_dropped(t, t->frames.at[location->first_frame + i], diag);

		if (rc < 0)
			return -1;
		if (rc == 0)
			continue;
		location->cut = i == 0 ? PPROF_CUT_BEFORE : PPROF_CUT_AFTER;
		if (i > 0)
			location->frame_count = i & PPROF_MAX_FRAMES;
		break;
	}
	return 0;
}

/* Matches at the root end do not cut. */
size_t pprof_count_dropped(const struct pprof_tables *t, const u64_vec *location_ids)
{
	bool past_root_end = false;

	for (size_t i = location_ids->len; i-- > 0;) {
		uint32_t index = pprof_ids_get(&t->location_ids, location_ids->at[i]);
		enum pprof_cut cut;

		if (index == NO_ID)
			break;
		cut = t->locations.at[index].cut;
		if (cut != PPROF_UNCUT && past_root_end)
			return i + (cut == PPROF_CUT_BEFORE);
		past_root_end |= cut == PPROF_UNCUT;
	}
	return 0;
}
