#include "symbol/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "symbol/address.h"
#include "symbol/debug_file.h"
#include "symbol/debug_sections.h"
#include "symbol/demangle.h"
#include "symbol/qualify.h"
#include "symbol/scopes.h"

/* A bound on chains of DW_AT_abstract_origin, which a damaged file can make circular. */
enum { MAX_ORIGINS = 8 };
/* DW_AT_GNU_discriminator, which dwarf.h lacks. */
enum { ATTRIBUTE_DISCRIMINATOR = 0x2136 };

struct unit {
	Dwarf_Die die; /* for split DWARF, the skeleton */
	bool is_read;
	const char *directory;
	struct scopes scopes;
	Dwarf_Lines *lines;
	size_t line_count;
};

struct unit_range {
	uint64_t start, end;
	size_t unit;
};

struct debug_info {
	Dwarf *dwarf, *shared_dwarf;
	void *sections, *shared_sections;
	struct elf_file shared_file;
	uint64_t code_start;
	bool with_lines;
	VEC(struct unit) units;
	VEC(struct unit_range) ranges;
	/* Functions and full paths, each made once and found by an address inside libdw. */
	struct map made_from;
	VEC(const void *) made;
	struct qualifier qualifier;
	struct arena arena;
};

static const void *recall(const struct debug_info *info, const void *source)
{
	uint32_t id = map_get(&info->made_from, (uintptr_t)source);

	return id == NO_ID ? NULL : info->made.at[id];
}

static const void *remember(struct debug_info *info, const void *source, const void *made,
			    struct diag *diag)
{
	if (!made || vec_push(&info->made, made, diag) < 0 ||
	    map_put(&info->made_from, (uintptr_t)source, (uint32_t)info->made.len - 1, diag) < 0)
		return NULL;
	return made;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_in(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

/* Returns NULL only when memory runs out. */
static const char *full_path(struct debug_info *info, const struct unit *unit, const char *path,
			     struct diag *diag)
{
	if (!path || path[0] == '/' || !unit->directory || unit->directory[0] != '/')
		return path ? path : "";
	const char *full = recall(info, path);
	struct buffer joined = { 0 };

	if (full)
		return full;
	buffer_printf(&joined, "%s/%s", unit->directory, path);
	if (buffer_check(&joined, diag) == 0)
		full = arena_copy(&info->arena, buffer_span(&joined), diag);
	buffer_free(&joined);
	return remember(info, path, full, diag);
}

/* Not dwarf_decl_file, which in libdw 0.188 refuses file 0, the main file in DWARF 5. */
static const char *file_in(const struct debug_info *info, Dwarf_Attribute *attribute)
{
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Die unit;
	uint32_t index = number_in(attribute);

	if (!attribute || !info->with_lines ||
	    !dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static const struct source_function *function_of(struct debug_info *info, const struct unit *unit,
						 Dwarf_Die die, struct diag *diag)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	/* GCC's copies of a constructor have linkage names of their own. */
	for (int i = 0;
	     i < MAX_ORIGINS && !dwarf_hasattr(&die, DW_AT_linkage_name) &&
	     dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &origin);
	     i++)
		die = origin;
	const struct source_function *known = recall(info, die.addr);

	if (known)
		return known;
	struct source_function *function = arena_array(&info->arena, 1, sizeof *function, diag);
	const char *name = text_of(&die, DW_AT_name), *linkage = text_of(&die, DW_AT_linkage_name);

	if (!function)
		return NULL;
	if (!linkage)
		linkage = text_of(&die, DW_AT_MIPS_linkage_name);
	if (linkage)
		function->name = demangle_into(&info->arena, linkage, name ? name : linkage, diag);
	else
		function->name =
			name ? qualify_name(&info->qualifier, &info->arena, die, name, diag) : "";
	function->linkage = linkage ? linkage : name ? name : "";
	function->file = full_path(
		info, unit, file_in(info, dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute)),
		diag);
	function->first_line = number_in(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute));
	return function->name && function->file ? remember(info, die.addr, function, diag) : NULL;
}

static int describe_scope(struct debug_info *info, const struct unit *unit, struct scope *scope,
			  struct diag *diag)
{
	Dwarf_Die *die = &scope->die;
	Dwarf_Attribute attribute;

	scope->call.file = full_path(
		info, unit, file_in(info, dwarf_attr(die, DW_AT_call_file, &attribute)), diag);
	scope->call.line = number_in(dwarf_attr(die, DW_AT_call_line, &attribute));
	scope->call.column = number_in(dwarf_attr(die, DW_AT_call_column, &attribute));
	scope->call.discriminator = number_in(dwarf_attr(die, ATTRIBUTE_DISCRIMINATOR, &attribute));
	if (scope->call.file)
		scope->function = function_of(info, unit, *die, diag);
	return scope->function ? 0 : -1;
}

static int read_unit(struct debug_info *info, struct unit *unit, struct diag *diag)
{
	Dwarf_Die split = { 0 };
	uint8_t type = 0;

	unit->is_read = true;
	unit->directory = text_of(&unit->die, DW_AT_comp_dir);
	if (!info->with_lines ||
	    dwarf_getsrclines(&unit->die, &unit->lines, &unit->line_count) != 0)
		unit->line_count = 0;
	/* The assembler describes each alias of a function; the symbol table picks the best. */
	if (dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler)
		return 0;
	dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
	return scopes_read(&unit->scopes,
			   type == DW_UT_skeleton && split.addr ? &split : &unit->die,
			   info->code_start, diag);
}

static uint64_t row_address(const void *lines, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline((Dwarf_Lines *)lines, index), &address);
	return address;
}

/* Fills the position of *frame and returns the row's file, or NULL if no row covers address. */
static const char *find_line(const struct unit *unit, uint64_t address, struct source_frame *frame,
			     uint64_t *end)
{
	size_t rank = address_rank_by(unit->lines, unit->line_count, row_address, address);
	bool ends_sequence = true;
	int line = 0, column = 0;

	if (rank < unit->line_count)
		*end = MIN(*end, row_address(unit->lines, rank));
	Dwarf_Line *row = rank ? dwarf_onesrcline(unit->lines, rank - 1) : NULL;

	if (dwarf_lineendsequence(row, &ends_sequence) != 0 || ends_sequence)
		return NULL;
	dwarf_lineno(row, &line);
	dwarf_linecol(row, &column);
	dwarf_linediscriminator(row, &frame->discriminator);
	frame->line = (uint32_t)line;
	frame->column = (uint32_t)column;
	return dwarf_linesrc(row, NULL, NULL);
}

static struct unit *find_unit(const struct debug_info *info, uint64_t address, uint64_t *end)
{
	size_t rank = ADDRESS_RANK(&info->ranges, address);

	if (rank < info->ranges.len)
		*end = MIN(*end, info->ranges.at[rank].start);
	if (rank == 0 || address >= info->ranges.at[rank - 1].end)
		return NULL;
	*end = MIN(*end, info->ranges.at[rank - 1].end);
	return &info->units.at[info->ranges.at[rank - 1].unit];
}

int debug_info_locate(struct debug_info *info, uint64_t address, source_frame_vec *frames,
		      uint64_t *end, struct diag *diag)
{
	struct unit *unit = find_unit(info, address, end);
	struct source_frame frame = { 0 };
	size_t depth = 0;

	frames->len = 0;
	if (!unit)
		return 0;
	if (!unit->is_read && read_unit(info, unit, diag) < 0)
		return -1;
	frame.file = full_path(info, unit, find_line(unit, address, &frame, end), diag);
	if (!frame.file)
		return -1;
	struct scope *scopes;
	uint32_t innermost;

	if (scopes_find(&unit->scopes, address, &scopes, &innermost, end, diag) < 0)
		return -1;
	if (innermost == NO_ID)
		return vec_push(frames, frame, diag);
	for (uint32_t id = innermost; id != NO_ID; id = scopes[id].parent)
		depth++;
	if (vec_resize(frames, depth, diag) < 0)
		return -1;
	for (uint32_t id = innermost; id != NO_ID; id = scopes[id].parent) {
		struct scope *scope = &scopes[id];

		if (!scope->function && describe_scope(info, unit, scope, diag) < 0)
			return -1;
		frame.function = scope->function;
		frame.unit = (uint32_t)(unit - info->units.at) + 1;
		frame.scope = id;
		frames->at[--depth] = frame;
		frame = scope->call;
	}
	return 0;
}

static int add_range(struct debug_info *info, struct unit_range range, struct diag *diag)
{
	if (range.start < info->code_start || range.start >= range.end)
		return 0;
	return vec_push(&info->ranges, range, diag);
}

/* From .debug_aranges, which is far quicker than asking each unit. *listed is by unit offset. */
static int index_listed_units(struct debug_info *info, struct map *listed, struct diag *diag)
{
	Dwarf_Aranges *table;
	size_t count;

	if (dwarf_getaranges(info->dwarf, &table, &count) != 0)
		return 0;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off offset;

		if (dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &size, &offset) != 0)
			continue;
		uint32_t id = map_get(listed, offset);
		struct unit unit = { 0 };

		if (id == NO_ID) {
			id = (uint32_t)info->units.len;
			if (!dwarf_offdie(info->dwarf, offset, &unit.die))
				continue;
			if (vec_push(&info->units, unit, diag) < 0 ||
			    map_put(listed, offset, id, diag) < 0)
				return -1;
		}
		if (add_range(info, (struct unit_range){ start, start + size, id }, diag) < 0)
			return -1;
	}
	return 0;
}

/* From the units' own ranges, since Clang writes no .debug_aranges. */
static int index_other_units(struct debug_info *info, const struct map *listed, struct diag *diag)
{
	struct unit unit = { 0 };
	Dwarf_Addr base;

	for (Dwarf_CU *cu = NULL;
	     dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL) == 0;) {
		struct unit_range range = { .unit = info->units.len };
		size_t before = info->ranges.len;
		ptrdiff_t at = 0;

		if (!unit.die.addr || map_get(listed, dwarf_dieoffset(&unit.die)) != NO_ID)
			continue;
		while ((at = dwarf_ranges(&unit.die, at, &base, &range.start, &range.end)) > 0)
			if (add_range(info, range, diag) < 0)
				return -1;
		if (info->ranges.len > before && vec_push(&info->units, unit, diag) < 0)
			return -1;
	}
	return 0;
}

static int index_units(struct debug_info *info, struct diag *diag)
{
	struct map listed = { 0 };
	int status = index_listed_units(info, &listed, diag) < 0
			     ? -1
			     : index_other_units(info, &listed, diag);

	map_free(&listed);
	ADDRESS_SORT(&info->ranges);
	return status;
}

static uint64_t find_code_start(Elf *elf)
{
	uint64_t start = UINT64_MAX;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			start = MIN(start, header.sh_addr);
	return start;
}

/* libdw would find the dwz file by itself, but would take one of another build. */
static bool attach_shared(struct debug_info *info, const struct elf_file *file)
{
	char build_id[BUILD_ID_TEXT_SIZE];
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);

	if (size <= 0)
		return size == 0;
	build_id_format(build_id, id, (size_t)size);
	if (debug_file_open_shared(&info->shared_file, file, name, build_id))
		info->shared_dwarf = debug_sections_open(&info->shared_sections, &info->shared_file,
							 info->with_lines);
	dwarf_setalt(info->dwarf, info->shared_dwarf);
	return info->shared_dwarf != NULL;
}

int debug_info_open(struct debug_info **out, const struct elf_file *file, bool with_lines,
		    struct diag *diag)
{
	struct debug_info *info = calloc(1, sizeof *info);
	int status = 0;

	*out = NULL;
	if (!info)
		return diag_no_memory(diag);
	info->code_start = find_code_start(file->elf);
	info->with_lines = with_lines;
	info->dwarf = debug_sections_open(&info->sections, file, with_lines);
	if (!info->dwarf)
		diag_warn(diag, "%s: cannot read its DWARF (%s), so it has no lines", file->path,
			  dwarf_errmsg(-1));
	else if (!attach_shared(info, file))
		diag_warn(diag, "%s: the dwz file that it names is missing, so it has no lines",
			  file->path);
	else if ((status = index_units(info, diag)) == 0)
		*out = info;
	if (!*out)
		debug_info_close(info);
	return status;
}

Dwarf *debug_info_dwarf(const struct debug_info *info)
{
	return info->dwarf;
}

void debug_info_close(struct debug_info *info)
{
	if (!info)
		return;
	for (size_t i = 0; i < info->units.len; i++)
		scopes_free(&info->units.at[i].scopes);
	vec_free(&info->units);
	vec_free(&info->ranges);
	vec_free(&info->made);
	map_free(&info->made_from);
	qualifier_free(&info->qualifier);
	arena_free(&info->arena);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	elf_file_close(&info->shared_file);
	free(info->sections);
	free(info->shared_sections);
	free(info);
}
