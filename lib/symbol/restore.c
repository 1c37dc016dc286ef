#include "symbol/restore.h"

#include "symbol/address.h"
#include "symbol/callers.h"
#include "symbol/demangle.h"

/* Beyond these a route counts as unknown. */
enum { MAX_NODES = 4096, MAX_HOPS = 32 };

/* Where an edge leads, when that is not a node. */
enum {
	TO_NOWHERE = MAX_NODES, /* certainly not to the callee */
	TO_CALLEE,
	TO_CALLEE_BY_POINTER,
	TO_UNKNOWN,
};

struct route_node {
	struct function_place place;
	bool owes_call; /* the call that left no trace is still to come */
	bool reaches_callee;
	size_t first_edge, end_edge;
};

struct route_edge {
	uint64_t address;
	uint32_t to;
};

/* What a branch leads to, once PLT stubs are passed. */
struct destination {
	enum { KNOWN, UNNAMED, FOREIGN, POINTER, OTHER_IMPLEMENTATION } kind;
	struct function_place place;
};

static bool is_callee(const struct restorer *r, struct function_place place)
{
	return place.calls == r->callee.calls && r->callee.symbol &&
	       (place.symbol == r->callee.symbol ||
		calls_is_cold_part(place.symbol, r->callee.symbol));
}

static struct destination function_at(const struct restorer *r, struct calls *calls,
				      uint64_t address, bool is_chooser)
{
	struct function_place place = { calls, binary_symbol_at(calls->binary, address) };

	if (!place.symbol)
		return (struct destination){ UNNAMED, place };
	if (!is_chooser)
		return (struct destination){ KNOWN, place };
	if (calls == r->callee.calls &&
	    (!r->callee.symbol || calls_may_choose(calls, place.symbol, r->callee.symbol)))
		return (struct destination){ KNOWN, r->callee };
	return (struct destination){ OTHER_IMPLEMENTATION, place };
}

static struct destination through_slot(const struct restorer *r, struct calls *calls,
				       uint64_t address)
{
	const struct elf_slot *slot = elf_symbols_slot(binary_elf_symbols(calls->binary), address);
	struct calls *owners[] = { r->callee.calls, calls };
	struct destination found = { .kind = FOREIGN };

	if (!slot)
		return (struct destination){ .kind = POINTER };
	if (!slot->import)
		return function_at(r, calls, slot->target, slot->chooser);
	for (size_t i = 0; i < COUNT_OF(owners) && found.kind == FOREIGN; i++) {
		size_t count;
		const struct symbol *versions = elf_symbols_exports(
			binary_elf_symbols(owners[i]->binary), slot->import, &count);

		for (size_t v = 0; v < count; v++) {
			found = function_at(r, owners[i], versions[v].address, versions[v].chooser);
			if (found.kind == KNOWN && found.place.symbol == r->callee.symbol)
				break;
		}
	}
	return found;
}

static int find_destination(const struct restorer *r, struct calls *calls,
			    const struct instruction *branch, struct destination *out,
			    struct diag *diag)
{
	struct call_sites stub;

	*out = (struct destination){ .kind = POINTER };
	if (branch->operand == OPERAND_SLOT)
		*out = through_slot(r, calls, branch->target);
	if (branch->operand != OPERAND_DIRECT)
		return 0;
	*out = function_at(r, calls, branch->target, false);
	if (out->kind != KNOWN || !out->place.symbol->stub || is_callee(r, out->place))
		return 0;
	if (calls_in(calls, out->place.symbol, &stub, diag) < 0)
		return -1;
	out->kind = FOREIGN;
	if (stub.len > 0 && stub.at[0].instruction.operand == OPERAND_SLOT)
		*out = through_slot(r, calls, stub.at[0].instruction.target);
	return 0;
}

/* Sets *to to `verdict` if a pointer can lead to the callee, and otherwise leaves it. */
static int if_address_taken(struct restorer *r, uint32_t verdict, uint32_t *to, struct diag *diag)
{
	int taken =
		r->callee.symbol ? calls_address_taken(r->callee.calls, r->callee.symbol, diag) : 1;

	if (taken > 0)
		*to = verdict;
	return taken < 0 ? -1 : 0;
}

static int node_for(struct restorer *r, struct function_place place, bool owes_call, uint32_t *to,
		    struct diag *diag)
{
	uint64_t key = (uintptr_t)place.symbol | owes_call;
	struct route_node node = { .place = place, .owes_call = owes_call };

	*to = map_get(&r->node_ids, key);
	if (*to != NO_ID)
		return 0;
	if (r->nodes.len == MAX_NODES) {
		*to = TO_UNKNOWN;
		return 0;
	}
	*to = (uint32_t)r->nodes.len;
	return vec_push(&r->nodes, node, diag) < 0 ? -1 : map_put(&r->node_ids, key, *to, diag);
}

static int follow(struct restorer *r, struct calls *calls, const struct instruction *branch,
		  bool owes_call, uint32_t *to, struct diag *diag)
{
	struct destination found;

	*to = TO_NOWHERE;
	if (find_destination(r, calls, branch, &found, diag) < 0)
		return -1;
	if (owes_call && (found.kind != KNOWN || !found.place.symbol)) {
		*to = TO_UNKNOWN;
		return 0;
	}
	switch (found.kind) {
	case KNOWN:
		if (owes_call || (found.place.symbol && !is_callee(r, found.place)))
			return node_for(r, found.place, owes_call, to, diag);
		*to = TO_CALLEE;
		return 0;
	case POINTER:
		return if_address_taken(r, TO_CALLEE_BY_POINTER, to, diag);
	case UNNAMED:
		if (found.place.calls == r->callee.calls)
			*to = r->callee.symbol ? TO_UNKNOWN : TO_CALLEE;
		return 0;
	case FOREIGN:
		if (calls == r->callee.calls)
			return if_address_taken(r, TO_UNKNOWN, to, diag);
		*to = TO_UNKNOWN;
		return 0;
	default:
		return 0;
	}
}

static int classify(struct restorer *r, struct route_node from, struct call_site *site,
		    uint32_t *to, struct diag *diag)
{
	struct calls *calls = from.place.calls;

	*to = TO_NOWHERE;
	if (site->instruction.kind == INSTRUCTION_JUMP)
		return from.owes_call && r->has_sole_caller
			       ? 0
			       : follow(r, calls, &site->instruction, from.owes_call, to, diag);
	if (!r->callee_unlinked)
		return 0;
	bool unlinked = calls_frame_state(calls, site) == FRAME_STATE_UNLINKED;

	if (from.owes_call)
		return unlinked ? 0 : follow(r, calls, &site->instruction, false, to, diag);
	if (!unlinked)
		return 0;
	/* Code built without frame pointers can hide any number of further calls. */
	if (calls != r->callee.calls)
		return if_address_taken(r, TO_UNKNOWN, to, diag);
	*to = TO_UNKNOWN;
	return 0;
}

static int explore(struct restorer *r, struct diag *diag)
{
	for (size_t i = 0; i < r->nodes.len; i++) {
		struct route_node node = r->nodes.at[i];
		struct call_sites sites;

		if (calls_in(node.place.calls, node.place.symbol, &sites, diag) < 0)
			return -1;
		node.first_edge = r->edges.len;
		for (size_t s = 0; s < sites.len; s++) {
			struct route_edge edge = { .address = sites.at[s].instruction.address };

			if (classify(r, node, &sites.at[s], &edge.to, diag) < 0 ||
			    (edge.to != TO_NOWHERE && vec_push(&r->edges, edge, diag) < 0))
				return -1;
		}
		node.end_edge = r->edges.len;
		r->nodes.at[i] = node;
	}
	return 0;
}

static bool is_viable(const struct restorer *r, struct route_edge edge)
{
	return edge.to > TO_NOWHERE || r->nodes.at[edge.to].reaches_callee;
}

static void mark_reaching_nodes(struct restorer *r)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = r->nodes.len; i-- > 0;) {
			struct route_node *node = &r->nodes.at[i];

			for (size_t e = node->first_edge;
			     !node->reaches_callee && e < node->end_edge; e++)
				if (is_viable(r, r->edges.at[e]))
					changed = node->reaches_callee = true;
		}
	}
}

static int add_chain(struct restorer *r, struct calls *calls, struct source_location location,
		     struct diag *diag)
{
	for (size_t i = 0; i < location.depth; i++) {
		struct restored_frame frame = { calls, location.frames[i], i > 0, i == 0 && r->gap,
						i == 0 && r->indirect };

		if (vec_push(&r->frames, frame, diag) < 0)
			return -1;
	}
	r->gap = r->indirect = false;
	return 0;
}

/* Cuts the frames from `first` on down to what they share with another chain. */
static void keep_common(struct restorer *r, size_t first, struct source_location other)
{
	size_t depth = r->frames.len - first, i = 0;

	for (; i < MIN(depth, other.depth); i++) {
		struct source_frame *ours = &r->frames.at[first + i].source;
		const struct source_frame *theirs = &other.frames[i];

		if (i > 0 && ours->function != theirs->function)
			break;
		if (ours->line != theirs->line || ours->discriminator != theirs->discriminator) {
			ours->line = ours->line == theirs->line ? ours->line : 0;
			ours->discriminator = 0;
			r->gap = true;
			i++;
			break;
		}
	}
	r->gap |= i < MAX(depth, other.depth);
	r->frames.len = first + i;
}

/* Adds the node's function as its viable edges have it, and sets *to to where they all lead. */
static int add_hop(struct restorer *r, const struct route_node *node, uint32_t *to,
		   struct diag *diag)
{
	struct calls *calls = node->place.calls;
	struct source_location location;
	size_t first = r->frames.len;

	*to = TO_NOWHERE;
	for (size_t e = node->first_edge; e < node->end_edge; e++) {
		struct route_edge edge = r->edges.at[e];

		if (!is_viable(r, edge))
			continue;
		if (binary_locate(calls->binary, edge.address, &location, diag) < 0)
			return -1;
		if (*to != TO_NOWHERE)
			keep_common(r, first, location);
		else if (add_chain(r, calls, location, diag) < 0)
			return -1;
		*to = *to == TO_NOWHERE || *to == edge.to ? edge.to : TO_UNKNOWN;
	}
	if (*to != TO_NOWHERE)
		return 0;
	/* It was entered for certain, though nothing shows how control went on. */
	if (binary_locate(calls->binary, node->place.symbol->address, &location, diag) < 0)
		return -1;
	struct source_frame bare = { .function = location.frames[0].function, .file = "" };

	return add_chain(r, calls, (struct source_location){ .frames = &bare, .depth = 1 }, diag);
}

/* A jump from f to f.part.0 goes on with the same call of f. */
static bool is_continuation(const struct restorer *r, const struct route_node *from, uint32_t to)
{
	const struct route_node *node = to < MAX_NODES ? &r->nodes.at[to] : NULL;
	const struct symbol *next = node ? node->place.symbol : r->callee.symbol;
	const char *name = from->place.symbol->name;
	size_t stem = demangle_stem_length(name);

	if (node ? node->owes_call != from->owes_call : to != TO_CALLEE || from->owes_call)
		return false;
	return next && next != from->place.symbol && demangle_stem_length(next->name) == stem &&
	       memcmp(next->name, name, stem) == 0;
}

static int walk(struct restorer *r, uint32_t *to, struct diag *diag)
{
	for (int hops = 0; *to < MAX_NODES && hops < MAX_HOPS; hops++) {
		const struct route_node *node = &r->nodes.at[*to];
		size_t before = r->frames.len;
		bool gap_before = r->gap;

		if (add_hop(r, node, to, diag) < 0)
			return -1;
		if (is_continuation(r, node, *to)) {
			r->frames.len = before;
			r->gap = gap_before;
		}
	}
	return 0;
}

/* Sets *out to the call that ends at return_address, or to NULL. */
static int call_before(struct calls *calls, const struct symbol *function, uint64_t return_address,
		       const struct instruction **out, struct diag *diag)
{
	struct call_sites sites;

	if (calls_in(calls, function, &sites, diag) < 0)
		return -1;
	size_t rank = ADDRESS_RANK(&sites, return_address - 1);
	const struct instruction *call = rank ? &sites.at[rank - 1].instruction : NULL;

	*out = call && call->kind == INSTRUCTION_CALL &&
			       call->address + call->length == return_address
		       ? call
		       : NULL;
	return 0;
}

/* For a call that leads nowhere known. call is NULL if it lies in unnamed code. */
static int start_at_sole_caller(struct restorer *r, struct calls *caller,
				const struct instruction *call, uint32_t *to, struct diag *diag)
{
	struct destination found = { .kind = UNNAMED };
	struct function_place sole = { r->callee.calls, NULL };

	if (call && find_destination(r, caller, call, &found, diag) < 0)
		return -1;
	if (!r->callee.symbol || (found.kind != POINTER && caller == sole.calls))
		return 0;
	if (callers_find_sole(sole.calls, r->callee.symbol, &sole.symbol, diag) < 0)
		return -1;
	if (!sole.symbol)
		return 0;
	int taken = calls_address_taken(sole.calls, sole.symbol, diag);

	r->has_sole_caller = true;
	r->indirect = taken > 0 && found.kind == POINTER;
	r->gap = !r->indirect;
	return taken < 0 ? -1 : node_for(r, sole, true, to, diag);
}

int restore_frames(struct restorer *r, struct calls *caller, uint64_t return_address,
		   struct function_place callee, bool callee_unlinked, struct diag *diag)
{
	const struct symbol *function = binary_symbol_at(caller->binary, return_address - 1);
	const struct instruction *call = NULL;
	uint32_t to = TO_UNKNOWN;

	r->frames.len = r->nodes.len = r->edges.len = 0;
	map_free(&r->node_ids);
	r->callee = callee;
	r->callee_unlinked = callee_unlinked;
	r->gap = r->indirect = r->has_sole_caller = false;
	if (!instruction_machine_known(binary_file(caller->binary)->machine) ||
	    (!function && !callee_unlinked)) {
		r->gap = callee_unlinked;
		return 0;
	}
	if ((function && call_before(caller, function, return_address, &call, diag) < 0) ||
	    (call && follow(r, caller, call, callee_unlinked, &to, diag) < 0))
		return -1;
	if (to == TO_UNKNOWN && callee_unlinked && (call || !function) &&
	    start_at_sole_caller(r, caller, call, &to, diag) < 0)
		return -1;
	if (explore(r, diag) < 0)
		return -1;
	mark_reaching_nodes(r);
	if (walk(r, &to, diag) < 0)
		return -1;
	r->indirect = to == TO_CALLEE_BY_POINTER;
	r->gap |= to != TO_CALLEE && !r->indirect;
	return 0;
}

void restorer_free(struct restorer *r)
{
	vec_free(&r->frames);
	vec_free(&r->nodes);
	vec_free(&r->edges);
	map_free(&r->node_ids);
}
