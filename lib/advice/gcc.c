/* gcc.c: the back end for GCC: an AutoFDO profile, and flags that keep it from growing the code. */
#include <stdio.h>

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
	/* GCC 12 would inline a target unchecked. A later pass still makes calls direct. */
	"-fno-vpt",
	/* Without it, GCC 16 takes each function that the profile lacks for cold. */
	"-fprofile-partial-training",
	/* The early inliner follows a path by one call a round. */
	"--param=max-early-inliner-iterations=8",
};

static const char *const size_settings[] = {
	/* GCC raises its limits for each call that is hot, as is any that has a count. */
	"--param=inline-heuristics-hint-percent=100",
	/* GCC does it before it reads the counts, so in cold code too. */
	"-fno-partial-inlining",
	/* GCC still aligns the functions that it compiles for size. */
	"-fno-align-functions",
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

static bool is_early(struct compiler *cc)
{
	return major_version(cc) == 11 || major_version(cc) == 12;
}

static bool is_late(struct compiler *cc)
{
	return major_version(cc) >= 13 && major_version(cc) <= 16;
}

static enum gcc_format format_of(const struct compiler *cc)
{
	uint64_t major = major_version(cc);

	return major == 11 ? GCC_FORMAT_WORDS : major < 16 ? GCC_FORMAT_BYTES : GCC_FORMAT_SUMMARY;
}

/* Above the low byte, GCC 16 tells apart the copies that it made of a block. */
static uint32_t base_discriminator(uint32_t encoded)
{
	return encoded & 0xff;
}

static int add_known(struct compiler *cc, const char *const *flags, size_t count,
		     struct flagfile *out, struct diag *diag)
{
	bool accepted[COUNT_OF(settings)]; /* the longest list */

	if (compiler_sift(cc, "-Werror", flags, count, accepted, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (accepted[i])
			flagfile_add(out, flags[i], SPAN(""), "");
	return 0;
}

/* GCC measures how many instructions the caller gains, after a first look at the callee's size. */
static int add_threshold(struct compiler *cc, uint32_t bytes, struct flagfile *out,
			 struct diag *diag)
{
	static const char *const limits[] = { "max-inline-insns-size", "max-inline-insns-auto",
					      "max-inline-insns-single" };
	static const uint32_t defaults[] = { 0, 15, 70 };
	uint32_t growth = bytes > CALL_BYTES ? (bytes - CALL_BYTES) / INSTRUCTION_BYTES : 0;

	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		char flag[64];

		(void)snprintf(flag, sizeof flag, "--param=%s=%" PRIu32, limits[i], growth);
		if (growth > defaults[i] &&
		    add_known(cc, (const char *const[]){ flag }, 1, out, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_settings(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	if (add_known(cc, settings, COUNT_OF(settings), out, diag) < 0 ||
	    (advice->policy.goal == GOAL_SIZE &&
	     add_known(cc, size_settings, COUNT_OF(size_settings), out, diag) < 0))
		return -1;
	return add_threshold(cc, advice->policy.threshold, out, diag);
}

static int write_advice(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	struct buffer profile = { 0 };
	int rc = gcc_profile_write(advice, format_of(cc), &profile, diag);

	if (rc == 0)
		rc = flagfile_attach(out, "-fauto-profile=", buffer_span(&profile), OUTPUT_BINARY,
				     diag);
	buffer_free(&profile);
	return rc < 0 ? -1 : add_settings(cc, advice, out, diag);
}

const struct backend early_gcc_backend = {
	.name = "GCC 11 or 12",
	.recognises = is_early,
	.decode = code_no_discriminator, /* it knows a place by its line alone */
	.keeps_copies = true,
	.recording_flags = recording_flags,
	.demands = &native_demands,
	.decide = policy_apply,
	.write = write_advice,
};

const struct backend gcc_backend = {
	.name = "GCC 13 to 16",
	.recognises = is_late,
	.decode = base_discriminator,
	.keeps_copies = true,
	.recording_flags = recording_flags,
	.demands = &native_demands,
	.decide = policy_apply,
	.write = write_advice,
};
