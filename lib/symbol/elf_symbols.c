#include "symbol/elf_symbols.h"

#include <stdio.h>
#include <string.h>

#include "symbol/address.h"
#include "symbol/instruction.h"

enum { X86_STUB_SIZE = 16, ARM64_STUB_LEAD = 12 };

/* A section that is an array of entries. */
struct table {
	Elf *elf;
	GElf_Shdr header;
	Elf_Data *data;
};

static bool table_open(struct table *table, Elf *elf, Elf_Scn *section)
{
	table->elf = elf;
	return section && gelf_getshdr(section, &table->header) &&
	       (table->data = elf_getdata(section, NULL));
}

static const char *table_symbol(const struct table *table, size_t index, GElf_Sym *entry)
{
	if (!gelf_getsym(table->data, (int)index, entry))
		return NULL;
	const char *name = elf_strptr(table->elf, table->header.sh_link, entry->st_name);

	return name ? name : "";
}

/* Returns false unless the entry names code. */
static bool describe_function(Elf *elf, const GElf_Sym *entry, struct symbol *out)
{
	unsigned type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
	GElf_Shdr section;

	/* Assembly often leaves the type out; $x and $d only mark code and data on arm64. */
	bool label = type == STT_NOTYPE && out->name[0] != '$' && out->name[0] != '.';

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && !label) || !out->name[0] ||
	    !gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    entry->st_value - section.sh_addr >= section.sh_size)
		return false;
	out->address = entry->st_value;
	out->unsized = entry->st_size == 0;
	out->size =
		out->unsized ? section.sh_addr + section.sh_size - out->address : entry->st_size;
	out->chooser = type == STT_GNU_IFUNC;
	if (binding != STB_GLOBAL)
		out->binding = binding == STB_WEAK ? SYMBOL_WEAK : SYMBOL_LOCAL;
	return true;
}

static int read_functions(struct elf_symbols *out, const struct elf_file *file, const char *section,
			  struct diag *diag)
{
	struct table table;
	GElf_Sym entry;
	const char *name;

	if (!file->elf || !table_open(&table, file->elf, elf_file_section(file, section)))
		return 0;
	for (size_t i = 1; (name = table_symbol(&table, i, &entry)); i++) {
		struct symbol symbol = { .name = name };

		if (!describe_function(file->elf, &entry, &symbol))
			continue;
		const char *version = strchr(name + 1, '@');

		if (version)
			symbol.name = arena_copy(&out->names, (struct span){ name, version - name },
						 diag);
		if (!symbol.name || vec_push(&out->functions.symbols, symbol, diag) < 0)
			return -1;
		if (table.header.sh_type == SHT_DYNSYM && vec_push(&out->exports, symbol, diag) < 0)
			return -1;
	}
	return 0;
}

static int read_slots(struct elf_symbols *out, const struct elf_file *file, const char *section,
		      struct diag *diag)
{
	struct table relocations, symbols;
	GElf_Shdr got = { 0 };
	GElf_Rela entry;
	GElf_Sym symbol;
	bool x86 = file->machine == EM_X86_64;

	if (!table_open(&relocations, file->elf, elf_file_section(file, section)))
		return 0;
	bool named = table_open(&symbols, file->elf, elf_file_section(file, ".dynsym"));

	gelf_getshdr(elf_file_section(file, ".got"), &got);
	for (int i = 0; gelf_getrela(relocations.data, i, &entry); i++) {
		struct elf_slot slot = { .address = entry.r_offset,
					 .target = (uint64_t)entry.r_addend };
		uint64_t type = GELF_R_TYPE(entry.r_info);
		bool wanted = false;

		if (type == (x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
		    type == (x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT))
			wanted = named && (slot.import = table_symbol(
						   &symbols, GELF_R_SYM(entry.r_info), &symbol));
		else if (type == (x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE))
			wanted = slot.chooser = true;
		else if (type == (x86 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE))
			wanted =
				slot.address - got.sh_addr < got.sh_size; /* others are variables */
		if (wanted && vec_push(&out->slots, slot, diag) < 0)
			return -1;
	}
	return 0;
}

/* Where the stub begins whose jump through a slot is at address. */
static uint64_t stub_start(const struct elf_file *file, const GElf_Shdr *plt, uint64_t address)
{
	static const uint8_t arm64_bti[] = { 0x5f, 0x24, 0x03, 0xd5 };

	if (file->machine == EM_X86_64) {
		uint64_t stride = plt->sh_entsize ? plt->sh_entsize : X86_STUB_SIZE;
		uint64_t lead = (address - plt->sh_addr) % stride;

		return lead == X86_STUB_SIZE / 2 ? address : address - lead; /* short stubs */
	}
	uint64_t start = address - ARM64_STUB_LEAD;
	const uint8_t *before = elf_file_bytes(file, start - 4, 4);

	return before && memcmp(before, arm64_bti, 4) == 0 ? start - 4 : start;
}

static int read_stubs(struct elf_symbols *out, const struct elf_file *file, const char *section,
		      struct symbol_table *stubs, struct diag *diag)
{
	struct instruction jump;
	GElf_Shdr plt;

	if (!gelf_getshdr(elf_file_section(file, section), &plt))
		return 0;
	struct instruction_stream stream = instruction_stream_at(file, plt.sh_addr, plt.sh_size);

	while (instruction_next(&stream, &jump)) {
		if (jump.kind != INSTRUCTION_JUMP || jump.operand != OPERAND_SLOT)
			continue;
		const struct elf_slot *slot = elf_symbols_slot(out, jump.target);

		if (!slot)
			continue;
		const struct symbol *local = symbol_table_find(&out->functions, slot->target);
		const char *target = slot->import ? slot->import : local ? local->name : "*ABS*";
		size_t size = strlen(target) + sizeof("@plt");
		char *name = arena_array(&out->names, size, 1, diag);
		uint64_t start = stub_start(file, &plt, jump.address);
		struct symbol stub = { .address = start,
				       .size = plt.sh_addr + plt.sh_size - start,
				       .name = name,
				       .unsized = true,
				       .stub = true };

		if (!name || vec_push(&stubs->symbols, stub, diag) < 0)
			return -1;
		snprintf(name, size, "%s@plt", target);
	}
	return 0;
}

static int add_stubs(struct elf_symbols *out, const struct elf_file *file, struct diag *diag)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct symbol_table stubs = { 0 };
	int status = 0;

	for (size_t i = 0; status == 0 && i < COUNT_OF(sections); i++)
		status = read_stubs(out, file, sections[i], &stubs, diag);
	for (size_t i = 0; status == 0 && i < stubs.symbols.len; i++)
		status = vec_push(&out->functions.symbols, stubs.symbols.at[i], diag);
	symbol_table_free(&stubs);
	symbol_table_sort(&out->functions);
	return status;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

int elf_symbols_read(struct elf_symbols *out, const struct elf_file *file,
		     const struct elf_file *debug, struct diag *diag)
{
	const struct elf_file *fullest = elf_file_section(file, ".symtab") ? file : debug;

	if (read_functions(out, fullest, ".symtab", diag) < 0 ||
	    read_functions(out, file, ".dynsym", diag) < 0)
		return -1;
	symbol_table_sort(&out->functions);
	vec_sort(&out->exports, compare_names);
	if (!instruction_machine_known(file->machine))
		return 0;
	if (read_slots(out, file, ".rela.dyn", diag) < 0 ||
	    read_slots(out, file, ".rela.plt", diag) < 0)
		return -1;
	ADDRESS_SORT(&out->slots);
	return add_stubs(out, file, diag);
}

const struct elf_slot *elf_symbols_slot(const struct elf_symbols *symbols, uint64_t address)
{
	size_t rank = ADDRESS_RANK(&symbols->slots, address);
	const struct elf_slot *slot = rank ? &symbols->slots.at[rank - 1] : NULL;

	return slot && slot->address == address ? slot : NULL;
}

const struct symbol *elf_symbols_exports(const struct elf_symbols *symbols, const char *name,
					 size_t *count)
{
	const struct symbol key = { .name = name }, *all = symbols->exports.at, *first = NULL;

	*count = 0;
	if (all)
		first = bsearch(&key, all, symbols->exports.len, sizeof(key), compare_names);
	if (!first)
		return NULL;
	while (first > all && compare_names(first - 1, &key) == 0)
		first--;
	while (first + *count < all + symbols->exports.len &&
	       compare_names(first + *count, &key) == 0)
		++*count;
	return first;
}

void elf_symbols_free(struct elf_symbols *symbols)
{
	symbol_table_free(&symbols->functions);
	vec_free(&symbols->slots);
	vec_free(&symbols->exports);
	arena_free(&symbols->names);
}
