#include "symbol/kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "io/input.h"
#include "symbol/debug_file.h"

/* kallsyms gives no sizes, and the last function of a module has no neighbour to end it. */
enum { LARGEST_FUNCTION = 1 << 17, READ_STEP = 1 << 16 };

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
static uint64_t address_in(struct span line)
{
	struct span digits, rest;
	uint64_t address;

	return span_cut(line, ' ', &digits, &rest) && span_hex_to_u64(digits, &address) ? address
											: 0;
}

/* Adds the line's symbol if it is code. */
static int add_line(struct kernel *kernel, struct symbol_table *table, struct span line,
		    struct diag *diag)
{
	struct symbol symbol = { .address = address_in(line),
				 .size = LARGEST_FUNCTION,
				 .unsized = true };
	struct span digits, rest, name;

	if (symbol.address == 0 || !span_cut(line, ' ', &digits, &rest) || rest.len < 3)
		return 0;
	char type = rest.ptr[0];

	if (type == 't' || type == 'w' || type == 'W')
		symbol.binding = type == 't' ? SYMBOL_LOCAL : SYMBOL_WEAK;
	else if (type != 'T')
		return 0;
	rest = span_from(rest, 2);
	span_next(&rest, '\t', &name);
	symbol.name = arena_copy(&kernel->names, name, diag);
	return symbol.name ? vec_push(&table->symbols, symbol, diag) : -1;
}

/* The line that holds the byte at, which may be its newline. */
static struct span line_around(struct span text, size_t at)
{
	const char *before = memrchr(text.ptr, '\n', at);
	const char *after = memchr(text.ptr + at, '\n', text.len - at);
	const char *start = before ? before + 1 : text.ptr;

	return (struct span){ start, (size_t)((after ? after : text.ptr + text.len) - start) };
}

/* The image's lines up to address. They are sorted, and come before those of the modules. */
static struct span lines_up_to(struct span text, uint64_t address)
{
	size_t low = 0, high = text.len;

	while (low < high) {
		struct span line = line_around(text, low + (high - low) / 2);
		size_t start = (size_t)(line.ptr - text.ptr);

		if (memchr(line.ptr, '\t', line.len) || address_in(line) > address)
			high = start;
		else
			low = start + line.len + 1;
	}
	return span_head(text, high);
}

/* perf's copy can be mapped, so that only the pages searched are touched; /proc cannot. */
static struct span load_text(struct kernel_table *table, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *mapped = MAP_FAILED;
	struct stat status;
	char step[READ_STEP];

	if (fd < 0)
		return SPAN("");
	if (fstat(fd, &status) == 0 && status.st_size > 0)
		mapped = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapped != MAP_FAILED)
		table->mapped = (struct span){ mapped, (size_t)status.st_size };
	else
		for (ssize_t size; (size = read(fd, step, sizeof step)) > 0;)
			buffer_add(&table->copied, (struct span){ step, (size_t)size });
	close(fd);
	return table->copied.len ? buffer_span(&table->copied) : table->mapped;
}

static int read_table(struct kernel *kernel, struct kernel_table *table, const char *path,
		      struct diag *diag)
{
	struct span text = load_text(table, path), line;
	char ending[sizeof kernel->anchor_name + 2];

	if (buffer_check(&table->copied, diag) < 0)
		return -1;
	if (text.len == 0)
		return 0;
	snprintf(ending, sizeof ending, " %s\n", kernel->anchor_name);
	const char *anchor = memmem(text.ptr, text.len, ending, strlen(ending));

	if (anchor)
		table->anchor = address_in(line_around(text, (size_t)(anchor - text.ptr)));
	table->image_lines = lines_up_to(text, UINT64_MAX);
	if (table == &kernel->cached)
		return 0;
	for (text = span_from(text, table->image_lines.len); text.len > 0;) {
		span_next(&text, '\n', &line);
		if (add_line(kernel, &table->modules, line, diag) < 0)
			return -1;
	}
	symbol_table_sort(&table->modules);
	return 0;
}

static int name_in(struct kernel *kernel, const struct kernel_table *table, uint64_t address,
		   const char **name, struct diag *diag)
{
	struct symbol_table *aliases = &kernel->aliases;

	if (kernel->anchor && table->anchor)
		address += table->anchor - kernel->anchor;
	aliases->symbols.len = 0;
	for (struct span text = lines_up_to(table->image_lines, address); text.len > 0;) {
		struct span line = line_around(text, text.len - 1);
		uint64_t start = address_in(line);

		if (address - start >= LARGEST_FUNCTION || start == 0 ||
		    (aliases->symbols.len > 0 && start != aliases->symbols.at[0].address))
			break;
		if (add_line(kernel, aliases, line, diag) < 0)
			return -1;
		text.len = (size_t)(line.ptr - text.ptr);
	}
	symbol_table_sort(aliases);
	const struct symbol *symbol = symbol_table_find(aliases, address);
	const struct symbol *in_module = symbol_table_find(&table->modules, address);

	if (in_module && (!symbol || in_module->address > symbol->address))
		symbol = in_module;
	*name = symbol ? symbol->name : NULL;
	return 0;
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
	if (in_image && kernel->cached.anchor)
		return name_in(kernel, &kernel->cached, address, name, diag);
	if (!kernel->running.is_read) {
		kernel->running.is_read = true;
		if (kernel_is_running(kernel) &&
		    read_table(kernel, &kernel->running, "/proc/kallsyms", diag) < 0)
			return -1;
	}
	/* An anchor in the same place shows the same boot; only a build id allows another. */
	if (kernel->running.anchor == kernel->anchor || (in_image && kernel->build_id[0]))
		return name_in(kernel, &kernel->running, address, name, diag);
	return 0;
}

static void free_table(struct kernel_table *table)
{
	if (table->mapped.ptr)
		munmap((void *)table->mapped.ptr, table->mapped.len);
	buffer_free(&table->copied);
	symbol_table_free(&table->modules);
}

void kernel_free(struct kernel *kernel)
{
	free_table(&kernel->cached);
	free_table(&kernel->running);
	symbol_table_free(&kernel->aliases);
	arena_free(&kernel->names);
}
