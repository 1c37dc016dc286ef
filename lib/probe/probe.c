/*
 * The entry points, and the lives of the process and its threads. Locks are taken in this order:
 * the process, a journal, the file.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe/csgprobe.h"
#include "probe/journal.h"
#include "probe/logfile.h"

int csg_probe_on;

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, journal) journals;
	pthread_key_t at_thread_exit;
	bool running;
	struct reading first; /* of the thread that started the log, whose tid must also end it */
} process = { .lock = PTHREAD_MUTEX_INITIALIZER };

static _Thread_local struct {
	struct journal *journal;
	/* Inside the library: a probe in a signal handler would now wait for its own thread. */
	volatile sig_atomic_t busy;
	int saved_errno;
} self;

static void enter(void)
{
	self.busy = 1;
	self.saved_errno = errno;
}

static void leave(void)
{
	errno = self.saved_errno;
	self.busy = 0;
}

static void attach_thread(void)
{
	struct journal *j = logfile_is_ours() ? journal_new() : NULL;

	if (!j)
		return;
	pthread_mutex_lock(&process.lock);
	if (process.running && pthread_setspecific(process.at_thread_exit, j) != 0)
		logfile_fail(ENOMEM, NULL);
	j->closed = !process.running;
	LIST_INSERT_HEAD(&process.journals, j, link);
	pthread_mutex_unlock(&process.lock);
	self.journal = j;
}

/* The caller holds the lock of the process. */
static void close_journal(struct journal *j)
{
	pthread_mutex_lock(&j->lock);
	journal_close(j, j == self.journal);
	if (j->at.tid == process.first.tid)
		process.first.usage = j->at.usage;
	pthread_mutex_unlock(&j->lock);
}

static void detach_thread(void *journal)
{
	struct journal *j = journal;

	if (!logfile_is_ours())
		return;
	enter();
	pthread_mutex_lock(&process.lock);
	close_journal(j);
	LIST_REMOVE(j, link);
	pthread_mutex_unlock(&process.lock);
	self.journal = NULL;
	journal_free(j);
	leave();
}

static void release(struct journal *j)
{
	pthread_mutex_unlock(&j->lock);
	leave();
}

/* The calling thread's journal, locked, or NULL if this probe is not to be logged. */
static struct journal *acquire(void)
{
	struct journal *j;

	if (!__atomic_load_n(&csg_probe_on, __ATOMIC_ACQUIRE) || self.busy)
		return NULL;
	enter();
	if (!self.journal)
		attach_thread();
	j = self.journal;
	if (!j) {
		leave();
		return NULL;
	}
	pthread_mutex_lock(&j->lock);
	if (!j->closed)
		return j;
	release(j);
	return NULL;
}

uint64_t csg_probe_begin(const char *name, uint32_t calls)
{
	struct journal *j = acquire();
	uint64_t scope = 0;

	if (j) {
		scope = journal_begin(j, name, calls);
		release(j);
	}
	return scope;
}

void csg_probe_end(uint64_t scope)
{
	struct journal *j = acquire();

	if (j) {
		journal_end(j, scope);
		release(j);
	}
}

void csg_probe_point(const char *name)
{
	struct journal *j = acquire();

	if (j) {
		journal_point(j, name);
		release(j);
	}
}

void csg_probe_key_value(const char *key, const char *value)
{
	struct journal *j = acquire();

	if (j) {
		journal_key_value(j, key, value);
		release(j);
	}
}

static void write_process_line(const char *kind)
{
	char line[LINE_ROOM + 1];
	char *end;

	journal_read(&process.first, process.first.tid == gettid());
	end = put_timing(line, kind, (struct span){ "-", 1 }, 1, &process.first);
	logfile_write(line, (size_t)(end - line));
}

static void end_log(void)
{
	process.running = false;
	for (struct journal *j = LIST_FIRST(&process.journals); j; j = LIST_NEXT(j, link))
		close_journal(j);
	/* Not sooner: a scope that ended meanwhile would lose its own end and seem longer. */
	__atomic_store_n(&csg_probe_on, 0, __ATOMIC_RELAXED);
	write_process_line("TEnd");
	logfile_settle();
	/* This code may be part of a plugin that is being unloaded. */
	pthread_key_delete(process.at_thread_exit);
}

int csg_probe_finish(void)
{
	int cancel;

	if (!logfile_is_ours())
		return logfile_error();
	if (self.busy) {
		if (__atomic_load_n(&csg_probe_on, __ATOMIC_RELAXED))
			logfile_fail(EINTR, "a signal handler ended the program inside a probe");
		return logfile_error();
	}
	enter();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_mutex_lock(&process.lock);
	if (process.running)
		end_log();
	pthread_mutex_unlock(&process.lock);
	pthread_setcancelstate(cancel, NULL);
	leave();
	return logfile_error();
}

static void start_log(void)
{
	char header[HEADER_ROOM];
	int error = pthread_key_create(&process.at_thread_exit, detach_thread);

	if (error) {
		logfile_fail(error, NULL);
		return;
	}
	process.running = true;
	journal_start_clock();
	reading_init(&process.first, getpid(), gettid());
	logfile_write(header, (size_t)(put_header(header) - header));
	write_process_line("TStart");
	__atomic_store_n(&csg_probe_on, !logfile_error(), __ATOMIC_RELEASE);
}

/* 101 is the first priority open to programs, so their constructors and destructors are inside. */
__attribute__((constructor(101))) static void at_load(void)
{
	const char *path = secure_getenv("EVOBENCH_LOG");

	enter();
	if (path && *path && logfile_open(path))
		start_log();
	leave();
}

__attribute__((destructor(101))) static void at_unload(void)
{
	csg_probe_finish();
}
