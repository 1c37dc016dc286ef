/* Any bytes as DWARF: one byte for the size of the abbreviations, those, and then the entries. */
#include "symbol/entry_skip.h"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/version.h>

#include "base/buffer.h"
#include "base/strtab.h"
#include "fuzz.h"

/* An ELF file with one unit of DWARF 4, which comes last so that nothing follows it. */
static void add_file(struct buffer *out, struct span abbreviations, struct span entries)
{
	static const char names[] = "\0.debug_abbrev\0.debug_info";
	enum { SECTIONS = 4, UNIT_HEADER = 11 };
	const size_t start = sizeof(Elf64_Ehdr) + SECTIONS * sizeof(Elf64_Shdr);
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_version = EV_CURRENT,
		.e_shoff = sizeof header,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTIONS,
		.e_shstrndx = 1,
	};
	const Elf64_Shdr sections[SECTIONS] = {
		[1] = { .sh_type = SHT_STRTAB, .sh_offset = start, .sh_size = sizeof names },
		[2] = { .sh_name = 1,
			.sh_type = SHT_PROGBITS,
			.sh_offset = start + sizeof names,
			.sh_size = abbreviations.len },
		[3] = { .sh_name = sizeof ".debug_abbrev" + 1,
			.sh_type = SHT_PROGBITS,
			.sh_offset = start + sizeof names + abbreviations.len,
			.sh_size = UNIT_HEADER + entries.len },
	};

	buffer_add(out, BYTES_OF(header));
	buffer_add(out, BYTES_OF(sections));
	buffer_add(out, BYTES_OF(names));
	buffer_add(out, abbreviations);
	buffer_add_le(out, UNIT_HEADER - 4 + entries.len, 4);
	buffer_add(out, SPAN("\4\0\0\0\0\0\10"));
	buffer_add(out, entries);
}

static void skip_each(Dwarf *dwarf, size_t size, const uint8_t *end)
{
	struct entry_skipper skipper = { 0 };
	Dwarf_Die die;

	for (Dwarf_Off at = 11; at < 11 + MIN(size, 32) && dwarf_offdie(dwarf, at, &die); at++) {
		const uint8_t *after = entry_skip(&skipper, &die);

		require(!after || (after > (const uint8_t *)die.addr && after < end));
	}
	entry_skipper_free(&skipper);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer file = { 0 };

	if (size == 0 || data[0] >= size)
		return 0;
	/* An older libdw itself reads past a unit that ends where an indirect form should stand. */
	if (!_ELFUTILS_PREREQ(0, 189) && memchr(data + 1, DW_FORM_indirect, data[0]))
		return 0;
	struct span entries = fuzz_span(data + 1 + data[0], size - 1 - data[0]);

	add_file(&file, fuzz_span(data + 1, data[0]), entries);
	char *image = fuzz_copy(buffer_span(&file));

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(image, file.len);
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	require(dwarf);
	skip_each(dwarf, entries.len, (const uint8_t *)image + file.len);
	dwarf_end(dwarf);
	elf_end(elf);
	free(image);
	buffer_free(&file);
	return 0;
}
