#include "symbol/qualify.h"

#include <dwarf.h>

#include "base/buffer.h"

/* A bound on chains of references, which a damaged file can make circular. */
enum { MAX_REFERENCES = 8 };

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

/* Entries have no link to their parent, but lie in the order of a walk from the top. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off target)
{
	Dwarf_Die child, next;

	if (dwarf_child(scope, &child) != 0)
		return false;
	while (dwarf_siblingof(&child, &next) == 0 && dwarf_dieoffset(&next) <= target)
		child = next;
	*scope = child;
	return dwarf_dieoffset(scope) < target;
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

const char *qualify_name(struct arena *arena, Dwarf_Die function, const char *name,
			 struct diag *diag)
{
	Dwarf_Die declaration = declaration_of(function), scope;
	struct buffer full = { 0 };

	/* An external function without a mangled name is extern "C". */
	if (dwarf_hasattr(&declaration, DW_AT_external) ||
	    !dwarf_diecu(&declaration, &scope, NULL, NULL) || is_c(dwarf_srclang(&scope)))
		return name;
	while (step_towards(&scope, dwarf_dieoffset(&declaration))) {
		const char *part = scope_name(&scope);

		if (part)
			buffer_printf(&full, "%s::", part);
	}
	if (full.len > 0)
		buffer_add(&full, span_of(name));
	if (buffer_check(&full, diag) < 0)
		name = NULL;
	else if (full.len > 0)
		name = arena_copy(arena, buffer_span(&full), diag);
	buffer_free(&full);
	return name;
}
