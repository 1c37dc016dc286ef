#include "io/seek.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain_file(const struct input *in, struct stat *status)
{
	return in->fd >= 0 && fstat(in->fd, status) == 0 && S_ISREG(status->st_mode);
}

/* Where in the file the content begins. */
static off_t origin_of(const struct input *in)
{
	return lseek(in->fd, 0, SEEK_CUR) - (off_t)(in->unread.len + in->offset);
}

static int copy_rest(struct input *in, int fd, const char *path, struct diag *diag)
{
	for (struct span bytes;;) {
		if (input_peek(in, 1, &bytes, diag) < 0)
			return -1;
		if (bytes.len == 0)
			return 0;
		ssize_t written = write(fd, bytes.ptr, bytes.len);

		if (written < 0)
			return diag_errno(diag, path, "cannot write (TMPDIR chooses the place)");
		input_consume(in, (size_t)written);
	}
}

int input_make_seekable(struct input *in, uint64_t *size, struct diag *diag)
{
	const char *directory = getenv("TMPDIR"), *name = in->name;
	char path[PATH_MAX];
	struct stat status;

	if (is_plain_file(in, &status)) {
		*size = (uint64_t)(status.st_size - origin_of(in));
		return 0;
	}
	snprintf(path, sizeof path, "%s/csgtools.XXXXXX",
		 directory && *directory ? directory : "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return diag_errno(diag, path, "cannot create (TMPDIR chooses the place)");
	unlink(path);
	if (copy_rest(in, fd, path, diag) < 0) {
		close(fd);
		return -1;
	}
	*size = in->offset;
	input_close(in);
	*in = (struct input){ .name = name, .offset = *size, .unread = SPAN(""), .fd = fd };
	return input_seek(in, 0, diag);
}

int input_seek(struct input *in, uint64_t offset, struct diag *diag)
{
	if (lseek(in->fd, origin_of(in) + (off_t)offset, SEEK_SET) < 0)
		return diag_errno(diag, in->name, "cannot seek");
	in->offset = offset;
	in->unread.len = 0;
	in->at_end = false;
	return 0;
}

int64_t input_modified_ns(const struct input *in)
{
	struct stat status;

	while (in->encoded)
		in = in->encoded;
	if (!is_plain_file(in, &status))
		return 0;
	return status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
}

int64_t input_created_ns(const struct input *in)
{
	struct stat status;
	struct statx more;

	while (in->encoded)
		in = in->encoded;
	if (!is_plain_file(in, &status) ||
	    statx(in->fd, "", AT_EMPTY_PATH, STATX_BTIME, &more) < 0 ||
	    !(more.stx_mask & STATX_BTIME))
		return 0;
	return more.stx_btime.tv_sec * INT64_C(1000000000) + more.stx_btime.tv_nsec;
}
