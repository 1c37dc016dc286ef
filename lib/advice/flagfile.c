#include "advice/flagfile.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "io/input.h"

#define ATTACHED "profile-"

int flagfile_open(struct flagfile *file, const char *directory, struct diag *diag)
{
	*file = (struct flagfile){ 0 };
	if (output_make_directory(directory, diag) < 0)
		return -1;
	file->directory = realpath(directory, NULL);
	return file->directory ? 0 : diag_errno(diag, directory, "cannot find the directory");
}

/* In a response file of Clang or GCC, a backslash makes the next byte an ordinary one. */
static void add_escaped(struct buffer *out, struct span text)
{
	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '\n') { /* GCC 15 drops one that follows a backslash */
			buffer_add(out, SPAN("'\n'"));
			continue;
		}
		if (strchr(" \t\v\f\r\"'\\", text.ptr[i]))
			buffer_add_char(out, '\\');
		buffer_add_char(out, text.ptr[i]);
	}
}

void flagfile_add(struct flagfile *file, const char *prefix, struct span text, const char *suffix)
{
	add_escaped(&file->flags, span_of(prefix));
	add_escaped(&file->flags, text);
	add_escaped(&file->flags, span_of(suffix));
	buffer_add_char(&file->flags, '\n');
}

/* Leaves *out empty if the file cannot be read. */
static void load(const char *path, struct buffer *out)
{
	struct diag ignored = { 0 };
	struct span content;
	struct input in;
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    input_open(&in, path, &ignored) < 0)
		return;
	if (input_all(&in, SIZE_MAX, &content, &ignored) == 0)
		buffer_add(out, content);
	input_close(&in);
}

/* Returns 1 if it wrote the file. One that is right keeps its time, so make does nothing. */
static int update(struct buffer *path, struct span content, enum output_kind kind,
		  struct buffer *previous, struct diag *diag)
{
	const char *name = buffer_text(path);

	if (buffer_check(path, diag) < 0)
		return -1;
	load(name, previous);
	if (content.len > 0 && span_equal(buffer_span(previous), content))
		return 0;
	return output_save(name, content, kind, diag) < 0 ? -1 : 1;
}

int flagfile_attach(struct flagfile *file, const char *prefix, struct span content,
		    enum output_kind kind, struct diag *diag)
{
	struct buffer path = { 0 }, previous = { 0 };
	int rc;

	buffer_printf(&path, "%s/" ATTACHED "%016" PRIx64, file->directory, hash_bytes(content));
	rc = update(&path, content, kind, &previous, diag);
	flagfile_add(file, prefix, buffer_span(&path), "");
	buffer_free(&previous);
	buffer_free(&path);
	return rc < 0 ? -1 : 0;
}

/* Only a file that has the hash in its name is ours to remove. */
static bool is_attachment(const char *path)
{
	struct span name = span_basename(span_of(path));
	struct buffer content = { 0 };
	uint64_t hash;
	bool is_ours;

	if (!span_starts(name, SPAN(ATTACHED)) ||
	    !span_hex_to_u64(span_from(name, strlen(ATTACHED)), &hash))
		return false;
	load(path, &content);
	is_ours = hash_bytes(buffer_span(&content)) == hash;
	buffer_free(&content);
	return is_ours;
}

/* A build that is under way may have read the previous flags, so their files stay too. */
static void remove_unused(const struct flagfile *file, struct span previous)
{
	DIR *directory = opendir(file->directory);
	struct buffer path = { 0 };
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		struct span name = span_of(entry->d_name);

		if (span_contains(buffer_span(&file->flags), name) || span_contains(previous, name))
			continue;
		path.len = 0;
		buffer_printf(&path, "%s/%s", file->directory, entry->d_name);
		if (is_attachment(buffer_text(&path)))
			unlink(buffer_text(&path));
	}
	buffer_free(&path);
	closedir(directory);
}

int flagfile_save(struct flagfile *file, struct diag *diag)
{
	struct buffer path = { 0 }, previous = { 0 };
	int rc = buffer_check(&file->flags, diag);

	buffer_printf(&path, "%s/flags", file->directory);
	if (rc == 0)
		rc = update(&path, buffer_span(&file->flags), OUTPUT_TEXT, &previous, diag);
	if (rc > 0 && !previous.failed)
		remove_unused(file, buffer_span(&previous));
	buffer_free(&previous);
	buffer_free(&path);
	return rc < 0 ? -1 : 0;
}

void flagfile_free(struct flagfile *file)
{
	free(file->directory);
	buffer_free(&file->flags);
}
