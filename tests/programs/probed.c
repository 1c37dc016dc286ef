/* probed CASE [TEXT...]: probes in awkward places. Status 3 says that the log is not whole. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe/csgprobe.h"

static sem_t started;
static jmp_buf way_out;

static void many(void)
{
	for (int i = 0; i < 1000; i++) {
		errno = EDOM;
		{
			CSG_SCOPE("t", "many");
			CSG_SCOPE_EVERY(300, "t", "every");
			CSG_KEY_VALUE("k", "v");
			CSG_POINT("t", "point");
		}
		assert(errno == EDOM);
	}
}

static void *work(void *unused)
{
	CSG_SCOPE("t", "left by pthread_exit");
	many();
	pthread_exit(unused);
}

static void *spin(void *unused)
{
	CSG_SCOPE("t", "spin");
	sem_post(&started);
	for (;;) {
		CSG_SCOPE("t", "turn");
		usleep(1);
	}
	return unused;
}

static void *quit(void *unused)
{
	CSG_SCOPE("t", "quit");
	exit(unused != NULL);
}

static void in_threads(void *(*body)(void *), int count, int join)
{
	pthread_t threads[4];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, NULL);
	for (int i = 0; i < count; i++)
		join ? pthread_join(threads[i], NULL) : sem_wait(&started);
}

static void forks(void)
{
	for (int i = 0; i < 10; i++) {
		CSG_SCOPE("t", "fork");
		int status;

		if (fork() == 0) {
			many();
			return;
		}
		wait(&status);
		assert(status == 0);
	}
}

static void jump(void)
{
	CSG_SCOPE("t", "outer");
	if (!setjmp(way_out)) {
		CSG_SCOPE("t", "inner");
		longjmp(way_out, 1);
	}
}

static void on_alarm(int signal)
{
	(void)signal;
	CSG_POINT("t", "signal");
}

static void under_signals(void)
{
	CSG_POINT("t", "first");
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	many();
}

static void second_writer(char **command)
{
	many();
	if (fork() == 0) {
		execv(command[0], command);
		abort();
	}
	wait(NULL);
	many();
}

static void reuse_descriptors(void)
{
	int fd = open("data", O_WRONLY | O_CREAT, 0666);

	for (int other = 3; fd >= 0 && other < 10; other++)
		dup2(fd, other);
	many();
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	CSG_SCOPE("t", "main \"\xc3\xb6\"");

	sem_init(&started, 0, 0);
	if (strcmp(name, "many") == 0) {
		many();
	} else if (strcmp(name, "threads") == 0) {
		in_threads(work, 4, 1);
	} else if (strcmp(name, "exit") == 0) {
		in_threads(spin, 3, 0);
		in_threads(quit, 1, 1);
	} else if (strcmp(name, "fork") == 0) {
		forks();
	} else if (strcmp(name, "jump") == 0) {
		jump();
		CSG_POINT("t", "after");
	} else if (strcmp(name, "signals") == 0) {
		under_signals();
	} else if (strcmp(name, "second") == 0) {
		second_writer(argv + 2);
	} else if (strcmp(name, "reuse") == 0) {
		reuse_descriptors();
	} else if (strcmp(name, "sleep") == 0) {
		usleep(20000);
	} else {
		for (int i = 2; i <= argc; i++)
			CSG_KEY_VALUE("text", argv[i]);
	}
	return CSG_PROBES_FINISH() ? 3 : 0;
}
