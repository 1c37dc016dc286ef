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
	/* Without it, GCC 16 takes each function that the profile lacks for cold. */
	"-fprofile-partial-training",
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

static bool is_early(const struct compiler *cc)
{
	return major_version(cc) == 11 || major_version(cc) == 12;
}

static bool is_late(const struct compiler *cc)
{
	return major_version(cc) >= 13 && major_version(cc) <= 16;
}

static enum gcc_format format_of(const struct compiler *cc)
{
	uint64_t major = major_version(cc);

	return major == 11 ? GCC_FORMAT_WORDS : major < 16 ? GCC_FORMAT_BYTES : GCC_FORMAT_SUMMARY;
}

/* Before version 13, GCC knows a place by its line alone. */
static uint32_t no_discriminator(uint32_t encoded)
{
	(void)encoded;
	return 0;
}

/* Above the low byte, GCC 16 tells apart the copies that it made of a block. */
static uint32_t base_discriminator(uint32_t encoded)
{
	return encoded & 0xff;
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
	struct buffer profile = { 0 };
	int rc = gcc_profile_write(advice, format_of(cc), &profile, diag);

	if (rc == 0)
		rc = flagfile_attach(out, "-fauto-profile=", buffer_span(&profile), diag);
	buffer_free(&profile);
	return rc < 0 ? -1 : add_settings(cc, out, diag);
}

const struct backend early_gcc_backend = {
	.name = "GCC 11 or 12",
	.recognises = is_early,
	.decode = no_discriminator,
	.recording_flags = recording_flags,
	.write = write_advice,
};

const struct backend gcc_backend = {
	.name = "GCC 13 to 16",
	.recognises = is_late,
	.decode = base_discriminator,
	.recording_flags = recording_flags,
	.write = write_advice,
};
