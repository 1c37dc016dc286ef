#include "benchrun/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/buffer.h"

enum { BLOCK_SIZE = 1 << 16, MOST_CLOCK_WAITS = 1100 };

struct watched {
	XXH128_hash_t expected;
	struct buffer path;
	struct stat before; /* zeroed if there was no file */
};

struct outputs {
	const struct plan *plan;
	const struct variant *first; /* NULL until a run has ended */
	XXH3_state_t *hash;
	struct watched printed, files[];
};

struct outputs *outputs_open(const struct plan *plan, struct diag *diag)
{
	struct outputs *o = calloc(1, sizeof *o + plan->same_files.len * sizeof *o->files);

	if (!o || !(o->hash = XXH3_createState())) {
		free(o);
		(void)diag_no_memory(diag);
		return NULL;
	}
	o->plan = plan;
	return o;
}

static void name_file(struct buffer *path, const char *pattern, struct span label)
{
	static const char mark[] = "{label}";

	path->len = 0;
	for (const char *at; (at = strstr(pattern, mark)); pattern = at + strlen(mark)) {
		buffer_add(path, (struct span){ pattern, (size_t)(at - pattern) });
		buffer_add(path, label);
	}
	buffer_add(path, span_of(pattern));
}

/* File times come from a coarse clock, which must move on before another write can show. */
static void wait_past(struct timespec stamp)
{
	struct timespec now;

	for (int i = 0; i < MOST_CLOCK_WAITS; i++) {
		clock_gettime(CLOCK_REALTIME_COARSE, &now);
		if (now.tv_sec != stamp.tv_sec || (stamp.tv_nsec && now.tv_nsec > stamp.tv_nsec))
			return;
		usleep(1000);
	}
}

int outputs_begin(struct outputs *o, const struct variant *variant, struct diag *diag)
{
	for (size_t i = 0; i < o->plan->same_files.len; i++) {
		struct watched *file = &o->files[i];

		name_file(&file->path, o->plan->same_files.at[i], variant->label);
		if (stat(buffer_text(&file->path), &file->before) == 0)
			wait_past(file->before.st_ctim);
		else
			file->before = (struct stat){ 0 };
		if (buffer_check(&file->path, diag) < 0)
			return -1;
	}
	XXH3_128bits_reset(o->hash);
	return 0;
}

void outputs_add_stdout(struct outputs *o, struct span bytes)
{
	XXH3_128bits_update(o->hash, bytes.ptr, bytes.len);
}

static int hash_file(struct outputs *o, struct watched *file, const struct variant *variant,
		     struct diag *diag)
{
	const char *path = buffer_text(&file->path);
	char block[BLOCK_SIZE];
	struct stat after;
	ssize_t got;
	int fd;

	if (stat(path, &after) == 0 && !S_ISREG(after.st_mode))
		return diag_file(diag, path, "--same-output needs a regular file");
	if ((fd = open(path, O_RDONLY)) < 0 || fstat(fd, &after) < 0)
		return diag_errno(diag, path, "cannot compare this output");
	XXH3_128bits_reset(o->hash);
	while ((got = read(fd, block, sizeof block)) > 0)
		XXH3_128bits_update(o->hash, block, (size_t)got);
	close(fd);
	if (got < 0)
		return diag_errno(diag, path, "cannot compare this output");
	/* What another variant left there would pass for the same. */
	if (after.st_ino == file->before.st_ino &&
	    after.st_ctim.tv_sec == file->before.st_ctim.tv_sec &&
	    after.st_ctim.tv_nsec == file->before.st_ctim.tv_nsec)
		return diag_file(diag, path,
				 "'%.*s' did not write it; if it skips work that is already done, "
				 "remove the file with --prepare",
				 SPAN_SHOWN(variant->label));
	return 0;
}

static int compare_hash(struct outputs *o, struct watched *watched, const char *name,
			const struct variant *variant, struct diag *diag)
{
	XXH128_hash_t hash = XXH3_128bits_digest(o->hash);

	if (!o->first)
		watched->expected = hash;
	if (!o->first || XXH128_isEqual(hash, watched->expected))
		return 0;
	if (variant == o->first)
		(void)diag_set(diag, "%s differs between two runs of '%.*s'", name,
			       SPAN_SHOWN(variant->label));
	else
		(void)diag_set(diag, "%s differs between '%.*s' and '%.*s'", name,
			       SPAN_SHOWN(o->first->label), SPAN_SHOWN(variant->label));
	return 1;
}

int outputs_compare(struct outputs *o, const struct variant *variant, struct diag *diag)
{
	int rc = o->plan->same_stdout ? compare_hash(o, &o->printed, "stdout", variant, diag) : 0;

	for (size_t i = 0; rc == 0 && i < o->plan->same_files.len; i++)
		if ((rc = hash_file(o, &o->files[i], variant, diag)) == 0)
			rc = compare_hash(o, &o->files[i], o->plan->same_files.at[i], variant,
					  diag);
	if (!o->first)
		o->first = variant;
	return rc;
}

void outputs_close(struct outputs *o)
{
	if (!o)
		return;
	for (size_t i = 0; i < o->plan->same_files.len; i++)
		buffer_free(&o->files[i].path);
	XXH3_freeState(o->hash);
	free(o);
}
