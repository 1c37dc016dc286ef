#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#define DANGLING_LINK "cannot write through a link that leads to no file"
#define OPEN_FILES "/proc/self/fd"

static int write_all(int fd, const char *name, struct span content, struct diag *diag)
{
	while (content.len > 0) {
		ssize_t written = write(fd, content.ptr, content.len);

		if (written >= 0)
			content = span_from(content, (size_t)written);
		else if (errno != EINTR)
			return diag_errno(diag, name, "cannot write");
	}
	return 0;
}

static int write_stream(int fd, const char *name, struct span content, enum output_kind kind,
			struct diag *diag)
{
	if (kind == OUTPUT_BINARY && isatty(fd))
		return diag_set(diag, "binary output is not for a terminal; redirect it or use -o");
	return write_all(fd, name, content, diag);
}

/* A device or a pipe cannot be replaced, and has no old content to protect. */
static int write_special(const char *path, struct span content, enum output_kind kind,
			 struct diag *diag)
{
	int rc, fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return diag_errno(diag, path, "cannot open");
	rc = write_stream(fd, path, content, kind, diag);
	close(fd);
	return rc;
}

static void name_beside(const char *target, struct buffer *name)
{
	struct span directory = span_of(target);

	directory.len -= span_basename(directory).len;
	name->len = 0;
	buffer_add(name, directory);
}

static const char *temporary_name(const char *target, unsigned attempt, struct buffer *name)
{
	name_beside(target, name);
	buffer_printf(name, ".csgtools-%ld-%u", (long)getpid(), attempt);
	return name->failed ? "" : buffer_text(name);
}

/*
 * A file without a name leaves nothing behind if we are killed. Where the file system has none,
 * as NFS has not, it gets one at once. *name is left empty or with that name.
 */
static int create_beside(const char *target, mode_t mode, struct buffer *name)
{
	unsigned attempt = 0;
	int fd = -1;

	name_beside(target, name);
	buffer_add_char(name, '.');
	if (!name->failed && access(OPEN_FILES, X_OK) == 0)
		fd = open(buffer_text(name), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
	name->len = 0;
	while (fd < 0 && (attempt == 0 || errno == EEXIST))
		fd = open(temporary_name(target, attempt++, name),
			  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return fd;
}

/* A link cannot replace a file, so the finished one needs a temporary name for a moment. */
static int link_beside(int fd, const char *target, struct buffer *name)
{
	char source[sizeof OPEN_FILES + 16];
	unsigned attempt = 0;
	int rc;

	snprintf(source, sizeof source, OPEN_FILES "/%d", fd);
	do
		rc = linkat(AT_FDCWD, source, AT_FDCWD, temporary_name(target, attempt++, name),
			    AT_SYMLINK_FOLLOW);
	while (rc < 0 && errno == EEXIST);
	if (rc < 0)
		name->len = 0;
	return rc;
}

/* `old` is NULL for a new file. Messages name `path`, which may be a link to `target`. */
static int replace(const char *path, const char *target, const struct stat *old,
		   struct span content, enum output_kind kind, struct diag *diag)
{
	struct buffer temporary = { 0 };
	int rc, fd = create_beside(target, kind == OUTPUT_PROGRAM ? 0777 : 0666, &temporary);

	if (fd < 0) {
		rc = diag_errno(diag, path, "cannot create");
	} else {
		if (old)
			fchmod(fd, old->st_mode & ACCESSPERMS);
		rc = write_all(fd, path, content, diag);
		if (rc == 0 && temporary.len == 0 && link_beside(fd, target, &temporary) < 0)
			rc = diag_errno(diag, path, "cannot create");
		if (close(fd) < 0 && rc == 0)
			rc = diag_errno(diag, path, "cannot write");
		if (rc == 0 && rename(buffer_text(&temporary), target) < 0)
			rc = diag_errno(diag, path, "cannot replace");
		if (rc < 0 && temporary.len > 0)
			unlink(buffer_text(&temporary));
	}
	buffer_free(&temporary);
	return rc;
}

static int write_path(const char *path, struct span content, enum output_kind kind,
		      struct diag *diag)
{
	struct stat old;
	bool exists = stat(path, &old) == 0;
	sigset_t all, before;
	char *target;
	int rc;

	if (exists && !S_ISREG(old.st_mode))
		return write_special(path, content, kind, diag);
	if (!exists && lstat(path, &old) == 0)
		return diag_file(diag, path, DANGLING_LINK);
	target = realpath(path, NULL);
	/* An interrupt waits until the temporary file is gone. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	rc = replace(path, target ? target : path, exists ? &old : NULL, content, kind, diag);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(target);
	return rc;
}

static int write_compressed(const char *path, struct span content, struct diag *diag)
{
	size_t size = ZSTD_compressBound(content.len);
	char *packed = malloc(size);
	int rc;

	if (!packed)
		return diag_no_memory(diag);
	size = ZSTD_compress(packed, size, content.ptr, content.len, ZSTD_CLEVEL_DEFAULT);
	if (ZSTD_isError(size))
		rc = diag_file(diag, path, "cannot compress: %s", ZSTD_getErrorName(size));
	else
		rc = write_path(path, (struct span){ packed, size }, OUTPUT_BINARY, diag);
	free(packed);
	return rc;
}

int output_save(const char *path, struct span content, enum output_kind kind, struct diag *diag)
{
	if (output_is_stdout(path))
		return write_stream(STDOUT_FILENO, "stdout", content, kind, diag);
	if (span_ends(span_of(path), SPAN(".zst")))
		return write_compressed(path, content, diag);
	return write_path(path, content, kind, diag);
}

static int check_path(const char *path, struct diag *diag)
{
	struct buffer temporary = { 0 };
	struct stat old;
	bool exists = stat(path, &old) == 0;

	if (exists && S_ISDIR(old.st_mode))
		return diag_file(diag, path, "is a directory; name a file");
	if (exists && !S_ISREG(old.st_mode))
		return access(path, W_OK) < 0 ? diag_errno(diag, path, "cannot open") : 0;
	if (!exists && errno != ENOENT)
		return diag_errno(diag, path, "cannot create");
	if (!exists && lstat(path, &old) == 0)
		return diag_file(diag, path, DANGLING_LINK);
	char *target = realpath(path, NULL);
	int fd = create_beside(target ? target : path, 0666, &temporary);
	int rc = fd < 0 ? diag_errno(diag, path, "cannot create") : 0;

	if (fd >= 0)
		close(fd);
	if (fd >= 0 && temporary.len > 0)
		unlink(buffer_text(&temporary));
	buffer_free(&temporary);
	free(target);
	return rc;
}

int output_check(const char *path, enum output_kind kind, struct diag *diag)
{
	if (output_is_stdout(path))
		return write_stream(STDOUT_FILENO, "stdout", SPAN(""), kind, diag);
	return check_path(path, diag);
}

int output_make_directory(const char *directory, struct diag *diag)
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

int output_flush(struct buffer *pending, struct diag *diag)
{
	struct span content = buffer_span(pending);

	pending->len = 0;
	if (buffer_check(pending, diag) < 0)
		return -1;
	return write_all(STDOUT_FILENO, "stdout", content, diag);
}
