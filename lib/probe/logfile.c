#include "probe/logfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe/csgprobe.h"

static struct {
	pthread_mutex_t lock;
	char path[PATH_MAX];
	int fd;
	pid_t owner;
	struct stat identity;
	off_t size;
	atomic_int error;
} file = { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };

void logfile_fail(int error, const char *why)
{
	int none = 0, cancel;

	__atomic_store_n(&csg_probe_on, 0, __ATOMIC_RELAXED);
	if (!atomic_compare_exchange_strong(&file.error, &none, error))
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	dprintf(STDERR_FILENO, "csgprobe: %s: %s; %s\n", file.path, why ? why : strerror(error),
		file.owner ? "the log is incomplete" : "this process is not logged");
	pthread_setcancelstate(cancel, NULL);
}

/* A program may close descriptors that it does not know, and use the number for its own data. */
static bool still_open(void)
{
	struct stat now;

	return fstat(file.fd, &now) == 0 && now.st_dev == file.identity.st_dev &&
	       now.st_ino == file.identity.st_ino;
}

/* The child takes none of the mutexes, so fork need not wait for them. */
static void leave_to_parent(void)
{
	int saved = errno;

	__atomic_store_n(&csg_probe_on, 0, __ATOMIC_RELAXED);
	if (still_open())
		close(file.fd);
	file.fd = -1;
	file.owner = 0;
	errno = saved;
}

static int claim(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);

	if (fd < 0)
		return errno;
	/* If stdout is closed, the program's output must not land in the log. */
	file.fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	if (file.fd < 0 || fstat(file.fd, &file.identity) < 0)
		return errno;
	/* Everyone shares /dev/null. */
	if (!S_ISCHR(file.identity.st_mode) && flock(file.fd, LOCK_EX | LOCK_NB) < 0)
		return errno;
	if (S_ISREG(file.identity.st_mode) && ftruncate(file.fd, 0) < 0)
		return errno;
	return pthread_atfork(NULL, NULL, leave_to_parent);
}

bool logfile_open(const char *path)
{
	int error;

	snprintf(file.path, sizeof(file.path), "%s", path);
	error = claim(path);
	if (error) {
		if (file.fd >= 0)
			close(file.fd);
		logfile_fail(error, error == EWOULDBLOCK ? "another process is writing it" : NULL);
		return false;
	}
	file.owner = getpid();
	return true;
}

static int write_all(const char *lines, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t count = write(file.fd, lines + done, len - done);

		if (count > 0) {
			done += (size_t)count;
		} else if (count == 0 || errno != EINTR) {
			int error = count == 0 ? EIO : errno;

			/* Takes back the torn line, where the kind of file allows. */
			(void)!ftruncate(file.fd, file.size);
			return error;
		}
	}
	file.size += (off_t)len;
	return 0;
}

/* A closed pipe or a limit on file size is the log's trouble, and must not kill the program. */
static int write_without_signals(const char *lines, size_t len)
{
	sigset_t fatal, before;
	int error;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	error = write_all(lines, len);
	if (error == EPIPE || error == EFBIG)
		sigtimedwait(&fatal, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

void logfile_write(const char *lines, size_t len)
{
	int cancel, error;

	/* _Fork and clone make children without running the fork handlers. */
	if (!logfile_is_ours()) {
		__atomic_store_n(&csg_probe_on, 0, __ATOMIC_RELAXED);
		return;
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_mutex_lock(&file.lock);
	if (!file.error) {
		if (!still_open())
			logfile_fail(EBADF, "the program closed its descriptor");
		else if ((error = write_without_signals(lines, len)))
			logfile_fail(error, NULL);
	}
	pthread_mutex_unlock(&file.lock);
	pthread_setcancelstate(cancel, NULL);
}

void logfile_settle(void)
{
	int copy = file.error ? -1 : fcntl(file.fd, F_DUPFD_CLOEXEC, 0);

	if (copy >= 0 && close(copy) < 0)
		logfile_fail(errno, NULL);
}

int logfile_error(void)
{
	return file.error;
}

bool logfile_is_ours(void)
{
	return file.owner == getpid();
}
