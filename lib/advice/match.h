/* match.h: finds the frames of a graph in the code, which may be of a later build. */
#ifndef CSG_ADVICE_MATCH_H
#define CSG_ADVICE_MATCH_H

#include "advice/evidence.h"

/*
 * Fills in e->frames, e->age, e->recorded_samples, the match of each function and the lines that
 * an edit puts in doubt. Refuses a graph of another program. build_id is the subject's.
 */
int match_frames(struct evidence *e, const struct subject *subject, const char *build_id,
		 struct diag *diag);

#endif
