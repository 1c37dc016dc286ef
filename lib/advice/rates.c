#include "advice/rates.h"

/* A function's first lines, up to this many bytes, are taken to run once for each call. */
#define OPENING_BYTES 32
/* A call that was seen only in mid-stack counts as a sample in a body of this size. */
#define UNSAMPLED_BODY_BYTES 64
/* In one body, this many samples weigh as much as the function's habits in all others. */
#define PRIOR_SAMPLES 20

/* Samples for each byte, with one sample added, as the opening may have had none by chance. */
static double opening_density(const struct evidence *e, uint32_t id)
{
	const struct code_function *function = &e->code->functions.at[id];
	double samples = 1, bytes = 0;

	for (uint32_t i = function->first_line; i < function->end_line && bytes < OPENING_BYTES;
	     i++) {
		samples += e->lines.at[i].self;
		bytes += e->code->lines.at[i].bytes;
	}
	return samples / MAX(bytes, 2 * INSTRUCTION_BYTES);
}

double rate_of_entry(const struct evidence *e, const struct call_path *path)
{
	double density = MIN(path->total, 2) / UNSAMPLED_BODY_BYTES;

	/* An inlined callee that was edited since has samples, but no lines to weigh them by. */
	if (path->function == NO_ID && path->was_inlined)
		density = MAX(density, path->self / UNSAMPLED_BODY_BYTES);
	if (path->function != NO_ID && path->self > 0) {
		const struct function_evidence *function = &e->functions.at[path->function];
		double mean = function->self / MAX(function->sampled_bytes, 2 * INSTRUCTION_BYTES);
		/* Loops raise the mean. The opening is free of them, but has few samples. */
		double entries = MIN(mean, 2 * opening_density(e, path->function));

		density = MAX(density, entries * path->self / function->self);
	}
	return density / e->samples;
}

double rate_of_line(const struct evidence *e, const struct call_paths *paths, uint32_t body,
		    uint32_t line)
{
	const struct call_path *path = &paths->all.at[body];
	const struct line_evidence *everywhere = &e->lines.at[line];
	double here = paths_line_samples(paths, body, line);
	double usual, share;

	if (everywhere->self == 0)
		return 0;
	/* A call that a well-sampled body never makes is cold, whatever other copies do. */
	if (everywhere->calls && here == 0 && path->total >= PRIOR_SAMPLES)
		return 0;
	usual = everywhere->self / e->functions.at[path->function].self;
	share = (here + PRIOR_SAMPLES * usual) / (path->self + PRIOR_SAMPLES);
	return share * MAX(path->self, 1) / MAX(e->code->lines.at[line].bytes, INSTRUCTION_BYTES) /
	       e->samples;
}
