#include "symbol/callers.h"

#include "base/sort.h"
#include "symbol/address.h"

/* Past this many functions that jump to one another, anything counts as possible. */
enum { MAX_JUMPERS = 64 };

/* A function and all that reach it by tail calls. */
struct jumpers {
	const struct symbol *at[MAX_JUMPERS];
	size_t len;
	bool is_open; /* a pointer, another file or unnamed code may lead to one of them */
};

static int index_code(struct calls *calls, const struct symbol *from,
		      struct instruction_stream stream, struct diag *diag)
{
	uint64_t start = stream.address, size = stream.size;
	struct instruction found;

	while (instruction_next(&stream, &found)) {
		bool is_call = found.kind == INSTRUCTION_CALL;

		/* calls_address_taken knows the addresses that named code takes. */
		if (found.kind == INSTRUCTION_OTHER || found.operand != OPERAND_DIRECT ||
		    (from && found.kind == INSTRUCTION_ADDRESS) ||
		    (!is_call && found.target - start < size))
			continue;
		const struct symbol *to = binary_symbol_at(calls->binary, found.target);

		if (!to)
			continue;
		struct entrance entrance = { to->address, found.address, from, is_call };

		if (vec_push(&calls->entrances, entrance, diag) < 0)
			return -1;
	}
	return 0;
}

/* Code between the symbols is read too, since it may call them. */
static int index_section(struct calls *calls, const GElf_Shdr *section, struct diag *diag)
{
	const struct elf_file *file = binary_file(calls->binary);
	const struct symbol_table *table = &binary_elf_symbols(calls->binary)->functions;
	const uint8_t *code = elf_file_bytes(file, section->sh_addr, section->sh_size);

	for (uint64_t at = 0, size; code && at < section->sh_size; at += size) {
		uint64_t address = section->sh_addr + at;
		const struct symbol *from = symbol_table_find(table, address);

		size = MIN(symbol_table_boundary(table, address) - address, section->sh_size - at);
		size = MAX(size, 1);
		struct instruction_stream stream = { .machine = file->machine,
						     .code = code + at,
						     .size = size,
						     .address = address };

		if (index_code(calls, from && !from->unsized ? from : NULL, stream, diag) < 0)
			return -1;
	}
	return 0;
}

static int index_binary(struct calls *calls, struct diag *diag)
{
	GElf_Shdr header;

	if (calls->has_entrances)
		return 0;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(binary_file(calls->binary)->elf, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    index_section(calls, &header, diag) < 0)
			return -1;
	calls->has_entrances = true;
	return vec_sort_by_key(&calls->entrances, diag);
}

/* Returns the end of the function's entrances, and sets *first. */
static size_t entrances_of(const struct calls *calls, const struct symbol *function, size_t *first)
{
	*first = function->address ? ADDRESS_RANK(&calls->entrances, function->address - 1) : 0;
	return ADDRESS_RANK(&calls->entrances, function->address);
}

/* The function of which piece is the .cold part, or else piece. */
static const struct symbol *owner_of(const struct calls *calls, const struct symbol *piece)
{
	if (!strstr(piece->name, ".cold"))
		return piece;
	for (size_t at, end = entrances_of(calls, piece, &at); at < end; at++) {
		const struct symbol *from = calls->entrances.at[at].from;

		if (from && calls_is_cold_part(from, piece))
			return from;
	}
	return piece;
}

static void add_jumper(struct jumpers *jumpers, const struct symbol *function)
{
	for (size_t i = 0; i < jumpers->len; i++)
		if (jumpers->at[i] == function)
			return;
	if (jumpers->len == MAX_JUMPERS)
		jumpers->is_open = true;
	else
		jumpers->at[jumpers->len++] = function;
}

static int find_jumpers(struct calls *calls, const struct symbol *function, struct jumpers *out,
			struct diag *diag)
{
	*out = (struct jumpers){ .at = { function }, .len = 1 };
	for (size_t i = 0; i < out->len && !out->is_open; i++) {
		int taken = calls_address_taken(calls, out->at[i], diag);

		if (taken < 0 || (!taken && index_binary(calls, diag) < 0))
			return -1;
		out->is_open = taken;
		for (size_t at, end = entrances_of(calls, out->at[i], &at); at < end; at++) {
			const struct entrance *entrance = &calls->entrances.at[at];

			if (!entrance->from)
				out->is_open = true;
			else if (!entrance->is_call)
				add_jumper(out, owner_of(calls, entrance->from));
		}
	}
	return 0;
}

/* Weighs one call against *sole. Returns 1 if no answer is possible any more, else 0, or -1. */
static int consider(struct calls *calls, const struct entrance *call, const struct symbol **sole,
		    struct diag *diag)
{
	const struct symbol *caller = owner_of(calls, call->from);
	struct jumpers before;

	/* A caller without a frame hides its own caller too, which could be any. */
	if (binary_frame_state(calls->binary, call->site) != FRAME_STATE_LINKED)
		return 1;
	if (caller == *sole)
		return 0;
	if (find_jumpers(calls, caller, &before, diag) < 0)
		return -1;
	if (!before.is_open)
		return 0;
	if (*sole)
		return 1;
	*sole = caller;
	return 0;
}

int callers_find_sole(struct calls *calls, const struct symbol *callee, const struct symbol **out,
		      struct diag *diag)
{
	const struct symbol *sole = NULL;
	struct jumpers targets;

	*out = NULL;
	if (find_jumpers(calls, callee, &targets, diag) < 0)
		return -1;
	for (size_t i = 0; i < targets.len && !targets.is_open; i++)
		for (size_t at, end = entrances_of(calls, targets.at[i], &at); at < end; at++) {
			const struct entrance *entrance = &calls->entrances.at[at];
			int verdict =
				entrance->is_call ? consider(calls, entrance, &sole, diag) : 0;

			if (verdict != 0)
				return verdict < 0 ? -1 : 0;
		}
	*out = sole;
	return 0;
}
