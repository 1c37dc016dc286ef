#include "advice/flagfile.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "io/output.h"

static int make_directories(const char *directory, struct diag *diag)
{
	struct buffer path = { 0 };
	int rc = 0;

	for (const char *at = directory; *at && rc == 0; at++) {
		buffer_add_char(&path, *at);
		if (at[1] != '/' && at[1] != '\0')
			continue;
		if (mkdir(buffer_text(&path), 0777) < 0 && errno != EEXIST)
			rc = diag_errno(diag, buffer_text(&path), "cannot make the directory");
	}
	buffer_free(&path);
	return rc;
}

int flagfile_open(struct flagfile *file, const char *directory, struct diag *diag)
{
	*file = (struct flagfile){ 0 };
	if (make_directories(directory, diag) < 0)
		return -1;
	file->directory = realpath(directory, NULL);
	return file->directory ? 0 : diag_errno(diag, directory, "cannot find the directory");
}

/* In a response file of Clang or GCC, a backslash makes the next byte an ordinary one. */
static void add_escaped(struct buffer *out, struct span text)
{
	for (size_t i = 0; i < text.len; i++) {
		if (strchr(" \t\n\v\f\r\"'\\", text.ptr[i]))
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

static int save_as(struct buffer *path, struct span content, struct diag *diag)
{
	const char *name = buffer_text(path);

	return buffer_check(path, diag) < 0 ? -1 : output_save(name, content, OUTPUT_TEXT, diag);
}

int flagfile_attach(struct flagfile *file, const char *prefix, struct span content,
		    struct diag *diag)
{
	struct buffer path = { 0 };
	int rc;

	buffer_printf(&path, "%s/profile-%016" PRIx64, file->directory, hash_bytes(content));
	rc = save_as(&path, content, diag);
	flagfile_add(file, prefix, buffer_span(&path), "");
	buffer_free(&path);
	return rc;
}

int flagfile_save(struct flagfile *file, struct diag *diag)
{
	struct buffer path = { 0 };
	int rc = buffer_check(&file->flags, diag);

	buffer_printf(&path, "%s/flags", file->directory);
	if (rc == 0)
		rc = save_as(&path, buffer_span(&file->flags), diag);
	buffer_free(&path);
	return rc;
}

void flagfile_free(struct flagfile *file)
{
	free(file->directory);
	buffer_free(&file->flags);
}
