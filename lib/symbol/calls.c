#include "symbol/calls.h"

#include "base/cursor.h"
#include "symbol/address.h"

static struct instruction_stream stream_over(const struct calls *calls,
					     const struct symbol *function)
{
	return instruction_stream_at(binary_file(calls->binary), function->address, function->size);
}

bool calls_is_cold_part(const struct symbol *function, const struct symbol *part)
{
	size_t length = strlen(function->name);

	return strncmp(part->name, function->name, length) == 0 &&
	       span_starts(span_of(part->name + length), SPAN(".cold"));
}

enum frame_state calls_frame_state(struct calls *calls, struct call_site *site)
{
	if (!site->has_state)
		site->state = binary_frame_state(calls->binary, site->instruction.address);
	site->has_state = true;
	return site->state;
}

/* Adds the sites in one piece of function, and notes in *cold a jump to its other piece. */
static int scan(struct calls *calls, const struct symbol *function, const struct symbol *piece,
		const struct symbol **cold, struct diag *diag)
{
	struct instruction_stream stream = stream_over(calls, piece);
	struct call_site site;

	while (instruction_next(&stream, &site.instruction)) {
		const struct instruction *found = &site.instruction;
		bool jump = found->kind == INSTRUCTION_JUMP;

		site.has_state = false;
		if (jump && found->operand == OPERAND_DIRECT) {
			if (found->target - piece->address < piece->size ||
			    found->target - function->address < function->size)
				continue;
			const struct symbol *target =
				binary_symbol_at(calls->binary, found->target);

			if (target && calls_is_cold_part(function, target)) {
				*cold = target;
				continue;
			}
		}
		/* A tail call gives up its frame first; a switch does not. */
		if (jump ? calls_frame_state(calls, &site) == FRAME_STATE_LINKED
			 : found->kind != INSTRUCTION_CALL)
			continue;
		if (vec_push(&calls->scratch, site, diag) < 0)
			return -1;
	}
	return 0;
}

int calls_in(struct calls *calls, const struct symbol *function, struct call_sites *out,
	     struct diag *diag)
{
	uint32_t id = map_get(&calls->by_function, function->address);
	const struct symbol *cold = NULL;

	if (id != NO_ID) {
		*out = calls->lists.at[id];
		return 0;
	}
	calls->scratch.len = 0;
	if (scan(calls, function, function, &cold, diag) < 0 ||
	    (cold && scan(calls, function, cold, &cold, diag) < 0))
		return -1;
	if (cold)
		ADDRESS_SORT(&calls->scratch);
	*out = (struct call_sites){ .len = calls->scratch.len };
	if (out->len > 0) {
		out->at = arena_array(&calls->arena, out->len, sizeof *out->at, diag);
		if (!out->at)
			return -1;
		memcpy(out->at, calls->scratch.at, out->len * sizeof *out->at);
	}
	if (vec_push(&calls->lists, *out, diag) < 0)
		return -1;
	return map_put(&calls->by_function, function->address, (uint32_t)calls->lists.len - 1,
		       diag);
}

bool calls_may_choose(const struct calls *calls, const struct symbol *chooser,
		      const struct symbol *function)
{
	struct instruction_stream stream = stream_over(calls, chooser);
	struct instruction found;

	while (instruction_next(&stream, &found))
		if (found.kind == INSTRUCTION_ADDRESS && found.target == function->address)
			return true;
	return false;
}

/* The mark of the function that begins at value, if it is not yet set; else NULL. */
static bool *unset_mark(const struct calls *calls, uint64_t value)
{
	size_t count;
	const struct symbol *all = binary_symbols(calls->binary, &count);

	if (value < all[0].address || value > all[count - 1].address)
		return NULL;
	size_t index = address_rank(all, count, sizeof *all, value) - 1;
	bool *mark = &calls->address_taken.at[index];

	return all[index].address == value && !*mark ? mark : NULL;
}

static void note_pointer(struct calls *calls, uint64_t value)
{
	bool *mark = unset_mark(calls, value);

	if (mark)
		*mark = true;
}

/*
 * Position-independent x86-64 code takes an address only by `lea OFFSET(%rip)`. Looking for those
 * bytes is far quicker than decoding, and rules out most functions.
 */
static bool may_lea_function(const struct calls *calls, const struct instruction_stream *stream)
{
	enum { LEA = 0x8d, MODRM_MASK = 0xc7, MODRM_RIP = 5, LENGTH = 6 };
	const uint8_t *at = stream->code;
	int32_t offset;

	if (stream->size < LENGTH)
		return false;
	for (const uint8_t *end = at + stream->size - LENGTH + 1;
	     (at = memchr(at, LEA, (size_t)(end - at))); at++) {
		memcpy(&offset, at + 2, sizeof offset);
		if ((at[1] & MODRM_MASK) == MODRM_RIP &&
		    unset_mark(calls,
			       stream->address + (uint64_t)(at - stream->code + LENGTH + offset)))
			return true;
	}
	return false;
}

static void scan_code(struct calls *calls)
{
	const struct elf_file *file = binary_file(calls->binary);
	GElf_Ehdr header;
	bool only_lea = file->machine == EM_X86_64 && gelf_getehdr(file->elf, &header) &&
			header.e_type == ET_DYN;
	size_t count;
	const struct symbol *all = binary_symbols(calls->binary, &count);

	for (size_t i = 0; i < count; i++) {
		struct instruction_stream stream = stream_over(calls, &all[i]);
		struct instruction found;

		if (only_lea && !may_lea_function(calls, &stream))
			continue;
		while (instruction_next(&stream, &found))
			if (found.kind == INSTRUCTION_ADDRESS)
				note_pointer(calls, found.target);
	}
}

/* Relocations and exported symbols are loaded data too, with their addresses in aligned words. */
static void scan_data(struct calls *calls)
{
	const struct elf_file *file = binary_file(calls->binary);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
			continue;
		const uint8_t *bytes = elf_file_bytes(file, header.sh_addr, header.sh_size);

		for (uint64_t at = -header.sh_addr % 8; bytes && at + 8 <= header.sh_size; at += 8)
			note_pointer(calls, load_le64(bytes + at));
	}
}

int calls_address_taken(struct calls *calls, const struct symbol *function, struct diag *diag)
{
	size_t count;
	const struct symbol *all = binary_symbols(calls->binary, &count);

	if (calls->address_taken.len == 0) {
		if (vec_resize(&calls->address_taken, count, diag) < 0)
			return -1;
		scan_data(calls);
		scan_code(calls);
	}
	/* A .cold part is entered through its function, whichever that is. */
	return calls->address_taken.at[function - all] || strstr(function->name, ".cold");
}

void calls_free(struct calls *calls)
{
	map_free(&calls->by_function);
	vec_free(&calls->lists);
	vec_free(&calls->scratch);
	vec_free(&calls->address_taken);
	entrances_free(&calls->entrances);
	arena_free(&calls->arena);
}

void calls_close(struct calls *calls)
{
	calls_free(calls);
	binary_close(calls->binary);
	*calls = (struct calls){ 0 };
}
