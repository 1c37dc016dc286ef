/* libdw does not tell which entry it will run, so this finds it in the same way. */
#include "symbol/frame_table.h"

#include <dwarf.h>
#include <endian.h>
#include <string.h>

#include "symbol/address.h"

/* .eh_frame_hdr: a version, three encodings, and then words, in pairs after the first two. */
enum { COUNT_ENCODING_AT = 2, POINTER_AT = 4, COUNT_AT = 8, PAIRS_AT = 12, WORD = 4, PAIR = 8 };
static const uint8_t usual_head[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				      DW_EH_PE_datarel | DW_EH_PE_sdata4 };

static uint64_t signed_word(const uint8_t *at)
{
	uint32_t word;

	memcpy(&word, at, sizeof word);
	return (uint64_t)(int32_t)le32toh(word);
}

static uint64_t indexed_start(const void *context, size_t i)
{
	const struct frame_table *table = context;

	return table->index_address + signed_word(table->index + i * PAIR);
}

static Dwarf_Off indexed_offset(const struct frame_table *table, size_t i)
{
	return table->index_address + signed_word(table->index + i * PAIR + WORD) -
	       table->entries_address;
}

static uint64_t address_of_entries(const struct frame_table *table, const Elf_Data *header)
{
	return table->index_address + POINTER_AT +
	       signed_word((const uint8_t *)header->d_buf + POINTER_AT);
}

/* Leaves index_count 0 where libdw goes without the index. False if the header is damaged. */
static bool read_index(struct frame_table *table, const Elf_Data *header)
{
	const uint8_t *bytes = header ? header->d_buf : NULL;

	if (!bytes || (header->d_size >= COUNT_AT && bytes[COUNT_ENCODING_AT] == DW_EH_PE_omit))
		return true;
	if (header->d_size < PAIRS_AT || memcmp(bytes, usual_head, sizeof usual_head) != 0)
		return false;
	if (address_of_entries(table, header) != table->entries_address)
		return true;
	table->index = bytes + PAIRS_AT;
	table->index_count = (uint32_t)signed_word(bytes + COUNT_AT);
	if (table->index_count > (header->d_size - PAIRS_AT) / PAIR)
		return false;
	for (size_t i = 1; i < table->index_count; i++)
		if (indexed_start(table, i - 1) > indexed_start(table, i))
			return false;
	return true;
}

/* Returns false if no section is named .eh_frame. */
static bool find_by_sections(struct frame_table *table, const struct elf_file *file,
			     Elf_Data **header)
{
	GElf_Shdr found;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *name =
			gelf_getshdr(section, &found) ? elf_file_section_name(file, &found) : "";

		if (strcmp(name, ".eh_frame_hdr") == 0) {
			*header = elf_rawdata(section, NULL);
			table->index_address = found.sh_addr;
		} else if (strcmp(name, ".eh_frame") == 0) {
			table->entries.data = elf_rawdata(section, NULL);
			table->entries_address = found.sh_addr;
			return true;
		}
	}
	return false;
}

static void find_by_segment(struct frame_table *table, const struct elf_file *file,
			    Elf_Data **header)
{
	GElf_Phdr segment = { 0 };

	for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(file->elf, i, &segment))
			return;
	*header = elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz,
				       ELF_T_BYTE);
	if (!*header || (*header)->d_size < PAIRS_AT ||
	    memcmp((*header)->d_buf, usual_head, COUNT_ENCODING_AT) != 0)
		return;
	table->index_address = segment.p_vaddr;
	table->entries_address = address_of_entries(table, *header);
	uint64_t offset = table->entries_address - segment.p_vaddr + segment.p_offset;

	table->entries.data =
		elf_getdata_rawchunk(file->elf, (int64_t)offset, file->size - offset, ELF_T_BYTE);
}

static bool has_entries(const struct frame_table *table)
{
	return table->entries.data && table->entries.data->d_buf &&
	       table->entries.ident[EI_DATA] == ELFDATA2LSB;
}

void frame_table_open_eh(struct frame_table *table, const struct elf_file *file)
{
	Elf_Data *header = NULL;

	*table = (struct frame_table){ .entries = { .ident = file->image, .is_eh_frame = true } };
	if (!find_by_sections(table, file, &header))
		find_by_segment(table, file, &header);
	if (has_entries(table) && read_index(table, header) &&
	    (table->index_count > 0 || frame_check_all(&table->entries)))
		table->rows = dwarf_getcfi_elf(file->elf);
}

/* libdw also takes .zdebug_frame and the like. Relocations have a longer name. */
static bool is_debug_frame(const char *name)
{
	return strstr(name, "debug_frame") && strncmp(name, ".rel", strlen(".rel")) != 0;
}

void frame_table_open_debug(struct frame_table *table, const struct elf_file *file, Dwarf *dwarf)
{
	size_t candidates = 0;
	GElf_Shdr header;

	*table = (struct frame_table){ .entries.ident = file->image };
	/* libdw has unpacked the section in place. */
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    is_debug_frame(elf_file_section_name(file, &header))) {
			table->entries.data = elf_getdata(section, NULL);
			candidates++;
		}
	}
	if (candidates == 1 && has_entries(table) && frame_check_all(&table->entries))
		table->rows = dwarf_getcfi(dwarf);
}

static bool check_indexed(struct frame_table *table, uint64_t address)
{
	size_t rank = address_rank_by(table, table->index_count, indexed_start, address);

	if (rank == 0 || (rank != table->checked_rank &&
			  !frame_check_entry(&table->entries, indexed_offset(table, rank - 1))))
		return false;
	table->checked_rank = rank;
	return true;
}

Dwarf_Frame *frame_table_row(struct frame_table *table, uint64_t address)
{
	Dwarf_Frame *row;

	if (!table->rows || (table->index_count > 0 && !check_indexed(table, address)))
		return NULL;
	return dwarf_cfi_addrframe(table->rows, address, &row) == 0 ? row : NULL;
}

void frame_table_close(struct frame_table *table)
{
	/* Those of .debug_frame end with their Dwarf. */
	if (table->entries.is_eh_frame)
		dwarf_cfi_end(table->rows);
}
