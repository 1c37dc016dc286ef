#include "formats/perf/stack.h"

#include "base/sort.h"

enum { STEP_BITS = 12 };

struct resolved_address {
	struct stack_address from;
	uint32_t site;
	uint32_t end; /* of its frames */
	bool rooted;  /* it or an outer address is where a thread begins */
};

/* What an address adds to a stack, given the address before it and the mappings. */
struct stack_step {
	struct stack_address from;
	uint64_t caller; /* its site and origin */
	const struct mapping *mappings;
	uint64_t epoch; /* 0 for an empty entry */

	uint32_t site;
	struct frame_run restored, own;
	uint32_t head; /* the first of its own frames, with the flags of the call */
	bool roots;
};

static int work_out_step(struct sites *sites, const struct address_space *space,
			 const struct resolved_address *caller, struct stack_step *step,
			 struct diag *diag)
{
	/* A return address may already belong to the next line, or to the next function. */
	uint64_t address = step->from.address - (step->from.origin != ORIGIN_INTERRUPTED);
	const struct mapping *mapping = space ? address_space_find(space, address) : NULL;
	struct site_link link = { 0 };

	if (sites_find(sites, mapping ? mapping->image : NULL,
		       mapping ? address - mapping->start + mapping->offset : 0, &step->site,
		       diag) < 0)
		return -1;
	const struct site *site = &sites->all.at[step->site];

	step->roots = site->is_root;
	if (caller && caller->from.origin != ORIGIN_INTERRUPTED) {
		const struct site *outer = &sites->all.at[caller->site];

		step->roots |= outer->may_be_root && outer->image != site->image;
		if (sites_link(sites, caller->site, step->site,
			       caller->from.origin == ORIGIN_UNWOUND, &link, diag) < 0)
			return -1;
	}
	step->restored = link.restored;
	step->own = site->frames;
	step->head = sites->frames.at[site->frames.first];
	return link.flags ? sites_flag_frame(sites, &step->head, link.flags, diag) : 0;
}

/* Returns NULL on failure. */
static const struct stack_step *find_step(struct stack_resolver *resolver,
					  const struct address_space *space,
					  const struct resolved_address *caller,
					  struct stack_address from, struct diag *diag)
{
	uint64_t before = caller ? pair_of(caller->site, caller->from.origin) : UINT64_MAX;
	const struct mapping *mappings = space ? space->mappings.at : NULL;
	struct stack_step *step =
		&resolver->steps.at[hash_u64(from.address ^ before) >> (64 - STEP_BITS)];

	if (is_same_address(step->from, from) && step->caller == before &&
	    step->mappings == mappings && step->epoch == resolver->epoch + 1)
		return step;
	*step = (struct stack_step){ .from = from, .caller = before, .mappings = mappings };
	if (work_out_step(&resolver->sites, space, caller, step, diag) < 0)
		return NULL;
	step->epoch = resolver->epoch + 1;
	return step;
}

static int append(struct stack_resolver *resolver, const struct address_space *space,
		  struct stack_address from, struct diag *diag)
{
	const struct resolved_address *caller =
		resolver->resolved.len ? &vec_last(&resolver->resolved) : NULL;
	const struct stack_step *step = find_step(resolver, space, caller, from, diag);

	if (!step)
		return -1;
	size_t count = (size_t)step->restored.count + step->own.count;

	if (vec_reserve(&resolver->frames, count, diag) < 0 ||
	    vec_reserve(&resolver->addresses, count, diag) < 0)
		return -1;
	const uint32_t *known = resolver->sites.frames.at;
	uint32_t *frame = resolver->frames.at + resolver->frames.len;
	uint64_t *address = resolver->addresses.at + resolver->frames.len;

	for (uint32_t i = 0; i < step->restored.count; i++) {
		*frame++ = known[step->restored.first + i];
		*address++ = 0;
	}
	for (uint32_t i = 0; i < step->own.count; i++) {
		*frame++ = i ? known[step->own.first + i] : step->head;
		*address++ = from.address;
	}
	resolver->addresses.len = resolver->frames.len += count;
	struct resolved_address next = { from, step->site, (uint32_t)resolver->frames.len,
					 step->roots || (caller && caller->rooted) };

	return vec_push(&resolver->resolved, next, diag);
}

int stack_resolve(struct stack_resolver *resolver, const struct address_space *user,
		  const struct address_space *kernel, const struct stack_address *addresses,
		  size_t count, struct sample *sample, struct diag *diag)
{
	const struct address_space *spaces[] = {
		[CONTEXT_USER] = user, [CONTEXT_KERNEL] = kernel, [CONTEXT_GUEST] = NULL
	};
	size_t same = 0, limit = user == resolver->space ? MIN(count, resolver->resolved.len) : 0;

	if (resolver->steps.len == 0 &&
	    vec_resize(&resolver->steps, (size_t)1 << STEP_BITS, diag) < 0)
		return -1;
	while (same < limit &&
	       is_same_address(resolver->resolved.at[same].from, addresses[count - 1 - same]))
		same++;
	resolver->space = user;
	resolver->resolved.len = same;
	sample->shared = same ? resolver->resolved.at[same - 1].end : 0;
	resolver->frames.len = resolver->addresses.len = sample->shared;
	for (size_t i = count - same; i-- > 0;)
		if (append(resolver, spaces[addresses[i].context], addresses[i], diag) < 0 ||
		    sample_check_depth(resolver->frames.len, diag) < 0)
			return -1;
	sample->frames = resolver->frames.at;
	sample->addresses = resolver->addresses.at;
	sample->depth = resolver->frames.len;
	/* The kernel unwinds itself reliably, and its own threads have no user part. */
	return count > 0 && (addresses[count - 1].context != CONTEXT_USER ||
			     vec_last(&resolver->resolved).rooted);
}

void stack_forget(struct stack_resolver *resolver)
{
	resolver->space = NULL;
	resolver->epoch++;
}

void stack_resolver_free(struct stack_resolver *resolver)
{
	sites_free(&resolver->sites);
	vec_free(&resolver->steps);
	vec_free(&resolver->resolved);
	vec_free(&resolver->frames);
	vec_free(&resolver->addresses);
}
