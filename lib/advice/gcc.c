/* gcc.c: the back end for GCC: an AutoFDO profile, and flags that keep it from growing the code. */
#include "advice/backend.h"
#include "advice/gcc_profile.h"

/* Each is tried on the compiler before it is used. */
static const char *const settings[] = {
	/* A profile turns these on, though -O2 does without them. */
	"-fno-unroll-loops",
	"-fno-peel-loops",
	"-fno-tracer",
	"-fno-unswitch-loops",
	"-fno-split-loops",
	"-fno-ipa-cp-clone",
	"-fno-predictive-commoning",
	"-fno-version-loops-for-strides",
	"-fno-loop-interchange",
	"-fno-loop-unroll-and-jam",
	"-fno-tree-loop-distribution",
	"-fvect-cost-model=very-cheap",
	"-fno-vpt",
	/* The early inliner follows a path by one call a round. */
	"--param=max-early-inliner-iterations=8",
	/* The ordinary inliner runs after our paths are in, and knows no context. */
	"-fno-inline-functions",
};

static const char *const recording_flags[] = {
	"-g",
	"-fno-omit-frame-pointer",
	"-mno-omit-leaf-frame-pointer",
	NULL,
};

/* 0 for another compiler, though many define __GNUC__. */
static uint64_t major_version(const struct compiler *cc)
{
	uint64_t major;

	if (compiler_macro(cc, "__clang__", &major) || !compiler_macro(cc, "__GNUC__", &major))
		return 0;
	return major;
}

static bool recognises(const struct compiler *cc)
{
	return major_version(cc) == 11 || major_version(cc) == 12;
}

static uint32_t no_discriminator(uint32_t encoded)
{
	(void)encoded;
	return 0;
}

static int add_settings(struct compiler *cc, struct flagfile *out, struct diag *diag)
{
	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		int rc = compiler_accepts(cc, (const char *const[]){ "-Werror", settings[i], NULL },
					  diag);

		if (rc < 0)
			return -1;
		if (rc)
			flagfile_add(out, settings[i], SPAN(""), "");
	}
	return 0;
}

static int write_advice(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	enum gcc_format format = major_version(cc) == 11 ? GCC_FORMAT_WORDS : GCC_FORMAT_BYTES;
	struct buffer profile = { 0 };
	int rc = gcc_profile_write(advice, format, &profile, diag);

	if (rc == 0)
		rc = flagfile_attach(out, "-fauto-profile=", buffer_span(&profile), diag);
	buffer_free(&profile);
	return rc < 0 ? -1 : add_settings(cc, out, diag);
}

const struct backend gcc_backend = {
	.name = "GCC 11 or 12",
	.recognises = recognises,
	.decode = no_discriminator,
	.recording_flags = recording_flags,
	.write = write_advice,
};
