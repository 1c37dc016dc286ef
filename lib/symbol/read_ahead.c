#include "symbol/read_ahead.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/threads.h"

/* One hint for each stretch of code is enough to find the units that matter. */
enum { STRETCH_SIZE = 1024, MAX_HINTS = 4096 };

struct read_ahead {
	struct diag diag; /* first, so that a warning finds the rest */
	struct helpers helper;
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
	((struct read_ahead *)diag)->had_trouble = true;
}

static void *load(void *argument)
{
	struct read_ahead *p = argument;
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

struct read_ahead *read_ahead_start(const char *path, bool names_only)
{
	struct read_ahead *p = calloc(1, sizeof *p);

	if (!p)
		return NULL;
	p->diag.on_warning = note_warning;
	p->path = path;
	p->names_only = names_only;
	if (sem_init(&p->posted, 0, 0) == 0 && helpers_start(&p->helper, load, p))
		return p;
	free(p);
	return NULL;
}

void read_ahead_expect(struct read_ahead *ahead, uint64_t offset)
{
	size_t slot = offset / STRETCH_SIZE % MAX_HINTS;

	if (!ahead || ahead->is_hinted[slot])
		return;
	ahead->is_hinted[slot] = true;
	ahead->offsets[ahead->count] = offset;
	ahead->count++;
	sem_post(&ahead->posted);
}

struct binary *read_ahead_finish(struct read_ahead *ahead)
{
	if (!ahead)
		return NULL;
	sem_post(&ahead->posted);
	helpers_join(&ahead->helper);
	sem_destroy(&ahead->posted);
	struct binary *binary = ahead->had_trouble ? NULL : ahead->binary;

	if (!binary)
		binary_close(ahead->binary);
	free(ahead);
	return binary;
}
