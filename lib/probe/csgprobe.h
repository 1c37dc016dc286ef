/*
 * csgprobe.h: time scopes of a C or C++ program, into the file that EVOBENCH_LOG names.
 * libcsgprobe(3) is the manual. Define CSG_NO_PROBES to compile the probes out.
 *
 *   CSG_SCOPE(module, action);           times the rest of the block
 *   CSG_SCOPE_EVERY(n, module, action);  the same, on every n-th pass of each thread
 *   CSG_POINT(module, action);           marks a moment
 *   CSG_KEY_VALUE(key, value);           labels the rest of the enclosing scope
 *   CSG_PROBES_FINISH();                 ends the log early; gives 0, or why it is not whole
 *
 * module and action are string literals. n, key and value are evaluated only while logging.
 */
#ifndef CSGPROBE_H
#define CSGPROBE_H

#ifdef CSG_NO_PROBES

/* sizeof keeps the arguments checked and their variables used. */
#define CSG_SCOPE(module, action) ((void)sizeof(module "|" action))
#define CSG_SCOPE_EVERY(n, module, action) ((void)sizeof((n) + sizeof(module "|" action)))
#define CSG_POINT(module, action) ((void)sizeof(module "|" action))
#define CSG_KEY_VALUE(key, value) ((void)sizeof(*(key) + *(value)))
#define CSG_PROBES_FINISH() (__extension__({ 0; }))

#else

#include <stdint.h>

#define CSG_SCOPE(module, action)                                                                  \
	CSG_SCOPE_(__COUNTER__, CSG_ON_ ? csg_probe_begin(module "|" action, 1) : 0)
#define CSG_SCOPE_EVERY(n, module, action) CSG_EVERY_(__COUNTER__, n, module "|" action)
#define CSG_POINT(module, action) (CSG_ON_ ? csg_probe_point(module "|" action) : (void)0)
#define CSG_KEY_VALUE(key, value) (CSG_ON_ ? csg_probe_key_value(key, value) : (void)0)
#define CSG_PROBES_FINISH() csg_probe_finish()

/* The rest serves the macros above. */
#define CSG_ON_ __builtin_expect(__atomic_load_n(&csg_probe_on, __ATOMIC_RELAXED), 0)
#define CSG_JOIN_(a, b) a##b
#define CSG_SCOPE_(id, start)                                                                      \
	__attribute__((cleanup(csg_scope_leave_), unused)) const uint64_t CSG_JOIN_(csg_scope_,    \
										    id) = (start)
#define CSG_EVERY_(id, n, name)                                                                    \
	static __thread uint32_t CSG_JOIN_(csg_skip_, id);                                         \
	CSG_SCOPE_(id, CSG_ON_ ? csg_scope_every_(name, n, &CSG_JOIN_(csg_skip_, id)) : 0)

#ifdef __cplusplus
extern "C" {
#endif

extern int csg_probe_on;

/* Returns what csg_probe_end takes, or 0 if nothing was logged. All text is copied. */
uint64_t csg_probe_begin(const char *name, uint32_t calls);
void csg_probe_end(uint64_t scope);
void csg_probe_point(const char *name);
void csg_probe_key_value(const char *key, const char *value);
int csg_probe_finish(void);

static inline void csg_scope_leave_(const uint64_t *scope)
{
	if (__builtin_expect(*scope != 0, 0))
		csg_probe_end(*scope);
}

static inline uint64_t csg_scope_every_(const char *name, uint32_t n, uint32_t *skip)
{
	if (*skip > 0) {
		--*skip;
		return 0;
	}
	*skip = n > 0 ? n - 1 : 0;
	return csg_probe_begin(name, *skip + 1);
}

#ifdef __cplusplus
}
#endif

#endif
#endif
