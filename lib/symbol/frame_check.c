#include "symbol/frame_check.h"

#include <dwarf.h>

#include "base/cursor.h"
#include "base/util.h"

/* x86-64 numbers about 150 registers, and compilers remember one or two states at a time. */
enum { MAX_REGISTER = 255, MAX_REMEMBERED = 256, MAX_COMMON_SIZE = 1024 };
enum { PRIMARY_MASK = 0xc0, FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

/* r: a register that gets a rule, n: another number, b: a block, a: an address, or so many bytes */
static const char *const operands[] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_AARCH64_negate_ra_state] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
	[DW_CFA_advance_loc] = "",
	[DW_CFA_offset] = "n",
	[DW_CFA_restore] = "",
};

static struct span between(const uint8_t *start, const uint8_t *end)
{
	return (struct span){ (const char *)start, (size_t)(end - start) };
}

static bool skip(struct span *rest, uint64_t size)
{
	if (size > rest->len)
		return false;
	*rest = span_from(*rest, size);
	return true;
}

static bool take_byte(struct span *rest, uint8_t *byte)
{
	*byte = rest->len > 0 ? (uint8_t)*rest->ptr : 0;
	return skip(rest, 1);
}

static bool take_number(struct span *rest, uint64_t *value)
{
	size_t size = load_leb128(*rest, value);

	return size > 0 && skip(rest, size);
}

static bool take_operand(struct span *rest, char kind, size_t address_size)
{
	uint64_t value;

	switch (kind) {
	case 'r':
		return take_number(rest, &value) && value <= MAX_REGISTER;
	case 'n':
		return take_number(rest, &value);
	case 'b':
		return take_number(rest, &value) && skip(rest, value);
	case 'a':
		return skip(rest, address_size);
	default:
		return skip(rest, (uint64_t)(kind - '0'));
	}
}

static bool check_instructions(struct span rest, size_t address_size)
{
	int remembered = 0;

	for (uint8_t code; take_byte(&rest, &code);) {
		const char *kind = operands[code & PRIMARY_MASK ? code & PRIMARY_MASK : code];

		remembered += (code == DW_CFA_remember_state) - (code == DW_CFA_restore_state);
		if (!kind || remembered > MAX_REMEMBERED)
			return false;
		/* libdw stops here with an error, and earlier rows still serve. */
		if (remembered < 0)
			return true;
		for (; *kind; kind++)
			if (!take_operand(&rest, *kind, address_size))
				return false;
	}
	return true;
}

/* 0 unless addresses in that encoding have a fixed size. */
static size_t encoded_size(const struct frame_entries *entries, uint8_t encoding)
{
	static const uint8_t sizes[FORMAT_MASK + 1] = {
		[DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8,
		[DW_EH_PE_sdata2] = 2, [DW_EH_PE_sdata4] = 4, [DW_EH_PE_sdata8] = 8,
	};

	if ((encoding & BASE_MASK) >= DW_EH_PE_aligned)
		return 0;
	if ((encoding & FORMAT_MASK) == DW_EH_PE_absptr)
		return entries->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	return sizes[encoding & FORMAT_MASK];
}

/* Of the addresses in the entries that refer to common, or 0 if that is in doubt. */
static size_t find_address_size(const struct frame_entries *entries, const Dwarf_CIE *common)
{
	struct span data = { (const char *)common->augmentation_data,
			     common->augmentation_data_size };
	const char *letter = common->augmentation;
	size_t size = encoded_size(entries, DW_EH_PE_absptr);
	uint8_t encoding;

	if (*letter != 'z')
		return letter[strspn(letter, "S")] ? 0 : size;
	while ((letter = strpbrk(letter + 1, "LPR"))) {
		if (!take_byte(&data, &encoding))
			return 0;
		size_t own = encoded_size(entries, encoding);

		if (*letter == 'P' && (own == 0 || !skip(&data, own)))
			return 0;
		if (*letter == 'R')
			size = encoding & DW_EH_PE_indirect ? 0 : own;
	}
	return size;
}

static int read_entry(const struct frame_entries *entries, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	*next = offset;
	if (offset >= entries->data->d_size)
		return 1;
	return dwarf_next_cfi(entries->ident, entries->data, entries->is_eh_frame, offset, next,
			      entry);
}

static bool check_function(const struct frame_entries *entries, const Dwarf_FDE *function)
{
	struct span rest = between(function->start, function->end);
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (read_entry(entries, function->CIE_pointer, &next, &entry) != 0 ||
	    !dwarf_cfi_cie_p(&entry) || next - function->CIE_pointer > MAX_COMMON_SIZE)
		return false;
	const Dwarf_CIE *common = &entry.cie;
	size_t size = find_address_size(entries, common);

	return size > 0 &&
	       check_instructions(
		       between(common->initial_instructions, common->initial_instructions_end),
		       size) &&
	       skip(&rest, 2 * size) &&
	       (common->augmentation[0] != 'z' || take_operand(&rest, 'b', size)) &&
	       check_instructions(rest, size);
}

bool frame_check_entry(const struct frame_entries *entries, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	return read_entry(entries, offset, &next, &entry) == 0 && !dwarf_cfi_cie_p(&entry) &&
	       check_function(entries, &entry.fde);
}

bool frame_check_all(const struct frame_entries *entries)
{
	for (Dwarf_Off offset = 0, next;; offset = next) {
		Dwarf_CFI_Entry entry;
		int status = read_entry(entries, offset, &next, &entry);

		/* libdw too passes over a bad entry whose length is known. */
		if (status > 0 || next == offset)
			return true;
		if (status == 0 && !dwarf_cfi_cie_p(&entry) && !check_function(entries, &entry.fde))
			return false;
	}
}
