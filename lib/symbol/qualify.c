#include "symbol/qualify.h"

#include <dwarf.h>

#include "base/buffer.h"
#include "symbol/address.h"

/* A bound on chains of references, which a damaged file can make circular. */
enum { MAX_REFERENCES = 8 };

struct child_entry {
	uint64_t offset;
	Dwarf_Die die;
};

struct child_list {
	size_t first, count;
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int i = 0; i < MAX_REFERENCES &&
			(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ||
			 dwarf_attr(&die, DW_AT_specification, &attribute)) &&
			dwarf_formref_die(&attribute, &next);
	     i++)
		die = next;
	return die;
}

static int list_children(struct qualifier *q, Dwarf_Die *scope, struct child_list *out,
			 struct diag *diag)
{
	uint32_t id = map_get(&q->list_ids, (uintptr_t)scope->addr);
	struct child_entry child;

	if (id != NO_ID) {
		*out = q->lists.at[id];
		return 0;
	}
	*out = (struct child_list){ .first = q->children.len };
	for (int at_end = dwarf_child(scope, &child.die); at_end == 0;
	     at_end = dwarf_siblingof(&child.die, &child.die)) {
		child.offset = dwarf_dieoffset(&child.die);
		if (vec_push(&q->children, child, diag) < 0)
			return -1;
		out->count++;
	}
	if (vec_push(&q->lists, *out, diag) < 0)
		return -1;
	return map_put(&q->list_ids, (uintptr_t)scope->addr, (uint32_t)q->lists.len - 1, diag);
}

/*
 * Entries have no link to their parent, but lie in the order of a walk from the top. Returns 1 if
 * it moved *scope to a child that holds target, else 0, or -1.
 */
static int step_towards(struct qualifier *q, Dwarf_Die *scope, Dwarf_Off target, struct diag *diag)
{
	struct child_list list;

	if (list_children(q, scope, &list, diag) < 0)
		return -1;
	if (list.count == 0)
		return 0;
	const struct child_entry *children = q->children.at + list.first;
	size_t rank = address_rank(children, list.count, sizeof *children, target);

	if (rank == 0 || children[rank - 1].offset == target)
		return 0;
	*scope = children[rank - 1].die;
	return 1;
}

static const char *scope_name(Dwarf_Die *scope)
{
	const char *name = dwarf_diename(scope);

	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return name ? name : "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return name ? name : "{unnamed type}";
	default:
		return name;
	}
}

static bool is_c(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

const char *qualify_name(struct qualifier *q, struct arena *arena, Dwarf_Die function,
			 const char *name, struct diag *diag)
{
	Dwarf_Die declaration = declaration_of(function), scope;
	struct buffer full = { 0 };
	int status;

	/* An external function without a mangled name is extern "C". */
	if (dwarf_hasattr(&declaration, DW_AT_external) ||
	    !dwarf_diecu(&declaration, &scope, NULL, NULL) || is_c(dwarf_srclang(&scope)))
		return name;
	while ((status = step_towards(q, &scope, dwarf_dieoffset(&declaration), diag)) > 0) {
		const char *part = scope_name(&scope);

		if (part)
			buffer_printf(&full, "%s::", part);
	}
	if (full.len > 0)
		buffer_add(&full, span_of(name));
	if (status < 0 || buffer_check(&full, diag) < 0)
		name = NULL;
	else if (full.len > 0)
		name = arena_copy(arena, buffer_span(&full), diag);
	buffer_free(&full);
	return name;
}

void qualifier_free(struct qualifier *q)
{
	map_free(&q->list_ids);
	vec_free(&q->lists);
	vec_free(&q->children);
}
