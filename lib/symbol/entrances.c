/*
 * Most profiles ask about few functions. On x86-64 the bytes of a branch to one can be searched for
 * far quicker than the code is decoded, and then only the pieces that hold them are.
 * A piece is a function, or the unnamed code between two.
 */
#include "symbol/entrances.h"

#include "base/simd.h"
#include "base/util.h"
#include "symbol/address.h"
#include "symbol/instruction.h"

/* So many searches cost about as much as decoding everything. */
enum { MAX_SEARCHES = 24 };
enum { OFFSET_SIZE = 4, SHORT_JUMP_REACH = 130, BLOCK = 64, BLOCK_READ = BLOCK + OFFSET_SIZE - 1 };

typedef uint32_t offsets4 __attribute__((vector_size(SIMD_WIDTH)));

struct entrance_list {
	uint32_t first;
	bool is_complete;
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

/* The offset in code of the piece that holds offset at. */
static uint64_t piece_start(const struct finder *f, struct code code, uint64_t at)
{
	uint64_t address = code.address + at;
	size_t rank = ADDRESS_RANK(&f->table->symbols, address);

	if (rank == 0)
		return 0;
	const struct symbol *before = &f->table->symbols.at[rank - 1];
	uint64_t distance = address - before->address;

	return at - MIN(at, distance < before->size ? distance : distance - before->size);
}

/* Decodes, once, each piece that has a byte from offset `at` up to `end`. */
static int decode_pieces(struct finder *f, struct code code, uint64_t at, uint64_t end)
{
	uint64_t size;

	if (at >= end)
		return 0;
	for (at = piece_start(f, code, at); at < end; at += size) {
		uint64_t address = code.address + at;
		const struct symbol *from = symbol_table_find(f->table, address);

		size = MIN(symbol_table_boundary(f->table, address) - address, code.size - at);
		size = MAX(size, 1);
		if (map_get(&f->out->decoded, address) != NO_ID)
			continue;
		/* A symbol without a size may cover any code. */
		if (decode(f, from && !from->unsized ? from : NULL, address, size) < 0 ||
		    map_put(&f->out->decoded, address, 0, f->diag) < 0)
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

/* Whether 32 bits that start in the block at `at` lead into function, as offset or as address. */
static bool block_may_mention(struct code code, uint64_t at, const struct symbol *function)
{
	uint32_t start = (uint32_t)function->address;
	uint32_t size = (uint32_t)MIN(function->size, UINT32_MAX);
	offsets4 ends = (uint32_t)(code.address + at + OFFSET_SIZE) + (offsets4){ 0, 4, 8, 12 };
	bytes16 hits = { 0 };

	for (uint32_t row = 0; row < BLOCK; row += SIMD_WIDTH) {
#pragma GCC unroll 4
		for (uint32_t i = 0; i < OFFSET_SIZE; i++) {
			offsets4 inside = (offsets4)simd_load(code.bytes + at + row + i) - start;

			hits |= (bytes16)((inside < size) | (inside + ends + row + i < size));
		}
	}
	return simd_mask(hits) != 0;
}

static uint64_t nearest_offset(struct code code, uint64_t address)
{
	return MIN(address - MIN(address, code.address), code.size);
}

static int search(struct finder *f, struct code code, const struct symbol *function)
{
	uint64_t low = function->address - MIN(function->address, SHORT_JUMP_REACH);
	uint64_t high = function->address + function->size + SHORT_JUMP_REACH;

	for (uint64_t next = 0; next < code.size; next += BLOCK) {
		uint64_t at = MIN(next, code.size - BLOCK_READ);

		if (block_may_mention(code, at, function) &&
		    decode_pieces(f, code, at, at + BLOCK) < 0)
			return -1;
	}
	return decode_pieces(f, code, nearest_offset(code, low), nearest_offset(code, high));
}

static int complete(struct finder *f, const struct symbol *function)
{
	struct code code;

	f->out->is_whole = f->file->machine != EM_X86_64 || f->out->searches++ == MAX_SEARCHES;
	for (Elf_Scn *section = NULL; next_code(f, &section, &code);)
		if ((f->out->is_whole || code.size < BLOCK_READ
			     ? decode_pieces(f, code, 0, code.size)
			     : search(f, code, function)) < 0)
			return -1;
	list_of(f, function)->is_complete = true;
	return 0;
}

int entrances_find(struct entrances *entrances, const struct binary *binary,
		   const struct symbol *function, uint32_t *first, struct diag *diag)
{
	struct finder f = { entrances, binary_file(binary), &binary_elf_symbols(binary)->functions,
			    diag };

	while (entrances->lists.len < f.table->symbols.len)
		if (vec_push(&entrances->lists, ((struct entrance_list){ .first = NO_ID }), diag) <
		    0)
			return -1;
	if (!list_of(&f, function)->is_complete && !entrances->is_whole &&
	    complete(&f, function) < 0)
		return -1;
	*first = list_of(&f, function)->first;
	return 0;
}

void entrances_free(struct entrances *entrances)
{
	vec_free(&entrances->all);
	vec_free(&entrances->lists);
	map_free(&entrances->decoded);
	*entrances = (struct entrances){ 0 };
}
