/* go.c: the back end for Go: one script for -toolexec, which holds the decisions. */
#include <errno.h>
#include <unistd.h>

#include "advice/backend.h"
#include "advice/go/table.h"
#include "advice/go/toolchain.h"
#include "advice/go/vetoes.h"
#include "base/embed.h"

EMBED(go_toolexec, "lib/advice/go/toolexec.sh");

/* Go's profiler takes 100 samples a second, and a wrong veto costs no more than a call. */
static const struct demands demands = {
	.min_samples = 500,
	.min_samples_with_threshold = 30,
	.max_missed_share = 0.5,
	.max_unmatched_share = 0.5,
	.to_record = "Go's CPU profiler, and give pprof2csg all the profiles",
	.to_build = "`go build`, without -ldflags=-s or -w",
};

static void add_quoted(struct buffer *script, struct span text)
{
	buffer_add_char(script, '\'');
	for (size_t i = 0; i < text.len; i++)
		buffer_add(script,
			   text.ptr[i] == '\'' ? SPAN("'\\''") : (struct span){ text.ptr + i, 1 });
	buffer_add_char(script, '\'');
}

/* Whether both a shell's $(cat ...) and Go leave it as it is. */
static bool is_plain(const char *path)
{
	return !strpbrk(path, " \t\n\v\f\r'\"\\*?[");
}

/* $(cat flags) cannot be quoted from within, so an awkward directory is reached by a link. */
static int use_plain_directory(struct flagfile *out, struct diag *diag)
{
	struct buffer link = { 0 };
	int rc;

	if (is_plain(out->directory))
		return 0;
	rc = toolchain_cache(&link, diag);
	buffer_printf(&link, "/link-%016" PRIx64, hash_bytes(span_of(out->directory)));
	if (rc == 0 && !is_plain(buffer_text(&link)))
		rc = diag_file(diag, out->directory,
			       "cannot be named in Go's flags; give -o or XDG_CACHE_HOME a path "
			       "without blanks, quotes, backslashes and wildcards");
	if (rc == 0 && symlink(out->directory, buffer_text(&link)) < 0 && errno != EEXIST)
		rc = diag_errno(diag, buffer_text(&link), "cannot create");
	if (rc < 0 || buffer_check(&link, diag) < 0) {
		buffer_free(&link);
		return -1;
	}
	free(out->directory);
	out->directory = link.at;
	return 0;
}

static int write_advice(struct compiler *go, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	struct buffer compiler = { 0 }, script = { 0 };
	bool failed = use_plain_directory(out, diag) < 0 ||
		      toolchain_provide(go, &compiler, diag) < 0 ||
		      buffer_check(&compiler, diag) < 0;

	buffer_add(&script, SPAN("#!/bin/sh\nprivate="));
	add_quoted(&script, buffer_span(&compiler));
	buffer_printf(&script, "\n%s", go_toolexec);
	failed = failed || go_table_write(advice, &script, diag) < 0 ||
		 flagfile_attach(out, "-toolexec=", buffer_span(&script), OUTPUT_PROGRAM, diag) < 0;
	buffer_free(&compiler);
	buffer_free(&script);
	return failed ? -1 : 0;
}

const struct backend go_backend = {
	.name = "Go",
	.recognises = toolchain_is_go,
	.decode = code_no_discriminator,
	.demands = &demands,
	.recording_flags = "",
	.decide = vetoes_decide,
	.write = write_advice,
};
