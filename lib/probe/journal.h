/*
 * journal.h: one thread's open scopes and unwritten lines. Whatever the order of the calls, the
 * lines nest properly. The caller holds the journal's lock.
 */
#ifndef CSG_PROBE_JOURNAL_H
#define CSG_PROBE_JOURNAL_H

#include <pthread.h>
#include <sys/queue.h>

#include "probe/lines.h"

struct bytes {
	char *ptr;
	size_t len, room;
};

struct journal {
	pthread_mutex_t lock; /* contended only by the thread that ends the log */
	LIST_ENTRY(journal) link;
	bool closed;
	struct reading at;
	struct bytes lines;
	struct bytes scopes; /* a stack: each scope's escaped name, then its id and name's length */
	uint64_t last_id;
};

/* Fixes the origin of the log's clock. Called once, before all else. */
void journal_start_clock(void);
/* Updates at's time, and its resource usage if it is the calling thread's. */
void journal_read(struct reading *at, bool own_thread);

/* Starts the calling thread's journal. Returns NULL without memory. */
struct journal *journal_new(void);
uint64_t journal_begin(struct journal *j, const char *name, uint32_t calls);
/* Also ends the scopes inside it that a longjmp left open. Ignores a scope that is not open. */
void journal_end(struct journal *j, uint64_t scope);
void journal_point(struct journal *j, const char *name);
void journal_key_value(struct journal *j, const char *key, const char *value);
/* Ends the open scopes and the thread, and writes what is left. */
void journal_close(struct journal *j, bool own_thread);
void journal_free(struct journal *j);

#endif
