#include "preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "preload/channel.h"
#include "symbol/elf_file.h"

/* From the directory of this program, both in the build tree and when installed. */
#define LIBRARY_PATH "../lib/csgtools/csgrecord-timer.so"

static bool find_program(const char *command, char path[PATH_MAX], struct stat *status)
{
	const char *search = getenv("PATH");
	struct span rest = span_of(search ? search : "/bin:/usr/bin"), directory;

	if (strchr(command, '/'))
		return snprintf(path, PATH_MAX, "%s", command) < PATH_MAX &&
		       stat(path, status) == 0;
	while (span_next(&rest, ':', &directory))
		if (snprintf(path, PATH_MAX, "%.*s%s%s", (int)directory.len, directory.ptr,
			     directory.len ? "/" : "", command) < PATH_MAX &&
		    stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0)
			return true;
	return false;
}

static bool is_static(const char *path)
{
	struct elf_file file;
	GElf_Phdr segment;
	bool has_loader = false;
	int count = 0;

	if (elf_file_open(&file, path))
		return false;
	while (gelf_getphdr(file.elf, count, &segment)) {
		has_loader |= segment.p_type == PT_INTERP;
		count++;
	}
	elf_file_close(&file);
	return count > 0 && !has_loader;
}

int preload_check(const char *command, struct diag *diag)
{
	char path[PATH_MAX];
	struct stat status;

	/* Running it will give the better message. */
	if (!find_program(command, path, &status) || !S_ISREG(status.st_mode))
		return 0;
	if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	    ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
		return diag_set(diag,
				"%s is setuid or setgid, so it will not load the timer library; "
				"record a copy without that bit",
				path);
	if (is_static(path))
		return diag_set(
			diag,
			"%s is statically linked, so it cannot load the timer library; "
			"link it without -static, or record where perf_event_open is allowed",
			path);
	return 0;
}

static int find_library(char library[PATH_MAX], struct diag *diag)
{
	char program[PATH_MAX], expected[PATH_MAX + sizeof LIBRARY_PATH];

	if (!realpath("/proc/self/exe", program))
		return diag_errno(diag, "/proc/self/exe", "cannot find the timer library");
	*strrchr(program, '/') = '\0';
	snprintf(expected, sizeof expected, "%s/" LIBRARY_PATH, program);
	if (!realpath(expected, library))
		return diag_errno(diag, expected,
				  "cannot find the timer library, which `make install` puts there");
	if (strpbrk(library, " :"))
		return diag_file(
			diag, library,
			"LD_PRELOAD cannot name a path with a space or colon; install csgtools elsewhere");
	return 0;
}

static int append_to_variable(const char *name, const char *item, struct diag *diag)
{
	const char *before = getenv(name);
	char *value;

	if (!before || !*before)
		return setenv(name, item, 1) < 0 ? diag_errno(diag, name, "cannot set it") : 0;
	if (asprintf(&value, "%s:%s", before, item) < 0)
		return diag_errno(diag, name, "cannot set it");
	int rc = setenv(name, value, 1) < 0 ? diag_errno(diag, name, "cannot set it") : 0;

	free(value);
	return rc;
}

int preload_export(int segment, struct diag *diag)
{
	char library[PATH_MAX], id[16];

	snprintf(id, sizeof id, "%d", segment);
	unsetenv(CHANNEL_VARIABLE);
	if (find_library(library, diag) < 0 || append_to_variable(CHANNEL_VARIABLE, id, diag) < 0 ||
	    append_to_variable("LD_PRELOAD", library, diag) < 0)
		return -1;
	/* AddressSanitizer would refuse to start behind any other library. */
	return append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", diag);
}
