#include "symbol/elf_sizes.h"

#include "symbol/demangle.h"

struct sized_symbol {
	size_t section;
	uint64_t address, size;
	const char *name;
};

typedef VEC(struct sized_symbol) sized_symbols;

static int size_sums_add(struct size_sums *sums, struct span name, uint64_t bytes,
			 struct diag *diag)
{
	uint32_t id;

	if (strtab_add(&sums->names, name, &id, diag) < 0 ||
	    vec_resize(&sums->bytes, strtab_count(&sums->names), diag) < 0)
		return -1;
	if (bytes > INT64_MAX - sums->bytes.at[id])
		return diag_set(diag, "damaged: the size of %.*s is impossible", SPAN_SHOWN(name));
	sums->bytes.at[id] += bytes;
	return 0;
}

uint64_t size_sums_get(const struct size_sums *sums, struct span name)
{
	uint32_t id = strtab_find(&sums->names, name);

	return id == NO_ID ? 0 : sums->bytes.at[id];
}

void size_sums_free(struct size_sums *sums)
{
	strtab_free(&sums->names);
	vec_free(&sums->bytes);
}

struct span section_family(struct span section)
{
	static const char *const families[] = {
		".text", ".rodata",	      ".data.rel.ro", ".data",	     ".bss",	   ".tdata",
		".tbss", ".gcc_except_table", ".init_array",  ".fini_array", ".rela.text",
	};

	for (size_t i = 0; i < COUNT_OF(families); i++) {
		struct span family = span_of(families[i]);

		if (span_starts(section, family) &&
		    (section.len == family.len || section.ptr[family.len] == '.'))
			return family;
	}
	return section;
}

static struct span family_of(const struct elf_file *file, const GElf_Shdr *header)
{
	return section_family(span_of(elf_file_section_name(file, header)));
}

int elf_section_sizes(const struct elf_file *file, struct size_sums *out, struct diag *diag)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header))
			return diag_set(diag, "damaged: %s", elf_errmsg(-1));
		if (size_sums_add(out, family_of(file, &header), header.sh_size, diag) < 0)
			return -1;
	}
	if (out->bytes.len == 0)
		return diag_set(diag, "it has no section headers");
	return 0;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct sized_symbol *a = left, *b = right;

	if (a->section != b->section)
		return COMPARE(a->section, b->section);
	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->size != b->size ? COMPARE(b->size, a->size) : strcmp(a->name, b->name);
}

static int collect_symbols(const struct elf_file *file, Elf_Scn *table, struct span family,
			   sized_symbols *out, struct diag *diag)
{
	Elf_Data *entries = elf_getdata(table, NULL);
	Elf_Data *large_indexes = elf_getdata(elf_file_section(file, ".symtab_shndx"), NULL);
	GElf_Shdr header, home;
	Elf32_Word large_index = 0;
	GElf_Sym entry;

	if (!entries || !gelf_getshdr(table, &header))
		return diag_set(diag, "the symbol table is damaged: %s", elf_errmsg(-1));
	for (int i = 1; gelf_getsymshndx(entries, large_indexes, i, &entry, &large_index); i++) {
		bool large = entry.st_shndx == SHN_XINDEX;
		struct sized_symbol symbol = {
			large ? large_index : entry.st_shndx, entry.st_value, entry.st_size,
			elf_strptr(file->elf, header.sh_link, entry.st_name)
		};

		if (symbol.size > 0 && symbol.name && (large || symbol.section < SHN_LORESERVE) &&
		    gelf_getshdr(elf_getscn(file->elf, symbol.section), &home) &&
		    span_equal(family_of(file, &home), family) && vec_push(out, symbol, diag) < 0)
			return -1;
	}
	return 0;
}

int elf_symbol_sizes(const struct elf_file *file, struct span family, struct size_sums *out,
		     struct diag *diag)
{
	Elf_Scn *full = elf_file_section(file, ".symtab");
	Elf_Scn *table = full ? full : elf_file_section(file, ".dynsym");
	sized_symbols symbols = { 0 };
	int rc = table ? collect_symbols(file, table, family, &symbols, diag) : 0;

	vec_sort(&symbols, compare_symbols);
	for (size_t i = 0; rc == 0 && i < symbols.len; i++) {
		const struct sized_symbol *symbol = &symbols.at[i];

		if (i == 0 || symbol->section != symbol[-1].section ||
		    symbol->address != symbol[-1].address)
			rc = size_sums_add(out, demangle_stem(span_of(symbol->name)), symbol->size,
					   diag);
	}
	vec_free(&symbols);
	return rc < 0 ? -1 : full != NULL;
}
