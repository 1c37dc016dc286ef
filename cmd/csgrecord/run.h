/* run.h: one recording, from the start of sampling to the saved graph. */
#ifndef CSG_CSGRECORD_RUN_H
#define CSG_CSGRECORD_RUN_H

#include "route.h"

/*
 * Records by the first of routes, which end with NULL, that is not denied. Sets *wait_status to the
 * command's, as waitpid does, or to 0 after attaching.
 */
int run_record(const struct request *request, const struct route *const *routes, int *wait_status,
	       struct diag *diag);

#endif
