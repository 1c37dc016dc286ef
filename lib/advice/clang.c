/* clang.c: the back end for Clang: a sample profile, the inliner's limits, and size attributes. */
#include "advice/backend.h"
#include "advice/clang_profile.h"

#define TEXT(token) #token
#define TEXT_OF(macro) TEXT(macro)

/* The first with --start-no-unused-arguments, without which the flags fail a -Werror link. */
#define OLDEST_CLANG 14
/* Only tried, in place of those that add_attributes writes. */
#define SOME_ATTRIBUTE "-force-attribute=f:minsize"

/* Options of LLVM itself come and go, so each is tried on the compiler before it is used. */
static const struct setting {
	const char *option[2]; /* by goal; NULL for none */
	bool is_needed;
} settings[] = {
#define ALWAYS(option) { option, option }
	{ ALWAYS(SOME_ATTRIBUTE), true },
	{ ALWAYS("-profile-summary-hot-count=" TEXT_OF(CLANG_HOT_COUNT)), true },
	/* For size nothing lies between hot and cold, as there the ordinary limits would hold. */
	{ { "-profile-summary-cold-count=999", "-profile-summary-cold-count=1" }, true },
	/* Timer samples are noisy: have the counts of the blocks made consistent. */
	{ ALWAYS("-sample-profile-use-profi"), false },
	{ ALWAYS("-enable-ext-tsp-block-placement"), false },
	/* Give each hot opcode of an interpreter a jump of its own, which predicts better. */
	{ { NULL, "-tail-dup-pred-size=1000" }, false },
	{ { NULL, "-tail-dup-succ-size=1000" }, false },
	{ { NULL, "-enable-dfa-jump-thread" }, false },
	/* What both arms of a branch do is done once, before or after them. */
	{ { "-hoist-common-insts", NULL }, false },
	{ { "-sink-common-insts", NULL }, false },
	/*
	 * A loop that is compiled for size may have no scalar tail, so the vectoriser would guard
	 * the store of each lane with a branch, which makes a small cold loop many times bigger.
	 */
	{ ALWAYS("-vectorize-num-stores-pred=0"), false },
	{ ALWAYS("-no-warn-sample-unused"), false },
#undef ALWAYS
};

/* -g, unlike -gline-tables-only, takes nothing from a level that the user chose. */
static const char recording_flags[] = "-g\n"
				      "-fdebug-info-for-profiling\n"
				      "-fno-omit-frame-pointer\n"
				      "-mno-omit-leaf-frame-pointer\n";

static bool recognises(struct compiler *cc)
{
	uint64_t major;

	return compiler_macro(cc, "__clang_major__", &major) && major >= OLDEST_CLANG;
}

/* The first of three numbers: a set low bit stands for 0, and bit 6 says that 12 bits follow. */
static uint32_t base_discriminator(uint32_t encoded)
{
	uint32_t low = encoded >> 1 & 0x1f;

	if (encoded & 1)
		return 0;
	return encoded & 0x40 ? (encoded >> 2 & 0xfe0) | low : low;
}

static void add_flag(struct flagfile *out, const char *flag)
{
	flagfile_add(out, flag, SPAN(""), "");
}

/*
 * The ordinary inliner runs after our paths are in, and knows no context. Where many paths are
 * lost it must do their work, and gets the limit of -O2.
 */
static int hot_limit(enum goal goal, bool is_patchy)
{
	return goal == GOAL_SPEED ? 500 : is_patchy ? 225 : 100;
}

static void list_options(const struct policy *policy, bool is_patchy, struct flag_list *out)
{
	out->before = "-mllvm";
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (settings[i].option[policy->goal])
			buffer_printf(&out->lines, "%s\n", settings[i].option[policy->goal]);
	/* The inliner charges 5 for an instruction. */
	buffer_printf(&out->lines, "-inline-cold-callsite-threshold=%" PRIu32 "\n",
		      policy->threshold * 5 / INSTRUCTION_BYTES);
	buffer_printf(&out->lines, "-hot-callsite-threshold=%d\n",
		      hot_limit(policy->goal, is_patchy));
}

static void list_flags(const struct policy *policy, struct flag_list *out)
{
	list_options(policy, false, out);
}

static int check_needed(const struct compiler *cc, enum goal goal, struct diag *diag)
{
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (settings[i].is_needed &&
		    !compiler_accepts(cc, span_of(settings[i].option[goal])))
			return diag_file(
				diag, cc->command,
				"this compiler is not supported, as it rejects `-mllvm %s`",
				settings[i].option[goal]);
	return 0;
}

static int add_settings(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	struct flag_list options = { 0 };
	struct span rest, option;
	int rc;

	list_options(&advice->policy, advice->evidence.is_patchy, &options);
	rc = compiler_sift(cc, &options, diag) < 0 ? -1
						   : check_needed(cc, advice->policy.goal, diag);
	for (rest = buffer_span(&options.lines); span_next_line(&rest, &option);) {
		if (!compiler_accepts(cc, option) || span_equal(option, SPAN(SOME_ATTRIBUTE)))
			continue;
		add_flag(out, "-mllvm");
		flagfile_add(out, "", option, "");
	}
	buffer_free(&options.lines);
	return rc;
}

static void add_attribute(struct flagfile *out, struct span name, const char *attribute)
{
	add_flag(out, "-mllvm");
	flagfile_add(out, "-force-attribute=", name, attribute);
}

/*
 * Cold functions are named one by one. -fprofile-sample-accurate would also take every function
 * for cold that the recorded binary never held.
 */
static void add_attributes(const struct advice *advice, struct flagfile *out)
{
	for (uint32_t i = 0; i < advice->heat.len; i++) {
		struct span name = strtab_get(&advice->code.names, i);

		if (advice->heat.at[i] == HEAT_HOT || !clang_can_name(name))
			continue;
		add_attribute(out, name, ":optsize");
		if (advice->heat.at[i] == HEAT_COLD)
			add_attribute(out, name, ":minsize");
	}
}

static int add_profile(const struct advice *advice, struct flagfile *out, struct diag *diag)
{
	struct buffer profile = { 0 };
	int rc = clang_profile_write(advice, &profile, diag);

	if (rc == 0)
		rc = flagfile_attach(out, "-fprofile-sample-use=", buffer_span(&profile),
				     OUTPUT_TEXT, diag);
	buffer_free(&profile);
	return rc;
}

static int write_advice(struct compiler *cc, const struct advice *advice, struct flagfile *out,
			struct diag *diag)
{
	add_flag(out, "--start-no-unused-arguments");
	/* Given a profile, Clang tracks lines by itself, so the debug level stays the user's. */
	add_flag(out, "-fdebug-info-for-profiling");
	if (add_settings(cc, advice, out, diag) < 0 || add_profile(advice, out, diag) < 0)
		return -1;
	add_attributes(advice, out);
	add_flag(out, "--end-no-unused-arguments");
	return 0;
}

const struct backend clang_backend = {
	.name = "Clang " TEXT_OF(OLDEST_CLANG) " or later",
	.recognises = recognises,
	.decode = base_discriminator,
	.recording_flags = recording_flags,
	.usual_names = (const char *const[]){ "clang", NULL },
	.list_flags = list_flags,
	.demands = &native_demands,
	.decide = policy_apply,
	.write = write_advice,
};
