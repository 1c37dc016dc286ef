/* preload.h: gets the timer library into a command. */
#ifndef CSG_CSGRECORD_PRELOAD_H
#define CSG_CSGRECORD_PRELOAD_H

#include "base/diag.h"

/* Fails if the command, looked up in PATH, is a program that will not load the library. */
int preload_check(const char *command, struct diag *diag);
/* Changes our environment, so that commands load the library and report to that segment. */
int preload_export(int segment, struct diag *diag);

#endif
