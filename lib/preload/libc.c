#include "preload/libc.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

#define FIND(name) (*(void **)&next.name = dlsym(RTLD_NEXT, #name))

/* The constructors of other libraries may get here before ours. */
const struct libc *libc(void)
{
	static struct libc next;
	static atomic_bool is_found;

	if (!atomic_load(&is_found)) {
		FIND(pthread_create);
		FIND(thrd_create);
		FIND(sigaction);
		FIND(signal);
		FIND(sigprocmask);
		FIND(pthread_sigmask);
		FIND(sigaltstack);
		FIND(dlclose);
		atomic_store(&is_found, true);
	}
	return &next;
}
