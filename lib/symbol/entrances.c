/*
 * Most profiles ask about few functions. On x86-64 the bytes of a branch to one can be searched for
 * far quicker than the code is decoded, and then only the functions that hold them are.
 */
#include "symbol/entrances.h"

#include "base/simd.h"
#include "base/util.h"
#include "symbol/address.h"
#include "symbol/instruction.h"

/* So many searches cost about as much as decoding everything. */
enum { MAX_SEARCHES = 24 };
enum { OFFSET_SIZE = 4, SHORT_JUMP_REACH = 130, BLOCK = 64 };

typedef uint32_t offsets4 __attribute__((vector_size(SIMD_WIDTH)));

struct entrance_list {
	uint32_t first;
	bool is_complete;
	bool is_decoded; /* the function's own branches are in the lists of their targets */
};

struct finder {
	struct entrances *out;
	const struct elf_file *file;
	const struct symbol_table *table;
	struct diag *diag;
};

struct code {
	const uint8_t *bytes;
	uint64_t address, size;
};

static struct entrance_list *list_of(const struct finder *f, const struct symbol *function)
{
	return &f->out->lists.at[function - f->table->symbols.at];
}

static int decode(struct finder *f, const struct symbol *from, uint64_t start, uint64_t size)
{
	struct instruction_stream stream = instruction_stream_at(f->file, start, size);
	struct instruction found;

	while (instruction_next(&stream, &found)) {
		bool is_call = found.kind == INSTRUCTION_CALL;

		/* calls_address_taken knows the addresses that named code takes. */
		if (found.kind == INSTRUCTION_OTHER || found.operand != OPERAND_DIRECT ||
		    (from && found.kind == INSTRUCTION_ADDRESS) ||
		    (!is_call && found.target - start < size))
			continue;
		const struct symbol *to = symbol_table_find(f->table, found.target);

		if (!to)
			continue;
		struct entrance entrance = { found.address, from, list_of(f, to)->first, is_call };

		if (vec_push(&f->out->all, entrance, f->diag) < 0)
			return -1;
		list_of(f, to)->first = (uint32_t)f->out->all.len - 1;
	}
	return 0;
}

/* Each function once, if it overlaps the addresses from low to high. */
static int decode_functions(struct finder *f, uint64_t low, uint64_t high)
{
	size_t rank = ADDRESS_RANK(&f->table->symbols, low);

	for (size_t i = rank - (rank > 0);
	     i < f->table->symbols.len && f->table->symbols.at[i].address <= high; i++) {
		const struct symbol *function = &f->table->symbols.at[i];

		if (list_of(f, function)->is_decoded)
			continue;
		list_of(f, function)->is_decoded = true;
		if (!function->unsized &&
		    decode(f, function, function->address, function->size) < 0)
			return -1;
	}
	return 0;
}

/* Moves *section on to the next one with code. */
static bool next_code(const struct finder *f, Elf_Scn **section, struct code *out)
{
	GElf_Shdr header;

	while ((*section = elf_nextscn(f->file->elf, *section))) {
		if (!gelf_getshdr(*section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		*out = (struct code){ elf_file_bytes(f->file, header.sh_addr, header.sh_size),
				      header.sh_addr, header.sh_size };
		if (out->bytes)
			return true;
	}
	return false;
}

/* Code between the symbols may call them, and a symbol without a size may cover any code. */
static int decode_unnamed(struct finder *f, struct code code)
{
	for (uint64_t at = 0, size; at < code.size; at += size) {
		uint64_t address = code.address + at;
		const struct symbol *from = symbol_table_find(f->table, address);

		size = MIN(symbol_table_boundary(f->table, address) - address, code.size - at);
		size = MAX(size, 1);
		if ((!from || from->unsized) && decode(f, NULL, address, size) < 0)
			return -1;
	}
	return 0;
}

static int start(struct finder *f)
{
	struct code code;

	if (vec_resize(&f->out->lists, f->table->symbols.len, f->diag) < 0)
		return -1;
	for (size_t i = 0; i < f->out->lists.len; i++)
		f->out->lists.at[i].first = NO_ID;
	for (Elf_Scn *section = NULL; next_code(f, &section, &code);)
		if (decode_unnamed(f, code) < 0)
			return -1;
	return 0;
}

/* Whether a 32-bit offset that starts in the block at `at`, and ends a branch, leads to function.
 */
static bool block_may_branch(struct code code, uint64_t at, const struct symbol *function)
{
	uint32_t end = (uint32_t)(code.address + at + OFFSET_SIZE - function->address);
	uint32_t size = (uint32_t)MIN(function->size, UINT32_MAX);
	offsets4 ends = end + (offsets4){ 0, 4, 8, 12 };
	bytes16 hits = { 0 };

	for (uint32_t row = 0; row < BLOCK; row += SIMD_WIDTH) {
#pragma GCC unroll 4
		for (uint32_t i = 0; i < OFFSET_SIZE; i++) {
			offsets4 offsets = (offsets4)simd_load(code.bytes + at + row + i);

			hits |= (bytes16)(offsets + ends + row + i < size);
		}
	}
	return simd_mask(hits) != 0;
}

static int search_code(struct finder *f, struct code code, const struct symbol *function)
{
	for (uint64_t at = 0; at < code.size; at += BLOCK) {
		bool is_last = code.size - at < BLOCK + OFFSET_SIZE;

		if ((is_last || block_may_branch(code, at, function)) &&
		    decode_functions(f, code.address + at, code.address + at + BLOCK - 1) < 0)
			return -1;
	}
	return 0;
}

static int search(struct finder *f, const struct symbol *function)
{
	struct code code;

	for (Elf_Scn *section = NULL; next_code(f, &section, &code);)
		if (search_code(f, code, function) < 0)
			return -1;
	return decode_functions(f, function->address - MIN(function->address, SHORT_JUMP_REACH),
				function->address + function->size + SHORT_JUMP_REACH);
}

int entrances_find(struct entrances *entrances, const struct binary *binary,
		   const struct symbol *function, uint32_t *first, struct diag *diag)
{
	struct finder f = { entrances, binary_file(binary), &binary_elf_symbols(binary)->functions,
			    diag };

	if (entrances->lists.len == 0 && start(&f) < 0)
		return -1;
	struct entrance_list *list = list_of(&f, function);

	if (!list->is_complete && !entrances->is_whole) {
		entrances->is_whole =
			f.file->machine != EM_X86_64 || entrances->searches++ == MAX_SEARCHES;
		if ((entrances->is_whole ? decode_functions(&f, 0, UINT64_MAX)
					 : search(&f, function)) < 0)
			return -1;
		list->is_complete = true;
	}
	*first = list->first;
	return 0;
}

void entrances_free(struct entrances *entrances)
{
	vec_free(&entrances->all);
	vec_free(&entrances->lists);
	*entrances = (struct entrances){ 0 };
}
