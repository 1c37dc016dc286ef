#include "symbol/scopes.h"

#include <dwarf.h>

#include "symbol/address.h"
#include "symbol/entry_skip.h"

struct range {
	uint64_t start, end;
	uint32_t scope;
};

struct reader {
	struct scopes *out;
	uint64_t code_start;
	bool is_lazy;
	struct entry_skipper skipper;
	const uint8_t *skipped_to; /* what follows the entry just visited, if that is known */
	VEC(struct range) ranges;
	VEC(struct range) open;
	u32_vec enclosing; /* the scope of each level of the entries being visited */
};

/* Returns 1 if the entry has code, and so became the last scope. */
static int add_scope(struct reader *r, Dwarf_Die *die, uint32_t parent, struct diag *diag)
{
	struct range range = { .scope = (uint32_t)r->out->all.len };
	size_t before = r->ranges.len;
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
		if (range.start >= r->code_start && range.start < range.end &&
		    vec_push(&r->ranges, range, diag) < 0)
			return -1;
	if (r->ranges.len == before)
		return 0;
	struct scope scope = { .die = *die, .parent = parent };

	return vec_push(&r->out->all, scope, diag) < 0 ? -1 : 1;
}

/* Returns 1 if the entry's children may hold code, with their scope in *enclosing. */
static int visit(struct reader *r, Dwarf_Die *die, uint32_t *enclosing, struct diag *diag)
{
	int added;

	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		added = add_scope(r, die, NO_ID, diag);
		/* Most functions are never asked about. GCC links to the next; Clang does not. */
		if (added > 0 && r->is_lazy &&
		    (dwarf_hasattr(die, DW_AT_sibling) ||
		     (r->skipped_to = entry_skip(&r->skipper, die)))) {
			vec_last(&r->out->all).is_unread = r->out->has_unread = true;
			return 0;
		}
		break;
	case DW_TAG_inlined_subroutine:
		if (*enclosing == NO_ID)
			return 0;
		added = add_scope(r, die, *enclosing, diag);
		break;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return 1;
	default:
		return 0;
	}
	/* A function without code of its own may still define a lambda that has some. */
	*enclosing = added > 0 ? (uint32_t)r->out->all.len - 1 : NO_ID;
	return added < 0 ? -1 : 1;
}

/* Answers as dwarf_siblingof does. */
static int find_sibling(struct reader *r, Dwarf_Die *die, Dwarf_Die *next)
{
	const uint8_t *at = r->skipped_to;

	if (!at)
		return dwarf_siblingof(die, next);
	r->skipped_to = NULL;
	return dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), (void *)at, next) ? *at == 0 : -1;
}

/*
 * Moves to the entry after *die and its children. Asking libdw for the sibling of a parent would
 * parse all its children again, so this goes on from the null entry that ends them.
 */
static bool advance(struct reader *r, Dwarf_Die *die)
{
	Dwarf_Die next;
	int at_end = find_sibling(r, die, &next);

	for (; at_end > 0; at_end = *(const char *)next.addr == 0) {
		if (--r->enclosing.len == 0 || !next.addr ||
		    !dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), (char *)next.addr + 1, &next) ||
		    next.cu != die->cu)
			return false;
	}
	*die = next;
	return at_end == 0;
}

static int collect(struct reader *r, Dwarf_Die *root, struct diag *diag)
{
	uint32_t outermost = NO_ID;
	Dwarf_Die die, child;

	if (visit(r, root, &outermost, diag) < 0)
		return -1;
	if (dwarf_child(root, &die) != 0)
		return 0;
	if (vec_push(&r->enclosing, outermost, diag) < 0)
		return -1;
	for (;;) {
		uint32_t scope = vec_last(&r->enclosing);
		int descend = visit(r, &die, &scope, diag);

		if (descend < 0)
			return -1;
		if (descend && dwarf_child(&die, &child) == 0) {
			die = child;
			if (vec_push(&r->enclosing, scope, diag) < 0)
				return -1;
		} else if (!advance(r, &die)) {
			return 0;
		}
	}
}

static int start_run(struct reader *r, uint64_t address, struct diag *diag)
{
	struct scope_run run = { address, r->open.len ? vec_last(&r->open).scope : NO_ID };

	if (r->out->runs.len > 0 && vec_last(&r->out->runs).address == address)
		r->out->runs.len--;
	return vec_push(&r->out->runs, run, diag);
}

static int close_ranges(struct reader *r, uint64_t until, struct diag *diag)
{
	while (r->open.len > 0 && vec_last(&r->open).end <= until) {
		uint64_t end = vec_last(&r->open).end;

		while (r->open.len > 0 && vec_last(&r->open).end <= end)
			r->open.len--;
		if (start_run(r, end, diag) < 0)
			return -1;
	}
	return 0;
}

static int flatten(struct reader *r, struct diag *diag)
{
	/* A scope was read after those around it, so at one address the outer ones stay first. */
	if (vec_sort_by_key(&r->ranges, diag) < 0)
		return -1;
	for (size_t i = 0; i < r->ranges.len; i++) {
		struct range range = r->ranges.at[i];

		if (close_ranges(r, range.start, diag) < 0 || vec_push(&r->open, range, diag) < 0 ||
		    start_run(r, range.start, diag) < 0)
			return -1;
	}
	return close_ranges(r, UINT64_MAX, diag);
}

/* root is a unit or a function. */
static int read_tree(struct scopes *out, Dwarf_Die root, uint64_t code_start, bool is_lazy,
		     struct diag *diag)
{
	struct reader r = { .out = out, .code_start = code_start, .is_lazy = is_lazy };
	int status = collect(&r, &root, diag) < 0 ? -1 : flatten(&r, diag);

	vec_free(&r.ranges);
	vec_free(&r.open);
	entry_skipper_free(&r.skipper);
	vec_free(&r.enclosing);
	return status;
}

int scopes_read(struct scopes *out, Dwarf_Die *unit, uint64_t code_start, struct diag *diag)
{
	out->unit = *unit;
	out->code_start = code_start;
	return read_tree(out, *unit, code_start, true, diag);
}

static uint32_t find_run(const struct scopes *scopes, uint64_t address, uint64_t *end)
{
	size_t rank = ADDRESS_RANK(&scopes->runs, address);

	if (rank < scopes->runs.len)
		*end = MIN(*end, scopes->runs.at[rank].address);
	return rank ? scopes->runs.at[rank - 1].scope : NO_ID;
}

int scopes_find(struct scopes *scopes, uint64_t address, struct scope **all, uint32_t *id,
		uint64_t *end, struct diag *diag)
{
	*id = find_run(scopes, address, end);
	/* The code of a lambda lies apart from the function that holds its entries. */
	if (*id == NO_ID && scopes->has_unread) {
		scopes_free(scopes);
		if (read_tree(scopes, scopes->unit, scopes->code_start, false, diag) < 0)
			return -1;
		*id = find_run(scopes, address, end);
	}
	*all = scopes->all.at;
	if (*id == NO_ID || !scopes->all.at[*id].is_unread)
		return 0;
	struct scope *function = &scopes->all.at[*id];

	if (!function->inner) {
		if (!(function->inner = calloc(1, sizeof *function->inner)))
			return diag_no_memory(diag);
		if (read_tree(function->inner, function->die, scopes->code_start, false, diag) < 0)
			return -1;
	}
	*all = function->inner->all.at;
	*id = find_run(function->inner, address, end);
	return 0;
}

static void free_tables(struct scopes *scopes)
{
	vec_free(&scopes->all);
	vec_free(&scopes->runs);
}

void scopes_free(struct scopes *scopes)
{
	for (size_t i = 0; i < scopes->all.len; i++) {
		if (scopes->all.at[i].inner)
			free_tables(scopes->all.at[i].inner);
		free(scopes->all.at[i].inner);
	}
	free_tables(scopes);
	scopes->has_unread = false;
}
