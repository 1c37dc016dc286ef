#include "benchstat/size_files.h"

#include <sys/stat.h>

#include "io/walk.h"

struct directory {
	struct size_files *files;
	enum size_side side;
	const char *root;
	size_t loaded, others;
	struct buffer first_other;
};

static int add_file(struct size_files *files, enum size_side side, struct span name,
		    const char *path, const struct elf_file *elf, struct diag *diag)
{
	struct size_pair *pair;
	uint32_t id, path_id;

	if (strtab_add(&files->names, name, &id, diag) < 0 ||
	    strtab_add(&files->paths, span_of(path), &path_id, diag) < 0 ||
	    vec_resize(&files->pairs, strtab_count(&files->names), diag) < 0)
		return -1;
	pair = &files->pairs.at[id];
	pair->name = strtab_get(&files->names, id).ptr;
	pair->path[side] = strtab_get(&files->paths, path_id).ptr;
	if (elf_section_sizes(elf, &pair->sections[side], diag) < 0)
		return diag_locate(diag, DIAG_FILE, path, 0);
	return 0;
}

int size_file_open(struct elf_file *elf, const char *path, struct diag *diag)
{
	const char *fault = elf_file_open(elf, path);

	if (!fault)
		return 0;
	diag_file(diag, path, "%s", fault);
	return span_starts(span_of(fault), SPAN("not a")) ? 1 : -1;
}

/* Returns as size_file_open does. */
static int load_file(struct size_files *files, enum size_side side, struct span name,
		     const char *path, struct diag *diag)
{
	struct elf_file elf;
	int rc = size_file_open(&elf, path, diag);

	if (rc != 0)
		return rc;
	rc = add_file(files, side, name, path, &elf, diag);
	elf_file_close(&elf);
	return rc;
}

/* A link such as libx.so -> libx.so.1 would count its file twice, and a broken one has none. */
static bool leads_outside(const char *link, const char *root)
{
	char *target = realpath(link, NULL), *top = realpath(root, NULL);
	bool outside = target && top &&
		       !(span_starts(span_of(target), span_of(top)) && target[strlen(top)] == '/');

	free(target);
	free(top);
	return outside;
}

static int load_entry(void *context, const struct walk_entry *entry, struct diag *diag)
{
	struct directory *d = context;
	int rc;

	if (entry->is_link && !leads_outside(entry->path, d->root))
		return 0;
	rc = load_file(d->files, d->side, span_of(entry->relative), entry->path, diag);
	d->loaded += rc == 0;
	if (rc > 0 && d->others++ == 0)
		buffer_add(&d->first_other, span_of(entry->relative));
	return MIN(rc, 0);
}

static int load_directory(struct size_files *files, enum size_side side, const char *root,
			  struct diag *diag)
{
	struct directory d = { .files = files, .side = side, .root = root };
	int rc = walk_directory(root, load_entry, &d, diag);

	if (rc == 0 && d.others > 0)
		diag_warn(diag, "%s: left out %s%s, not ELF (%zu in all)", root,
			  buffer_text(&d.first_other), d.others > 1 ? " and others" : "", d.others);
	buffer_free(&d.first_other);
	if (rc == 0 && d.loaded == 0)
		return diag_file(diag, root, "the directory holds no ELF file");
	return rc;
}

/* Chooses the section of that name, or for NULL every one that has bytes. Returns whether any. */
static int choose(struct size_files *files, const struct span *name, struct diag *diag)
{
	bool found = false;
	uint32_t id;

	for (size_t i = 0; i < files->pairs.len * SIZE_SIDES; i++) {
		const struct size_sums *sums =
			&files->pairs.at[i / SIZE_SIDES].sections[i % SIZE_SIDES];

		for (uint32_t k = 0; k < sums->bytes.len; k++) {
			struct span section = strtab_get(&sums->names, k);
			struct span dotless = span_from(section, span_starts(section, SPAN(".")));

			if (name ? !span_equal(section, *name) && !span_equal(dotless, *name)
				 : sums->bytes.at[k] == 0)
				continue;
			found = true;
			if (strtab_add(&files->sections, section, &id, diag) < 0)
				return -1;
		}
	}
	return found;
}

static int choose_sections(struct size_files *files, struct span list, struct diag *diag)
{
	struct span name;

	while (span_next(&list, ',', &name)) {
		int found;

		name = span_trim(name);
		found = choose(files, span_equal(name, SPAN("all")) ? NULL : &name, diag);
		if (found < 0)
			return -1;
		if (!found)
			return diag_set(diag, "no file has a section '%.*s'; try -sections all",
					SPAN_SHOWN(name));
	}
	return strtab_count(&files->sections) > 0 ? 0 : diag_set(diag, "-sections names none");
}

static int compare_pairs(const void *a, const void *b)
{
	return strcmp(((const struct size_pair *)a)->name, ((const struct size_pair *)b)->name);
}

int size_files_load(struct size_files *files, const char *const roots[SIZE_SIDES],
		    const char *sections, struct diag *diag)
{
	struct span name = span_basename(span_of(roots[SIZE_NEW]));
	bool directory[SIZE_SIDES];
	struct stat status;

	for (enum size_side side = 0; side < SIZE_SIDES; side++) {
		if (stat(roots[side], &status) < 0)
			return diag_errno(diag, roots[side], "cannot open");
		directory[side] = S_ISDIR(status.st_mode);
	}
	if (directory[SIZE_OLD] != directory[SIZE_NEW])
		return diag_set(diag,
				"-size compares two files or two directories, not one of each");
	for (enum size_side side = 0; side < SIZE_SIDES; side++)
		if ((directory[side] ? load_directory(files, side, roots[side], diag)
				     : load_file(files, side, name, roots[side], diag)) != 0)
			return -1;
	vec_sort(&files->pairs, compare_pairs);
	for (size_t i = 0; i < files->pairs.len; i++) {
		const struct size_pair *pair = &files->pairs.at[i];

		if (!pair->path[SIZE_OLD] || !pair->path[SIZE_NEW])
			diag_warn(diag, "%s is only in %s", pair->name,
				  roots[pair->path[SIZE_OLD] ? SIZE_OLD : SIZE_NEW]);
	}
	return choose_sections(files, span_of(sections), diag);
}

static int feed_section(const struct size_files *files, enum size_side side, struct span section,
			struct span unit, struct record_sink *sink, struct diag *diag)
{
	if (record_describe_size(sink, unit, diag) < 0)
		return -1;
	for (size_t i = 0; i < files->pairs.len; i++) {
		const struct size_pair *pair = &files->pairs.at[i];
		struct measurement size = { (double)size_sums_get(&pair->sections[side], section),
					    unit };
		struct bench_record record = { span_of(pair->name), &size, 1 };

		if (pair->path[side] && sink->add_record(sink, &record, diag) < 0)
			return -1;
	}
	return 0;
}

int size_files_feed(const struct size_files *files, enum size_side side, struct record_sink *sink,
		    struct diag *diag)
{
	struct buffer unit = { 0 };
	int rc = 0;

	for (uint32_t i = 0; rc == 0 && i < strtab_count(&files->sections); i++) {
		struct span section = strtab_get(&files->sections, i);

		unit.len = 0;
		buffer_printf(&unit, "%s-bytes", section.ptr);
		rc = buffer_check(&unit, diag);
		if (rc == 0)
			rc = feed_section(files, side, section, buffer_span(&unit), sink, diag);
	}
	buffer_free(&unit);
	return rc;
}

void size_files_free(struct size_files *files)
{
	for (size_t i = 0; i < files->pairs.len; i++)
		for (enum size_side side = 0; side < SIZE_SIDES; side++)
			size_sums_free(&files->pairs.at[i].sections[side]);
	vec_free(&files->pairs);
	strtab_free(&files->sections);
	strtab_free(&files->names);
	strtab_free(&files->paths);
}
