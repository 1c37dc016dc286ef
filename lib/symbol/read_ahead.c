#include "symbol/read_ahead.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/threads.h"

/* One hint for each stretch of code is enough to find the units that matter. */
enum { STRETCH_SIZE = 1024, MAX_HINTS = 4096 };
/* With so many, the binary is surely called through pointers too, which takes a scan to follow. */
enum { BUSY_HINTS = 64 };

struct read_ahead {
	struct diag diag; /* first, so that a warning finds the rest */
	struct helpers helper;
	const char *path;
	sem_t posted; /* once for each hint, and once more at the end */
	uint64_t offsets[MAX_HINTS];
	atomic_size_t count;
	bool is_hinted[MAX_HINTS];
	bool names_only, had_trouble;
	struct calls calls;
};

static void note_warning(struct diag *diag, const char *text)
{
	(void)text;
	((struct read_ahead *)diag)->had_trouble = true;
}

/* Asks what naming the address and restoring its frames will ask; the answers are kept. */
static int prepare(struct read_ahead *p, size_t hint)
{
	struct binary *binary = p->calls.binary;
	struct source_location location;
	struct call_sites sites;
	uint64_t address;

	if (!elf_file_address(binary_file(binary), p->offsets[hint], &address))
		return 0;
	if (binary_locate(binary, address, &location, &p->diag) < 0)
		return -1;
	const struct symbol *function = binary_symbol_at(binary, address);

	if (!function || !instruction_machine_known(binary_file(binary)->machine))
		return 0;
	if (hint >= BUSY_HINTS && calls_address_taken(&p->calls, function, &p->diag) < 0)
		return -1;
	return calls_in(&p->calls, function, &sites, &p->diag);
}

static void *load(void *argument)
{
	struct read_ahead *p = argument;

	p->calls.binary = binary_open(p->path, &p->diag);
	if (!p->calls.binary)
		return NULL;
	if (p->names_only)
		binary_omit_lines(p->calls.binary);
	for (size_t i = 0; !p->had_trouble && sem_wait(&p->posted) == 0 && i < p->count; i++)
		if (prepare(p, i) < 0)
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

struct calls read_ahead_finish(struct read_ahead *ahead)
{
	if (!ahead)
		return (struct calls){ 0 };
	sem_post(&ahead->posted);
	helpers_join(&ahead->helper);
	sem_destroy(&ahead->posted);
	if (ahead->had_trouble)
		calls_close(&ahead->calls);
	struct calls calls = ahead->calls;

	free(ahead);
	return calls;
}
