#include "preload/walk.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), NO_WINDOW = 1 };

struct registers {
	uint64_t pc, sp, fp;
};

#if defined(__x86_64__)
static struct registers registers_of(const mcontext_t *machine)
{
	return (struct registers){ machine->gregs[REG_RIP], machine->gregs[REG_RSP],
				   machine->gregs[REG_RBP] };
}

static struct channel_top empty_top(const mcontext_t *machine)
{
	struct registers at = registers_of(machine);

	return (struct channel_top){ .registers = { at.fp, at.sp, at.pc } };
}

static uint64_t without_signature(uint64_t address)
{
	return address;
}
#elif defined(__aarch64__)
static struct registers registers_of(const mcontext_t *machine)
{
	return (struct registers){ machine->pc, machine->sp, machine->regs[29] };
}

static struct channel_top empty_top(const mcontext_t *machine)
{
	struct registers at = registers_of(machine);

	return (struct channel_top){ .registers = { at.fp, machine->regs[30], at.sp, at.pc } };
}

/* xpaclri, spelled as the hint that processors without pointer authentication ignore. */
static uint64_t without_signature(uint64_t address)
{
	register uint64_t link __asm__("x30") = address;

	__asm__("hint #7" : "+r"(link));
	return link;
}
#else
#error "the timer sampler knows x86-64 and arm64"
#endif

/* The kernel makes the copy, so memory that is not there gives an error instead of a fault. */
static bool copy_window(struct stack_window *window, uint64_t start)
{
	void *source = (void *)start; /* NOLINT(performance-no-int-to-ptr) */
	struct iovec to = { window->words, WINDOW_SIZE }, from = { source, WINDOW_SIZE };

	if (process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0) == WINDOW_SIZE)
		return true;
	if (errno == EFAULT || !source)
		return false;
	/* Some sandboxes deny that call. This one reads its set before it rejects the operation. */
	if (syscall(SYS_rt_sigprocmask, -1, source, NULL, WORD) == 0 || errno != EINVAL)
		return false;
	memcpy(window->words, source, WINDOW_SIZE);
	return true;
}

static bool read_word(struct stack_window *window, uint64_t address, uint64_t *word)
{
	uint64_t start = address - address % WINDOW_SIZE;

	if (window->start != start && !copy_window(window, start))
		return false;
	window->start = start;
	*word = window->words[address % WINDOW_SIZE / WORD];
	return true;
}

static void copy_top(struct stack_window *window, uint64_t sp, struct channel_top *top)
{
	for (size_t i = 0; sp % WORD == 0 && i < sizeof top->words / WORD; i++)
		if (!read_word(window, sp + i * WORD, &top->words[i]))
			return;
}

size_t walk_stack(const ucontext_t *context, struct stack_window *window, struct message *message)
{
	struct registers at = registers_of(&context->uc_mcontext);
	uint64_t *frames = message->frames;
	size_t count = 0;

	window->start = NO_WINDOW;
	message->top = empty_top(&context->uc_mcontext);
	copy_top(window, at.sp, &message->top);
	frames[count++] = at.pc;
	/* Each frame lies above the last, which rules out loops. */
	while (count < CHANNEL_FRAMES && at.fp >= at.sp && at.fp % WORD == 0) {
		uint64_t caller_fp;

		if (!read_word(window, at.fp, &caller_fp) ||
		    !read_word(window, at.fp + WORD, &at.pc) || at.pc == 0)
			break;
		frames[count++] = without_signature(at.pc);
		at.sp = at.fp + WORD + WORD;
		at.fp = caller_fp;
	}
	return count;
}
