#include "advice/go/toolchain.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/hash.h"
#include "io/input.h"
#include "io/output.h"

#define INLINER "src/cmd/compile/internal/inline/"
#define ANCHOR "\nfunc mkinlcall(callerfn *ir.Func, n *ir.CallExpr, fn *ir.Func, "
#define HOOK_CALL " if !csgAllows(callerfn, n, fn) { return nil };"
#define DOES_NOT_FIT                                                                               \
	"csginline's hook does not fit this Go tree (Go 1.24 to 1.26 are known to work)"

EMBED(go_hook, "lib/advice/go/hook.go");

struct tree {
	struct compiler *go;
	struct arena arena;
	json_t *settings;
	const char *root, *tools, *build_cache; /* borrowed from the settings */
	const char *directory;			/* in our cache */
	struct buffer inliner;			/* with the hook's call */
};

/* Returns "" when memory runs out, which no step takes for a path. */
static const char *join(struct tree *t, const char *first, const char *second)
{
	struct diag ignored = { 0 };
	char *text = arena_zeroed(&t->arena, strlen(first) + strlen(second) + 1, 1, &ignored);

	if (text)
		stpcpy(stpcpy(text, first), second);
	return text ? text : "";
}

bool toolchain_is_go(struct compiler *go)
{
	struct buffer said = { 0 };
	struct diag ignored = { 0 };
	bool is_go =
		compiler_ask(go, (const char *const[]){ "version", NULL }, &said, &ignored) > 0 &&
		span_starts(buffer_span(&said), SPAN("go version "));

	buffer_free(&said);
	return is_go;
}

static int ask_settings(struct tree *t, struct diag *diag)
{
	static const char *const question[] = { "env",	     "-json",	"GOROOT",
						"GOTOOLDIR", "GOCACHE", NULL };
	struct buffer said = { 0 };
	int rc = compiler_ask(t->go, question, &said, diag);

	if (rc > 0)
		t->settings = json_loadb(buffer_span(&said).ptr, said.len, 0, NULL);
	buffer_free(&said);
	if (rc >= 0 && json_unpack(t->settings, "{ssssss}", "GOROOT", &t->root, "GOTOOLDIR",
				   &t->tools, "GOCACHE", &t->build_cache) < 0)
		return diag_file(diag, t->go->command, "`go env` gives no answer");
	return rc < 0 ? -1 : 0;
}

/* The call goes on the line of the opening brace, so that no other line moves. */
int toolchain_add_hook_call(struct buffer *out, struct span source, const char *path,
			    struct diag *diag)
{
	const char *at = span_find(source, SPAN(ANCHOR));
	const char *end = at ? memchr(at + 1, '\n', source.ptr + source.len - at - 1) : NULL;

	if (!end || end[-1] != '{')
		return diag_file(diag, path, DOES_NOT_FIT ": mkinlcall is missing or has changed");
	buffer_add(out, span_head(source, end - source.ptr));
	buffer_add(out, SPAN(HOOK_CALL));
	buffer_add(out, span_from(source, end - source.ptr));
	return buffer_check(out, diag);
}

static int read_inliner(struct tree *t, struct diag *diag)
{
	const char *path = join(t, t->root, "/" INLINER "inl.go");
	struct span source;
	struct input in;
	int rc;

	if (access(path, F_OK) < 0)
		return diag_file(diag, path, DOES_NOT_FIT ": the compiler's source is missing");
	if (input_open(&in, path, diag) < 0)
		return -1;
	rc = input_all(&in, SIZE_MAX, &source, diag);
	if (rc == 0)
		rc = toolchain_add_hook_call(&t->inliner, source, path, diag);
	input_close(&in);
	return rc;
}

int toolchain_cache(struct buffer *path, struct diag *diag)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (cache && *cache == '/')
		buffer_printf(path, "%s/csgtools", cache);
	else if (home && *home == '/')
		buffer_printf(path, "%s/.cache/csgtools", home);
	else
		return diag_set(diag,
				"set HOME or XDG_CACHE_HOME, to keep the private Go compiler");
	return buffer_check(path, diag) < 0 ? -1 : output_make_directory(buffer_text(path), diag);
}

/* The stock compiler stands for the tree, so an upgrade in place gets a directory of its own. */
static int choose_directory(struct tree *t, struct diag *diag)
{
	const char *stock = join(t, t->tools, "/compile");
	struct buffer key = { 0 }, path = { 0 };
	struct stat status = { 0 };
	int rc;

	(void)stat(stock, &status);
	buffer_printf(&key, "%s %jd %jd %s", stock, (intmax_t)status.st_size,
		      (intmax_t)status.st_mtime, go_hook);
	buffer_add(&key, buffer_span(&t->inliner));
	rc = buffer_check(&key, diag) < 0 ? -1 : toolchain_cache(&path, diag);
	buffer_printf(&path, "/go-%016" PRIx64, hash_bytes(buffer_span(&key)));
	t->directory = join(t, buffer_text(&path), "");
	buffer_free(&key);
	buffer_free(&path);
	return rc < 0 ? -1 : output_make_directory(t->directory, diag);
}

static int write_overlay(struct tree *t, struct diag *diag)
{
	const char *inliner = join(t, t->directory, "/inl.go");
	const char *hook = join(t, t->directory, "/hook.go");
	json_t *overlay = json_pack("{s{ssss}}", "Replace", join(t, t->root, "/" INLINER "inl.go"),
				    inliner, join(t, t->root, "/" INLINER "csginline.go"), hook);
	char *text = json_dumps(overlay, 0);
	int rc = -1;

	if (!text)
		(void)diag_file(diag, t->directory, "Go needs this path, and its own, in UTF-8");
	else if (output_save(inliner, buffer_span(&t->inliner), OUTPUT_TEXT, diag) == 0 &&
		 output_save(hook, span_of(go_hook), OUTPUT_TEXT, diag) == 0)
		rc = output_save(join(t, t->directory, "/overlay.json"), span_of(text), OUTPUT_TEXT,
				 diag);
	free(text);
	json_decref(overlay);
	return rc;
}

/*
 * None of the user's settings for their own program may apply. Go refuses an overlay within its
 * module cache, where the toolchains that it downloads are, so that is put elsewhere too.
 */
static int build(struct tree *t, const char *compiler, struct diag *diag)
{
	const char *unfinished = join(t, compiler, ".new");
	/* clang-format off */
	const char *const command[] = {
		"env", "GOENV=off", "GOFLAGS=", "GOOS=", "GOARCH=", "GOAMD64=", "GOARM64=",
		"GOEXPERIMENT=", "GOFIPS140=off", "GO111MODULE=on", "GOWORK=off", "GOPROXY=off",
		"GOTOOLCHAIN=local", "CGO_ENABLED=0", join(t, "GOROOT=", t->root),
		join(t, "GOCACHE=", t->build_cache),
		join(t, "GOMODCACHE=", join(t, t->directory, "/modules")),
		join(t, t->root, "/bin/go"), "-C", t->directory, "build", "-pgo=off", "-trimpath",
		"-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-overlay=overlay.json",
		"-o", unfinished, "cmd/compile", NULL
	};
	/* clang-format on */
	struct buffer said = { 0 };
	int rc;

	diag_warn(diag, "building a private Go compiler in %s; this takes a minute, once",
		  t->directory);
	rc = write_overlay(t, diag) < 0 ? -1 : command_run(command, true, &said, diag);
	if (rc == 0)
		rc = diag_file(diag, t->root, "%s: %.*s",
			       span_contains(buffer_span(&said), SPAN("internal/inline"))
				       ? DOES_NOT_FIT
				       : "cannot build its compiler",
			       SPAN_SHOWN(span_trim(buffer_span(&said))));
	else if (rc > 0 && rename(unfinished, compiler) < 0)
		rc = diag_errno(diag, compiler, "cannot create");
	buffer_free(&said);
	return rc < 0 ? -1 : 0;
}

/* Of several runs at once, one builds it. */
static int build_once(struct tree *t, const char *compiler, struct diag *diag)
{
	int rc = 0, lock = open(t->directory, O_RDONLY | O_CLOEXEC);

	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		rc = diag_errno(diag, t->directory, "cannot lock");
	else if (access(compiler, X_OK) < 0)
		rc = build(t, compiler, diag);
	if (lock >= 0)
		close(lock);
	return rc;
}

int toolchain_provide(struct compiler *go, struct buffer *path, struct diag *diag)
{
	struct tree t = { .go = go };
	int rc = -1;

	if (ask_settings(&t, diag) == 0 && read_inliner(&t, diag) == 0 &&
	    choose_directory(&t, diag) == 0) {
		const char *compiler = join(&t, t.directory, "/compile");

		buffer_add(path, span_of(compiler));
		rc = build_once(&t, compiler, diag);
	}
	buffer_free(&t.inliner);
	json_decref(t.settings);
	arena_free(&t.arena);
	return rc;
}
