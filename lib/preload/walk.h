/* walk.h: follows frame pointers, which may hold anything, from a signal handler. */
#ifndef CSG_PRELOAD_WALK_H
#define CSG_PRELOAD_WALK_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "preload/channel.h"

/* No page is smaller, so a window is readable as a whole or not at all. */
enum { WINDOW_SIZE = 4096 };

/* A copy of a piece of the stack. It is too large to live on a stack of unknown size. */
struct stack_window {
	uint64_t start;
	uint64_t words[WINDOW_SIZE / sizeof(uint64_t)];
};

/* Fills the message's top and frames, and returns the number of those, which is at least 1. */
size_t walk_stack(const ucontext_t *context, struct stack_window *window, struct message *message);

#endif
