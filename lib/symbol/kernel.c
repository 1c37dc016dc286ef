#include "symbol/kernel.h"

#include <limits.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "io/input.h"
#include "symbol/debug_file.h"

/* kallsyms gives no sizes, and the last function of a module has no neighbour to end it. */
enum { LARGEST_FUNCTION = 1 << 17 };

bool kernel_is_running(const struct kernel *kernel)
{
	char build_id[BUILD_ID_TEXT_SIZE];
	struct diag ignored = { 0 };
	struct utsname system;
	struct input in;
	struct span notes;

	if (!kernel->build_id[0] || input_open(&in, "/sys/kernel/notes", &ignored) < 0)
		return uname(&system) == 0 && strcmp(system.release, kernel->release) == 0;
	build_id[0] = '\0';
	if (input_peek(&in, UINT16_MAX, &notes, &ignored) == 0)
		build_id_from_notes(build_id, (const uint8_t *)notes.ptr, notes.len);
	input_close(&in);
	return strcmp(build_id, kernel->build_id) == 0;
}

/* "ADDRESS TYPE NAME", and after a tab the module. Hidden addresses read as 0. */
static int add_line(struct kernel *kernel, struct kernel_table *table, struct span line,
		    struct diag *diag)
{
	struct symbol symbol = { .size = LARGEST_FUNCTION, .unsized = true };
	struct span address, rest, name;

	if (!span_cut(line, ' ', &address, &rest) || rest.len < 3 ||
	    !span_hex_to_u64(address, &symbol.address) || symbol.address == 0)
		return 0;
	char type = rest.ptr[0];

	rest = span_from(rest, 2);
	span_next(&rest, '\t', &name);
	if (span_equal(name, span_of(kernel->anchor_name)))
		table->anchor = symbol.address;
	if (type == 't' || type == 'w' || type == 'W')
		symbol.binding = type == 't' ? SYMBOL_LOCAL : SYMBOL_WEAK;
	else if (type != 'T')
		return 0;
	symbol.name = arena_copy(&kernel->names, name, diag);
	return symbol.name ? vec_push(&table->symbols.symbols, symbol, diag) : -1;
}

static int read_table(struct kernel *kernel, struct kernel_table *table, const char *path,
		      struct diag *diag)
{
	struct diag ignored = { 0 };
	struct input in;
	struct span line;
	int status;

	if (input_open(&in, path, &ignored) < 0)
		return 0;
	while ((status = input_line(&in, &line, diag)) > 0 &&
	       (status = add_line(kernel, table, line, diag)) == 0)
		;
	input_close(&in);
	symbol_table_sort(&table->symbols);
	return status;
}

static const char *name_in(const struct kernel *kernel, const struct kernel_table *table,
			   uint64_t address)
{
	uint64_t moved = kernel->anchor && table->anchor ? table->anchor - kernel->anchor : 0;
	const struct symbol *symbol = symbol_table_find(&table->symbols, address + moved);

	return symbol ? symbol->name : NULL;
}

int kernel_name_at(struct kernel *kernel, uint64_t address, const char **name, struct diag *diag)
{
	bool in_image = kernel->anchor && address >= kernel->start && address < kernel->end;
	char path[PATH_MAX];

	*name = NULL;
	/* perf's copy is the quicker to read, but its modules may be those of an earlier boot. */
	if (in_image && !kernel->cached.is_read) {
		kernel->cached.is_read = true;
		if (debug_file_cache_path(path, sizeof path, kernel->build_id, "kallsyms") &&
		    read_table(kernel, &kernel->cached, path, diag) < 0)
			return -1;
	}
	if (in_image && kernel->cached.anchor) {
		*name = name_in(kernel, &kernel->cached, address);
		return 0;
	}
	if (!kernel->running.is_read) {
		kernel->running.is_read = true;
		if (kernel_is_running(kernel) &&
		    read_table(kernel, &kernel->running, "/proc/kallsyms", diag) < 0)
			return -1;
	}
	/* An anchor in the same place shows the same boot; only a build id allows another. */
	if (kernel->running.anchor == kernel->anchor || (in_image && kernel->build_id[0]))
		*name = name_in(kernel, &kernel->running, address);
	return 0;
}

void kernel_free(struct kernel *kernel)
{
	symbol_table_free(&kernel->cached.symbols);
	symbol_table_free(&kernel->running.symbols);
	arena_free(&kernel->names);
}
