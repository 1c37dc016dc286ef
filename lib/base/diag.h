/* diag.h: errors and warnings. The function that finds a fault describes it; callers pass -1 up. */
#ifndef CSG_BASE_DIAG_H
#define CSG_BASE_DIAG_H

#include <inttypes.h>
#include <stdbool.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))

struct diag {
	char text[2048];
	bool located; /* the text already names a file */
	/* Receives each warning, borrowed for the call. NULL discards them. */
	void (*on_warning)(struct diag *diag, const char *text);
};

enum diag_place { DIAG_NOWHERE, DIAG_FILE, DIAG_LINE, DIAG_OFFSET };

PRINTF_LIKE(5)
void diag_describe(struct diag *diag, enum diag_place place, const char *file, uint64_t at,
		   const char *format, ...);

/* Each of these yields -1. They are macros so that analysers see that too. */
#define diag_set(diag, ...) diag_failed((diag_describe(diag, DIAG_NOWHERE, "", 0, __VA_ARGS__), 0))
#define diag_file(diag, file, ...)                                                                 \
	diag_failed((diag_describe(diag, DIAG_FILE, file, 0, __VA_ARGS__), 0))
#define diag_line(diag, file, line, ...)                                                           \
	diag_failed((diag_describe(diag, DIAG_LINE, file, line, __VA_ARGS__), 0))
#define diag_offset(diag, file, offset, ...)                                                       \
	diag_failed((diag_describe(diag, DIAG_OFFSET, file, offset, __VA_ARGS__), 0))
/* "FILE: ACTION: the text of errno" */
#define diag_errno(diag, file, action) diag_failed((diag_describe_errno(diag, file, action), 0))
#define diag_no_memory(diag) diag_set(diag, "out of memory")
/* Gives a place to a fault that was found where none was known. */
#define diag_locate(diag, place, file, at) diag_failed((diag_add_place(diag, place, file, at), 0))

static inline int diag_failed(int unused)
{
	(void)unused;
	return -1;
}

void diag_describe_errno(struct diag *diag, const char *file, const char *action);
void diag_add_place(struct diag *diag, enum diag_place place, const char *file, uint64_t at);
PRINTF_LIKE(2) void diag_warn(struct diag *diag, const char *format, ...);

#endif
