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

static const char recording_flags[] = "-g\n"
				      "-fno-omit-frame-pointer\n"
				      "-mno-omit-leaf-frame-pointer\n";

static const char *const usual_names[] = { "gcc", "g++", NULL };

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

/* GCC measures how many instructions the caller gains, after a first look at the callee's size. */
static void list_limits(uint32_t threshold, struct flag_list *out)
{
	static const struct {
		const char *name;
		uint32_t usual;
	} limits[] = { { "max-inline-insns-size", 0 },
		       { "max-inline-insns-auto", 15 },
		       { "max-inline-insns-single", 70 } };
	uint32_t growth = threshold > CALL_BYTES ? (threshold - CALL_BYTES) / INSTRUCTION_BYTES : 0;

	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (growth > limits[i].usual)
			buffer_printf(&out->lines, "--param=%s=%" PRIu32 "\n", limits[i].name,
				      growth);
}

static void list_flags(const struct policy *policy, struct flag_list *out)
{
	out->before = "-Werror";
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		buffer_printf(&out->lines, "%s\n", settings[i]);
	for (size_t i = 0; policy->goal == GOAL_SIZE && i < COUNT_OF(size_settings); i++)
		buffer_printf(&out->lines, "%s\n", size_settings[i]);
	list_limits(policy->threshold, out);
}

static int add_settings(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	struct flag_list flags = { 0 };
	struct span rest, flag;
	int rc;

	list_flags(&advice->policy, &flags);
	rc = compiler_sift(cc, &flags, diag);
	for (rest = buffer_span(&flags.lines); span_next_line(&rest, &flag);)
		if (compiler_accepts(cc, flag))
			flagfile_add(out, "", flag, "");
	buffer_free(&flags.lines);
	return rc < 0 ? -1 : 0;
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
	.usual_names = usual_names,
	.list_flags = list_flags,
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
	.usual_names = usual_names,
	.list_flags = list_flags,
	.demands = &native_demands,
	.decide = policy_apply,
	.write = write_advice,
};
