#include "symbol/entry_skip.h"

#include <dwarf.h>
#include <string.h>

#include "base/cursor.h"

/* A step passes a fixed number of bytes, held above STEP_BITS, and then one of these. */
enum step { FIXED, NUMBER, TEXT, SHORT_BLOCK, BLOCK, LEAF, PARENT, UNKNOWN };
enum { STEP_BITS = 3, STEP_MASK = (1 << STEP_BITS) - 1, MAX_CODE = 1 << 16, MAX_ATTRIBUTES = 256 };

static const uint8_t fixed_sizes[] = {
	[DW_FORM_data1] = 1,  [DW_FORM_ref1] = 1,     [DW_FORM_flag] = 1,    [DW_FORM_strx1] = 1,
	[DW_FORM_addrx1] = 1, [DW_FORM_data2] = 2,    [DW_FORM_ref2] = 2,    [DW_FORM_strx2] = 2,
	[DW_FORM_addrx2] = 2, [DW_FORM_strx3] = 3,    [DW_FORM_addrx3] = 3,  [DW_FORM_data4] = 4,
	[DW_FORM_ref4] = 4,   [DW_FORM_strx4] = 4,    [DW_FORM_addrx4] = 4,  [DW_FORM_data8] = 8,
	[DW_FORM_ref8] = 8,   [DW_FORM_ref_sig8] = 8, [DW_FORM_data16] = 16,
};

static uint32_t step_of(const struct entry_skipper *s, unsigned form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return FIXED;
	case DW_FORM_addr:
		return (uint32_t)s->address_size << STEP_BITS;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_ref_addr:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return (uint32_t)s->offset_size << STEP_BITS;
	case DW_FORM_sdata:
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
		return NUMBER;
	case DW_FORM_string:
		return TEXT;
	case DW_FORM_block1:
		return SHORT_BLOCK;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return BLOCK;
	default:
		return form < sizeof fixed_sizes && fixed_sizes[form]
			       ? (uint32_t)fixed_sizes[form] << STEP_BITS
			       : UNKNOWN;
	}
}

/* For the abbreviation of the entry at `at`. */
static bool make_plan(struct entry_skipper *s, Dwarf *dwarf, const uint8_t *at, uint64_t code)
{
	struct diag ignored;
	uint32_t step = FIXED;
	unsigned name, form;
	Dwarf_Die die;

	if (code >= MAX_CODE || !dwarf_die_addr_die(dwarf, (void *)at, &die) ||
	    dwarf_tag(&die) <= 0 ||
	    (code >= s->plans.len && vec_resize(&s->plans, code + 1, &ignored) < 0) ||
	    vec_reserve(&s->steps, MAX_ATTRIBUTES + 1, &ignored) < 0)
		return false;
	uint32_t first = (uint32_t)s->steps.len;

	for (size_t i = 0; dwarf_getabbrevattr(die.abbrev, i, &name, &form, NULL) == 0; i++) {
		if (i == MAX_ATTRIBUTES)
			return false;
		step += step_of(s, form);
		if ((step & STEP_MASK) != FIXED) {
			s->steps.at[s->steps.len++] = step;
			step = FIXED;
		}
	}
	s->steps.at[s->steps.len++] = step + (dwarf_haschildren(&die) > 0 ? PARENT : LEAF);
	s->plans.at[code] = first + 1;
	return true;
}

/* Functions that return a place return `end` for what does not fit before it. */
static const uint8_t *past_bytes(const uint8_t *at, const uint8_t *end, uint64_t count)
{
	return count < (uint64_t)(end - at) ? at + count : end;
}

static const uint8_t *past_number(const uint8_t *at, const uint8_t *end, uint64_t *value)
{
	size_t size = load_leb128((struct span){ (const char *)at, (size_t)(end - at) }, value);

	return size > 0 ? at + size : end;
}

static const uint8_t *past_attributes(const uint8_t *at, const uint8_t *end, const uint32_t *step,
				      size_t *depth)
{
	for (uint64_t value; (at = past_bytes(at, end, *step >> STEP_BITS)) < end; step++) {
		switch (*step & STEP_MASK) {
		case NUMBER:
			at = past_number(at, end, &value);
			break;
		case TEXT:
			at = past_bytes(at, end, strnlen((const char *)at, (size_t)(end - at)) + 1);
			break;
		case SHORT_BLOCK:
			at = past_bytes(at, end, 1U + *at);
			break;
		case BLOCK:
			at = past_number(at, end, &value);
			at = past_bytes(at, end, value);
			break;
		case PARENT:
			++*depth;
			return at;
		case LEAF:
			return at;
		default:
			return end;
		}
	}
	return end;
}

/* DWARF 2 sizes references otherwise. dwarf_offdie checks that the section holds the end. */
static bool find_unit_end(struct entry_skipper *s, Dwarf_Die *die)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(die->cu);
	Dwarf_Off offset = dwarf_dieoffset(die), next;
	Dwarf_Half version;
	Dwarf_Die last;

	if (dwarf_next_unit(dwarf, offset - dwarf_cuoffset(die), &next, NULL, &version, NULL,
			    &s->address_size, &s->offset_size, NULL, NULL) != 0 ||
	    version < 3 || next <= offset || !dwarf_offdie(dwarf, next - 1, &last) ||
	    last.cu != die->cu)
		return false;
	s->end = (const uint8_t *)last.addr + 1;
	return true;
}

const uint8_t *entry_skip(struct entry_skipper *s, Dwarf_Die *die)
{
	const uint8_t *at = die->addr;
	size_t depth = 0;

	if (!s->end && !find_unit_end(s, die))
		return NULL;
	do {
		uint64_t code;
		const uint8_t *attributes = past_number(at, s->end, &code);

		if (code == 0) {
			depth -= depth > 0;
			at = attributes;
			continue;
		}
		if ((code >= s->plans.len || s->plans.at[code] == 0) &&
		    !make_plan(s, dwarf_cu_getdwarf(die->cu), at, code))
			return NULL;
		at = past_attributes(attributes, s->end, &s->steps.at[s->plans.at[code] - 1],
				     &depth);
	} while (depth > 0 && at < s->end);
	return at < s->end ? at : NULL;
}

void entry_skipper_free(struct entry_skipper *s)
{
	vec_free(&s->plans);
	vec_free(&s->steps);
}
