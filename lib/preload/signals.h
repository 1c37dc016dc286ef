/* signals.h: keeps the sampler's signal and the program's use of signals out of each other's way.
 */
#ifndef CSG_PRELOAD_SIGNALS_H
#define CSG_PRELOAD_SIGNALS_H

#include <signal.h>

/*
 * Few programs use it, and it is ignored by default, so a program that gets round our handler is
 * not killed by it. SIGPROF stays the program's own.
 */
#define SAMPLE_SIGNAL SIGURG

/* Returns 0, or -1 if the handler cannot be set. */
int signals_start(void (*handler)(int, siginfo_t *, void *));
void signals_after_fork(void);
/* Hands a SAMPLE_SIGNAL that is not from our timers to the program's handler, if it has one. */
void signals_forward(siginfo_t *info, void *context);
/* Lets the calling thread take samples, on that stack unless it has a good one of its own. */
void signals_start_thread(stack_t stack);
/* Returns 0 once the stack may be freed, or -1 if the thread is running on it. */
int signals_end_thread(void);

#endif
