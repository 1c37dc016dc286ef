/*
 * mappings.h: tells csgrecord where this process has code. All of it is async-signal-safe.
 *
 * New code is noticed when a sample shows it. Wrapping dlopen instead would miss generated code,
 * and would change whose run path is searched.
 */
#ifndef CSG_PRELOAD_MAPPINGS_H
#define CSG_PRELOAD_MAPPINGS_H

#include "preload/channel.h"

/* For a process that has just begun, by exec or fork. */
void mappings_start(void);
/* Says that addresses may have changed their meaning. */
void mappings_invalidate(void);
/* Reports what is needed to make sense of a stack. Call it with signals blocked. */
void mappings_cover(struct channel *channel, const uint64_t *frames, size_t count);
/* For fuzzing: reports each line of code in a file like /proc/self/maps. It takes no lock. */
void mappings_report_all(struct channel *channel, int fd);

#endif
