/* orphans.h: ends every descendant of a process that is their subreaper. */
#ifndef CSG_BENCHRUN_ORPHANS_H
#define CSG_BENCHRUN_ORPHANS_H

/* Sends SIGTERM, and after a second SIGKILL. Waits for all that it has the right to end. */
void orphans_end(void);

#endif
