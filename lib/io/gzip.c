#include "io/gzip.h"

#include <libdeflate.h>
#include <stdatomic.h>

#include "base/threads.h"
#include "base/util.h"

enum { MEMBER_SIZE = 1 << 20, LEVEL = 1 };

struct job {
	struct span content;
	size_t count;
	atomic_size_t next;
	char *slots; /* each member has one of slot_size bytes */
	size_t slot_size;
	size_t *sizes; /* 0 for a member that was not compressed */
};

static void *compress_members(void *argument)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
	struct job *job = argument;

	for (size_t i; compressor && (i = job->next++) < job->count;) {
		struct span rest = span_from(job->content, i * MEMBER_SIZE);

		job->sizes[i] =
			libdeflate_gzip_compress(compressor, rest.ptr, MIN(rest.len, MEMBER_SIZE),
						 job->slots + i * job->slot_size, job->slot_size);
	}
	libdeflate_free_compressor(compressor);
	return NULL;
}

int gzip_compress(struct span content, struct buffer *out, struct diag *diag)
{
	struct job job = {
		.content = content,
		.count = MAX(howmany(content.len, MEMBER_SIZE), 1),
		.slot_size = libdeflate_gzip_compress_bound(NULL, MIN(content.len, MEMBER_SIZE)),
	};
	size_t threads = MIN(usable_cpus(), job.count);
	struct helpers helpers = { 0 };

	job.slots = reallocarray(NULL, job.count, job.slot_size);
	job.sizes = calloc(job.count, sizeof *job.sizes);
	if (job.slots && job.sizes) {
		while (helpers.count + 1 < threads &&
		       helpers_start(&helpers, compress_members, &job))
			;
		compress_members(&job);
		helpers_join(&helpers);
		for (size_t i = 0; i < job.count; i++) {
			buffer_add(out,
				   (struct span){ job.slots + i * job.slot_size, job.sizes[i] });
			out->failed |= job.sizes[i] == 0;
		}
	} else {
		out->failed = true;
	}
	free(job.slots);
	free(job.sizes);
	return buffer_check(out, diag);
}
