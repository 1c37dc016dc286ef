#include "symbol/backtrace.h"

#include "symbol/word.h"

static bool take(struct span *text, struct span prefix)
{
	bool found = span_starts(*text, prefix);

	if (found)
		*text = span_from(*text, prefix.len);
	return found;
}

static struct span take_word(struct span *text)
{
	struct span word = span_head(*text, word_length(*text));

	*text = span_from(*text, word.len);
	return word;
}

static bool take_address(struct span *text, uint64_t *address)
{
	struct span rest = *text;

	take(&rest, SPAN(" "));
	if (!take(&rest, SPAN("[0x")) || !span_hex_to_u64(take_word(&rest), address) ||
	    !take(&rest, SPAN("]")))
		return false;
	*text = rest;
	return true;
}

static bool parse_brackets(struct span text, struct backtrace_entry *entry)
{
	uint64_t address;

	entry->symbol = SPAN("");
	entry->is_absolute = take(&text, SPAN("()")) || !take(&text, SPAN("("));
	if (entry->is_absolute) {
		if (!take_address(&text, &entry->offset))
			return false;
	} else {
		entry->symbol = take_word(&text);
		if (!take(&text, SPAN("+0x")) ||
		    !span_hex_to_u64(take_word(&text), &entry->offset) || !take(&text, SPAN(")")))
			return false;
		take_address(&text, &address);
	}
	entry->end = text.ptr;
	return true;
}

bool backtrace_find(struct span text, struct backtrace_entry *entry)
{
	for (size_t at = 1; at < text.len; at++)
		if ((text.ptr[at] == '(' || text.ptr[at] == '[') &&
		    parse_brackets(span_from(text, at), entry)) {
			entry->module = span_head(text, at);
			return true;
		}
	return false;
}

int backtrace_add_binary(struct backtrace_binaries *set, const char *path, struct diag *diag)
{
	struct backtrace_binary item = { .binary = binary_open(path, diag), .path = path };

	if (item.binary && vec_push(&set->all, item, diag) == 0)
		return 0;
	binary_close(item.binary);
	return -1;
}

static bool has_name(const char *path, struct span name)
{
	struct span rest = span_basename(span_of(path ? path : ""));

	return take(&rest, name) && (rest.len == 0 || span_equal(rest, SPAN(".debug")));
}

enum likeness { UNLIKE, SAME_NAME, SAME_FILE };

/* found is the file that the module's path leads to here, and may be closed. */
static enum likeness compare(const struct backtrace_binary *item, struct span module,
			     const struct elf_file *found, struct diag *diag)
{
	const struct elf_file *file = binary_file(item->binary);
	struct span name = span_basename(module);
	bool has_ids = found->elf && found->build_id[0] && file->build_id[0];

	if (has_ids ? strcmp(found->build_id, file->build_id) == 0
		    : found->elf && found->path && file->path &&
			      strcmp(found->path, file->path) == 0)
		return SAME_FILE;
	if (name.len == 0 || (!has_name(item->path, name) && !has_name(file->path, name)))
		return UNLIKE;
	/* A relative path was meant from a directory that we do not know. */
	if (!has_ids || module.ptr[0] != '/')
		return SAME_NAME;
	diag_warn(diag, "%.*s is another build than %s, which does not name its addresses",
		  SPAN_SHOWN(module), item->path);
	return UNLIKE;
}

/* A NUL follows module. Where two binaries fit equally by name alone, neither is taken. */
static uint32_t choose_binary(const struct backtrace_binaries *set, struct span module,
			      struct diag *diag)
{
	struct elf_file found;
	uint32_t same = NO_ID, named = NO_ID, namesakes = 0;

	elf_file_open(&found, module.ptr);
	for (uint32_t i = 0; i < set->all.len && same == NO_ID; i++) {
		enum likeness likeness = compare(&set->all.at[i], module, &found, diag);

		if (likeness == SAME_FILE)
			same = i;
		else if (likeness == SAME_NAME)
			named = namesakes++ == 0 ? i : NO_ID;
	}
	elf_file_close(&found);
	return same != NO_ID ? same : named;
}

static bool link_address(const struct binary *binary, const struct backtrace_entry *entry,
			 uint64_t *address)
{
	const struct symbol *symbol;
	char name[4096];
	GElf_Ehdr header;
	size_t count;

	*address = entry->offset;
	if (entry->is_absolute)
		return gelf_getehdr(binary_file(binary)->elf, &header) && header.e_type == ET_EXEC;
	if (entry->symbol.len == 0)
		return true;
	if (entry->symbol.len >= sizeof name)
		return false;
	*(char *)mempcpy(name, entry->symbol.ptr, entry->symbol.len) = '\0';
	symbol = elf_symbols_exports(binary_elf_symbols(binary), name, &count);
	for (size_t i = 1; i < count; i++)
		if (symbol[i].address != symbol->address)
			return false;
	return count > 0 && !__builtin_add_overflow(*address, symbol->address, address);
}

int backtrace_locate(struct backtrace_binaries *set, const struct backtrace_entry *entry,
		     struct source_location *out, struct diag *diag)
{
	struct backtrace_binary *item;
	uint64_t address;
	uint32_t id, chosen;
	int is_new = strtab_add(&set->modules, entry->module, &id, diag);

	out->depth = 0;
	if (is_new < 0)
		return -1;
	chosen = is_new ? choose_binary(set, strtab_get(&set->modules, id), diag)
			: set->by_module.at[id];
	if (is_new && vec_push(&set->by_module, chosen, diag) < 0)
		return -1;
	if (chosen == NO_ID)
		return 0;
	item = &set->all.at[chosen];
	if (!link_address(item->binary, entry, &address) || address == 0)
		return 0;
	/* The instruction after a call may belong to another inlined function, or to none. */
	if (binary_locate(item->binary, address - 1, out, diag) < 0)
		return -1;
	item->is_used |= out->depth > 0;
	return 0;
}

void backtrace_free(struct backtrace_binaries *set)
{
	for (size_t i = 0; i < set->all.len; i++)
		binary_close(set->all.at[i].binary);
	vec_free(&set->all);
	vec_free(&set->by_module);
	strtab_free(&set->modules);
}
