#include "advice/inlined.h"

#include "advice/policy.h"

static uint32_t function_of(const struct code *code, const struct source_frame *frame)
{
	return strtab_find(&code->names, span_of(frame->function->linkage));
}

static int add_chains_from(struct inlined *in, const struct source_location *location, size_t first,
			   struct diag *diag)
{
	uint32_t function = function_of(in->code, &location->frames[first]);
	uint64_t chain = chain_start(function);

	/* A call that is left alone may follow the longest inline path. */
	for (size_t i = first; function != NO_ID && i <= first + POLICY_MAX_DEPTH + 1; i++) {
		const struct source_frame *frame = &location->frames[i];
		uint32_t line;

		if (map_put(&in->anywhere, chain, 0, diag) < 0 ||
		    (first == 0 && map_put(&in->in_own_body, chain, 0, diag) < 0))
			return -1;
		if (i + 1 == location->depth)
			break;
		line = code_find_line(in->code, function, frame->function->first_line, frame->line,
				      frame->discriminator);
		function = function_of(in->code, frame + 1);
		chain = chain_extend(chain, line, function);
		if (i == first && line != NO_ID && function != NO_ID &&
		    map_get(&in->anywhere, chain) == NO_ID &&
		    vec_push(&in->calls, pair_of(line, function), diag) < 0)
			return -1;
	}
	return 0;
}

static int add_chains(void *context, const struct code_range *range, struct diag *diag)
{
	for (size_t first = 0; first < range->location.depth; first++)
		if (add_chains_from(context, &range->location, first, diag) < 0)
			return -1;
	return 0;
}

int inlined_read(struct inlined *out, const struct code *code, struct binary *binary,
		 const char *path, struct diag *diag)
{
	int rc;

	out->code = code;
	rc = code_walk(binary, add_chains, out, diag);
	if (rc == 0 && out->anywhere.count == 0)
		return diag_file(diag, path,
				 "has no debug information on this program's functions; build it "
				 "from the same source with -g, and do not strip it");
	return rc < 0 ? -1 : vec_sort_by_key(&out->calls, diag);
}

bool inlined_has(const struct inlined *in, uint32_t function, uint64_t chain)
{
	bool has_body = map_get(&in->in_own_body, chain_start(function)) != NO_ID;

	return map_get(has_body ? &in->in_own_body : &in->anywhere, chain) != NO_ID;
}

void inlined_free(struct inlined *in)
{
	vec_free(&in->calls);
	map_free(&in->in_own_body);
	map_free(&in->anywhere);
}
