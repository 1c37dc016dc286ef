#include "formats/perf/stack.h"

struct resolved_address {
	struct stack_address from;
	uint32_t site;
	uint32_t end; /* of its frames */
	bool rooted;  /* it or an outer address is where a thread begins */
};

static bool is_same_address(struct stack_address a, struct stack_address b)
{
	return a.address == b.address && a.context == b.context && a.origin == b.origin;
}

static int append_run(struct stack_resolver *resolver, struct frame_run run, uint64_t address,
		      struct diag *diag)
{
	if (vec_reserve(&resolver->frames, run.count, diag) < 0 ||
	    vec_reserve(&resolver->addresses, run.count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < run.count; i++) {
		resolver->frames.at[resolver->frames.len++] =
			resolver->sites.frames.at[run.first + i];
		resolver->addresses.at[resolver->addresses.len++] = address;
	}
	return 0;
}

static int append(struct stack_resolver *resolver, const struct address_space *space,
		  struct stack_address from, struct diag *diag)
{
	/* A return address may already belong to the next line, or to the next function. */
	uint64_t address = from.address - (from.origin != ORIGIN_INTERRUPTED);
	const struct mapping *mapping = space ? address_space_find(space, address) : NULL;
	const struct resolved_address *caller =
		resolver->resolved.len ? &vec_last(&resolver->resolved) : NULL;
	struct resolved_address next = { .from = from, .rooted = caller && caller->rooted };
	struct sites *sites = &resolver->sites;
	struct site_link link = { 0 };

	if (sites_find(sites, mapping ? mapping->image : NULL,
		       mapping ? address - mapping->start + mapping->offset : 0, &next.site,
		       diag) < 0)
		return -1;
	const struct site *site = &sites->all.at[next.site];

	if (caller && caller->from.origin != ORIGIN_INTERRUPTED) {
		const struct site *outer = &sites->all.at[caller->site];

		next.rooted |= outer->may_be_root && outer->image != site->image;
		if (sites_link(sites, caller->site, next.site,
			       caller->from.origin == ORIGIN_UNWOUND, &link, diag) < 0 ||
		    append_run(resolver, link.restored, 0, diag) < 0)
			return -1;
	}
	size_t head = resolver->frames.len;

	if (append_run(resolver, site->frames, from.address, diag) < 0 ||
	    (link.flags &&
	     sites_flag_frame(sites, &resolver->frames.at[head], link.flags, diag) < 0))
		return -1;
	next.rooted |= site->is_root;
	next.end = (uint32_t)resolver->frames.len;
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
}

void stack_resolver_free(struct stack_resolver *resolver)
{
	sites_free(&resolver->sites);
	vec_free(&resolver->resolved);
	vec_free(&resolver->frames);
	vec_free(&resolver->addresses);
}
