/* stack.h: turns the addresses of one stack, however they were gathered, into frames. */
#ifndef CSG_FORMATS_PERF_STACK_H
#define CSG_FORMATS_PERF_STACK_H

#include "formats/perf/sites.h"
#include "formats/perf/tasks.h"
#include "profile/sink.h"

enum address_context { CONTEXT_USER, CONTEXT_KERNEL, CONTEXT_GUEST };

enum address_origin {
	ORIGIN_INTERRUPTED,   /* the next instruction to run */
	ORIGIN_FRAME_POINTER, /* a return address from a walk of frame pointers */
	ORIGIN_UNWOUND,	      /* a return address that is known to be the callee's own */
};

struct stack_address {
	uint64_t address;
	enum address_context context;
	enum address_origin origin;
};

static inline bool is_same_address(struct stack_address a, struct stack_address b)
{
	return a.address == b.address && a.context == b.context && a.origin == b.origin;
}

typedef VEC(struct stack_address) stack_address_vec;

/* Set sites.images and zero the rest. */
struct stack_resolver {
	struct sites sites;
	uint64_t epoch; /* grows whenever an address space changes */

	/* Private: the last stack, root first, with which the next one mostly begins. */
	VEC(struct resolved_address) resolved;
	const struct address_space *space;
	u32_vec frames;
	u64_vec addresses;
	VEC(struct stack_step) steps; /* a cache, by hash */
};

/*
 * Fills the stack of *sample, borrowed until the next call, from addresses that come leaf first.
 * Restored frames have address 0. Returns 1 if the stack reaches its root, else 0, or -1.
 */
int stack_resolve(struct stack_resolver *resolver, const struct address_space *user,
		  const struct address_space *kernel, const struct stack_address *addresses,
		  size_t count, struct sample *sample, struct diag *diag);
/* To be called whenever an address space changes. */
void stack_forget(struct stack_resolver *resolver);
void stack_resolver_free(struct stack_resolver *resolver);

#endif
