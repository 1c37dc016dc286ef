#include "symbol/scopes.h"

#include <dwarf.h>

#include "symbol/address.h"

struct range {
	uint64_t start, end;
	uint32_t scope;
};

/* An entry that is still to be visited, with its later siblings. */
struct pending {
	Dwarf_Die die;
	uint32_t enclosing;
};

struct reader {
	struct scopes *out;
	uint64_t code_start;
	VEC(struct range) ranges;
	VEC(struct range) open;
	VEC(struct pending) pending;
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

static int collect(struct reader *r, Dwarf_Die *unit, struct diag *diag)
{
	struct pending child = { .enclosing = NO_ID };

	if (dwarf_child(unit, &child.die) == 0 && vec_push(&r->pending, child, diag) < 0)
		return -1;
	while (r->pending.len > 0) {
		struct pending *top = &vec_last(&r->pending);
		Dwarf_Die die = top->die;

		child.enclosing = top->enclosing;
		if (dwarf_siblingof(&die, &top->die) != 0)
			r->pending.len--;
		int descend = visit(r, &die, &child.enclosing, diag);

		if (descend < 0 || (descend && dwarf_child(&die, &child.die) == 0 &&
				    vec_push(&r->pending, child, diag) < 0))
			return -1;
	}
	return 0;
}

/* A scope is numbered after those around it, so at one address the outer ones come first. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->scope, b->scope);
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
	vec_sort(&r->ranges, compare_ranges);
	for (size_t i = 0; i < r->ranges.len; i++) {
		struct range range = r->ranges.at[i];

		if (close_ranges(r, range.start, diag) < 0 || vec_push(&r->open, range, diag) < 0 ||
		    start_run(r, range.start, diag) < 0)
			return -1;
	}
	return close_ranges(r, UINT64_MAX, diag);
}

int scopes_read(struct scopes *out, Dwarf_Die *unit, uint64_t code_start, struct diag *diag)
{
	struct reader r = { .out = out, .code_start = code_start };
	int status = collect(&r, unit, diag) < 0 ? -1 : flatten(&r, diag);

	vec_free(&r.ranges);
	vec_free(&r.open);
	vec_free(&r.pending);
	return status;
}

uint32_t scopes_find(const struct scopes *scopes, uint64_t address, uint64_t *end)
{
	size_t rank = ADDRESS_RANK(&scopes->runs, address);

	if (rank < scopes->runs.len)
		*end = MIN(*end, scopes->runs.at[rank].address);
	return rank ? scopes->runs.at[rank - 1].scope : NO_ID;
}

void scopes_free(struct scopes *scopes)
{
	vec_free(&scopes->all);
	vec_free(&scopes->runs);
}
