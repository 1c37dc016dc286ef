#include "symbol/preload.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

/* One hint for each stretch of code is enough to find the units that matter. */
enum { STRETCH_SIZE = 1024, MAX_HINTS = 4096 };

struct preload {
	struct diag diag; /* first, so that a warning finds the rest */
	pthread_t thread;
	const char *path;
	sem_t posted; /* once for each hint, and once more at the end */
	uint64_t offsets[MAX_HINTS];
	atomic_size_t count;
	bool is_hinted[MAX_HINTS];
	bool names_only, had_trouble;
	struct binary *binary;
};

static void note_warning(struct diag *diag, const char *text)
{
	(void)text;
	((struct preload *)diag)->had_trouble = true;
}

static void *load(void *argument)
{
	struct preload *p = argument;
	struct source_location location;
	uint64_t address;

	p->binary = binary_open(p->path, &p->diag);
	if (!p->binary)
		return NULL;
	if (p->names_only)
		binary_omit_lines(p->binary);
	for (size_t i = 0; !p->had_trouble && sem_wait(&p->posted) == 0 && i < p->count; i++)
		if (elf_file_address(binary_file(p->binary), p->offsets[i], &address) &&
		    binary_locate(p->binary, address, &location, &p->diag) < 0)
			p->had_trouble = true;
	return NULL;
}

struct preload *preload_start(const char *path, bool names_only)
{
	struct preload *p = calloc(1, sizeof *p);

	if (!p)
		return NULL;
	p->diag.on_warning = note_warning;
	p->path = path;
	p->names_only = names_only;
	if (sem_init(&p->posted, 0, 0) == 0 && pthread_create(&p->thread, NULL, load, p) == 0)
		return p;
	free(p);
	return NULL;
}

void preload_expect(struct preload *preload, uint64_t offset)
{
	size_t slot = offset / STRETCH_SIZE % MAX_HINTS;

	if (!preload || preload->is_hinted[slot])
		return;
	preload->is_hinted[slot] = true;
	preload->offsets[preload->count] = offset;
	preload->count++;
	sem_post(&preload->posted);
}

struct binary *preload_finish(struct preload *preload)
{
	if (!preload)
		return NULL;
	sem_post(&preload->posted);
	pthread_join(preload->thread, NULL);
	sem_destroy(&preload->posted);
	struct binary *binary = preload->had_trouble ? NULL : preload->binary;

	if (!binary)
		binary_close(preload->binary);
	free(preload);
	return binary;
}
