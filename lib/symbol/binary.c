#include "symbol/binary.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbol/debug_file.h"
#include "symbol/debug_info.h"
#include "symbol/demangle.h"
#include "symbol/frame_table.h"

enum { X86_DWARF_RBP = 6, X86_DWARF_RSP = 7, X86_WORD = 8 };

/* The function of a symbol, made from its name and what DWARF said. */
struct named_function {
	const struct source_function *from_dwarf, *function;
};

struct binary {
	struct elf_file file, debug_file;
	struct elf_symbols symbols;
	struct debug_info *info;
	bool tried_info, tried_eh_frame, tried_debug_frame, omits_lines, has_go;
	struct frame_table eh_frame, debug_frame;
	source_frame_vec frames;
	VEC(struct named_function) named; /* by symbol */
	struct arena arena;
};

static struct binary *finish_open(struct binary *binary, const char *name, const char *fault,
				  struct diag *diag)
{
	if (fault) {
		(void)diag_file(diag, name, "%s", fault);
	} else {
		if (!debug_file_has_dwarf(&binary->file))
			debug_file_open(&binary->debug_file, &binary->file);
		if (elf_symbols_read(&binary->symbols, &binary->file, &binary->debug_file, diag) ==
			    0 &&
		    vec_resize(&binary->named, binary->symbols.functions.symbols.len, diag) == 0)
			return binary;
	}
	binary_close(binary);
	return NULL;
}

static struct binary *allocate(struct diag *diag)
{
	struct binary *binary = calloc(1, sizeof *binary);

	if (!binary)
		(void)diag_no_memory(diag);
	return binary;
}

struct binary *binary_open(const char *path, struct diag *diag)
{
	struct binary *binary = allocate(diag);

	return binary ? finish_open(binary, path, elf_file_open(&binary->file, path), diag) : NULL;
}

struct binary *binary_open_image(const char *name, const void *image, size_t size,
				 struct diag *diag)
{
	struct binary *binary = allocate(diag);
	char *copy = binary ? arena_copy(&binary->arena, (struct span){ image, size }, diag) : NULL;

	if (copy)
		return finish_open(binary, name, elf_file_open_image(&binary->file, copy, size),
				   diag);
	binary_close(binary);
	return NULL;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	frame_table_close(&binary->eh_frame);
	frame_table_close(&binary->debug_frame);
	debug_info_close(binary->info);
	elf_symbols_free(&binary->symbols);
	elf_file_close(&binary->file);
	elf_file_close(&binary->debug_file);
	vec_free(&binary->frames);
	vec_free(&binary->named);
	arena_free(&binary->arena);
	free(binary);
}

const char *binary_build_id(const struct binary *binary)
{
	return binary->file.build_id;
}

static const struct elf_file *dwarf_file(const struct binary *binary)
{
	return binary->debug_file.elf ? &binary->debug_file : &binary->file;
}

static bool has_dwarf(const struct binary *binary)
{
	return debug_file_has_dwarf(dwarf_file(binary));
}

const struct elf_file *binary_file(const struct binary *binary)
{
	return &binary->file;
}

const struct elf_symbols *binary_elf_symbols(const struct binary *binary)
{
	return &binary->symbols;
}

const struct symbol *binary_symbols(const struct binary *binary, size_t *count)
{
	*count = binary->symbols.functions.symbols.len;
	return binary->symbols.functions.symbols.at;
}

const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address)
{
	return symbol_table_find(&binary->symbols.functions, address);
}

/* DWARF may lack a function or its mangled name, or know malloc only as __libc_malloc. */
static const struct source_function *name_function(struct binary *binary,
						   const struct symbol *symbol,
						   const struct source_function *from_dwarf,
						   struct diag *diag)
{
	bool has_name = from_dwarf && from_dwarf->name[0];
	bool take_linkage = !has_name || (demangle_applies(symbol->name) &&
					  !demangle_applies(from_dwarf->linkage));

	if (!take_linkage && strspn(symbol->name, "_") >= strspn(from_dwarf->name, "_"))
		return from_dwarf;
	struct span stem = { symbol->name, demangle_stem_length(symbol->name) };
	struct source_function *function = arena_array(&binary->arena, 1, sizeof *function, diag);
	char *linkage = arena_copy(&binary->arena, stem, diag);

	if (!function || !linkage)
		return NULL;
	*function = from_dwarf ? *from_dwarf : (struct source_function){ .file = "" };
	if (take_linkage)
		function->linkage = linkage;
	function->name = demangle_symbol(&binary->arena, linkage, diag);
	return function->name ? function : NULL;
}

void binary_omit_lines(struct binary *binary)
{
	binary->omits_lines = true;
}

static int load_dwarf(struct binary *binary, struct diag *diag)
{
	if (binary->tried_info)
		return 0;
	binary->tried_info = true;
	return has_dwarf(binary) ? debug_info_open(&binary->info, dwarf_file(binary),
						   !binary->omits_lines, diag)
				 : 0;
}

int binary_locate(struct binary *binary, uint64_t address, struct source_location *out,
		  struct diag *diag)
{
	const struct symbol_table *table = &binary->symbols.functions;
	const struct symbol *symbol = symbol_table_find(table, address);
	source_frame_vec *frames = &binary->frames;

	if (load_dwarf(binary, diag) < 0)
		return -1;
	frames->len = 0;
	out->end = symbol_table_boundary(table, address);
	if (binary->info && debug_info_locate(binary->info, address, frames, &out->end, diag) < 0)
		return -1;
	if (symbol) {
		struct named_function *named = &binary->named.at[symbol - table->symbols.at];

		if (frames->len == 0 &&
		    vec_push(frames, ((struct source_frame){ .file = "" }), diag) < 0)
			return -1;
		if (!named->function || named->from_dwarf != frames->at[0].function) {
			named->from_dwarf = frames->at[0].function;
			named->function = name_function(binary, symbol, named->from_dwarf, diag);
		}
		if (!named->function)
			return -1;
		frames->at[0].function = named->function;
	}
	out->frames = frames->at;
	out->depth = frames->len > 0 && frames->at[0].function ? frames->len : 0;
	return 0;
}

/*
 * Go's tables count from the stack pointer throughout, though every function that has a frame links
 * it. depth is that of the frame, with the return address.
 */
static enum frame_state state_of_go(const struct binary *binary, uint64_t address, uint64_t depth)
{
	static const uint8_t link[] = { 0x48, 0x89, 0xe5 }; /* mov %rsp, %rbp */
	const uint8_t *next = elf_file_bytes(&binary->file, address, sizeof link);

	return depth <= X86_WORD || (next && memcmp(next, link, sizeof link) == 0)
		       ? FRAME_STATE_UNLINKED
		       : FRAME_STATE_LINKED;
}

static enum frame_state state_of(const struct binary *binary, uint64_t address, Dwarf_Frame *frame,
				 bool is_go)
{
	unsigned machine = binary->file.machine;
	Dwarf_Op room[3], *rule;
	size_t length;
	int return_column = dwarf_frame_info(frame, NULL, NULL, NULL);

	if (return_column < 0 ||
	    dwarf_frame_register(frame, return_column, room, &rule, &length) != 0)
		return FRAME_STATE_UNKNOWN;
	if (length == 0 && rule) /* libdw's way to say "undefined" */
		return FRAME_STATE_OUTERMOST;
	/* On arm64 a frame record exists while the link register is saved. */
	if (machine == EM_AARCH64)
		return length > 0 ? FRAME_STATE_LINKED : FRAME_STATE_UNLINKED;
	if (machine != EM_X86_64 || dwarf_frame_cfa(frame, &rule, &length) != 0 || length == 0)
		return FRAME_STATE_UNKNOWN;
	uint64_t base =
		rule->atom == DW_OP_bregx ? rule->number : (uint64_t)rule->atom - DW_OP_breg0;

	if (base == X86_DWARF_RSP && is_go)
		return state_of_go(binary, address, rule->number2);
	if (base == X86_DWARF_RSP)
		return FRAME_STATE_UNLINKED;
	return base == X86_DWARF_RBP ? FRAME_STATE_LINKED : FRAME_STATE_UNKNOWN;
}

static Dwarf_Frame *eh_frame_row(struct binary *binary, uint64_t address)
{
	if (!binary->tried_eh_frame) {
		binary->tried_eh_frame = true;
		frame_table_open_eh(&binary->eh_frame, &binary->file);
	}
	return frame_table_row(&binary->eh_frame, address);
}

static Dwarf_Frame *debug_frame_row(struct binary *binary, uint64_t address)
{
	if (binary->info && !binary->tried_debug_frame) {
		binary->tried_debug_frame = true;
		binary->has_go = elf_file_section(&binary->file, ".go.buildinfo") != NULL;
		frame_table_open_debug(&binary->debug_frame, dwarf_file(binary),
				       debug_info_dwarf(binary->info));
	}
	return frame_table_row(&binary->debug_frame, address);
}

Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address)
{
	Dwarf_Frame *frame = eh_frame_row(binary, address);

	return frame ? frame : debug_frame_row(binary, address);
}

enum frame_state binary_frame_state(struct binary *binary, uint64_t address)
{
	Dwarf_Frame *frame = eh_frame_row(binary, address);
	/* Go writes only .debug_frame, and the C code that it is linked with has .eh_frame. */
	bool may_be_go = !frame;

	if (!frame && !(frame = debug_frame_row(binary, address)))
		return FRAME_STATE_UNKNOWN;
	enum frame_state state = state_of(binary, address, frame, may_be_go && binary->has_go);

	free(frame);
	return state;
}
