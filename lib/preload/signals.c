#include "preload/signals.h"

#include <stdbool.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "preload/libc.h"

/* What our handler needs, on top of the kernel's frame. */
enum { HANDLER_STACK = 2048, LEAST_KERNEL_FRAME = 5120 };

static pid_t
	owner; /* 0 until we sample; a child of vfork shares this memory but not the handlers */
static struct sigaction program_action;
static _Thread_local stack_t our_stack;

int signals_start(void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };

	sigfillset(&action.sa_mask);
	if (libc()->sigaction(SAMPLE_SIGNAL, &action, &program_action) < 0)
		return -1;
	owner = getpid();
	return 0;
}

void signals_after_fork(void)
{
	owner = getpid();
}

void signals_forward(siginfo_t *info, void *context)
{
	struct sigaction action = program_action;
	sigset_t mask;

	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
		return;
	if (action.sa_flags & SA_RESETHAND)
		program_action.sa_handler = SIG_DFL;
	sigorset(&mask, &action.sa_mask, &((ucontext_t *)context)->uc_sigmask);
	sigaddset(&mask, SAMPLE_SIGNAL);
	libc()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(SAMPLE_SIGNAL, info, context);
	else
		action.sa_handler(SAMPLE_SIGNAL);
}

static bool holds_a_sample(const stack_t *stack)
{
	size_t frame = getauxval(AT_MINSIGSTKSZ);

	return !(stack->ss_flags & SS_DISABLE) &&
	       stack->ss_size >= (frame ? frame : LEAST_KERNEL_FRAME) + HANDLER_STACK;
}

static void ensure_stack(void)
{
	stack_t current;

	if (our_stack.ss_sp && libc()->sigaltstack(NULL, &current) == 0 &&
	    !holds_a_sample(&current))
		libc()->sigaltstack(&our_stack, NULL);
}

static void mask_samples(int how, sigset_t *before)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SAMPLE_SIGNAL);
	libc()->pthread_sigmask(how, &set, before);
}

/* No program names SIGSTKFLT, so a set that holds it means "all", and not our signal as such. */
static bool is_blanket(const sigset_t *set)
{
	return sigismember(set, SIGSTKFLT) == 1;
}

void signals_start_thread(stack_t stack)
{
	sigset_t blocked;

	our_stack = stack;
	ensure_stack();
	if (libc()->pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && is_blanket(&blocked))
		mask_samples(SIG_UNBLOCK, NULL);
}

int signals_end_thread(void)
{
	void *ours = our_stack.ss_sp;
	stack_t current;

	mask_samples(SIG_BLOCK, NULL);
	our_stack.ss_sp = NULL;
	if (libc()->sigaltstack(NULL, &current) == 0 && current.ss_sp != ours)
		return 0;
	return libc()->sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}

/* The parameters below cannot have libc's names, which are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

REPLACES_LIBC int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	struct sigaction wanted = action ? *action : program_action;

	if (number == SAMPLE_SIGNAL && owner == getpid()) {
		if (old)
			*old = program_action;
		if (action)
			program_action = wanted;
		return 0;
	}
	/* An alternate stack that is in use may have no room for a second signal. */
	if (owner && (wanted.sa_flags & SA_ONSTACK))
		sigaddset(&wanted.sa_mask, SAMPLE_SIGNAL);
	return libc()->sigaction(number, action ? &wanted : NULL, old);
}

REPLACES_LIBC sighandler_t signal(int number, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART }, old;

	if (number != SAMPLE_SIGNAL)
		return libc()->signal(number, handler);
	return sigaction(number, &action, &old) < 0 ? SIG_ERR : old.sa_handler;
}

static const sigset_t *sparing_samples(int how, const sigset_t *set, sigset_t *copy)
{
	stack_t current;

	if (!owner || !set || how == SIG_UNBLOCK || !is_blanket(set))
		return set;
	if (libc()->sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_ONSTACK))
		return set;
	*copy = *set;
	sigdelset(copy, SAMPLE_SIGNAL);
	return copy;
}

REPLACES_LIBC int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	sigset_t copy;

	return libc()->sigprocmask(how, sparing_samples(how, set, &copy), old);
}

REPLACES_LIBC int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	sigset_t copy;

	return libc()->pthread_sigmask(how, sparing_samples(how, set, &copy), old);
}

/* Ours is hidden, since a runtime may free the stack that it finds. */
REPLACES_LIBC int sigaltstack(const stack_t *stack, stack_t *old)
{
	sigset_t before;

	mask_samples(SIG_BLOCK, &before);
	int status = libc()->sigaltstack(stack, old);

	if (status == 0 && old && old->ss_sp == our_stack.ss_sp)
		*old = (stack_t){ .ss_flags = SS_DISABLE };
	if (status == 0 && stack)
		ensure_stack();
	libc()->pthread_sigmask(SIG_SETMASK, &before, NULL);
	return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
