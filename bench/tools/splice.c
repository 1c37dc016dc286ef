/* splice: grows a real profile into a large one, by joining its stacks at frames that they share.
 */
#include "base/random.h"
#include "base/sort.h"
#include "cli.h"
#include "formats/formats.h"
#include "formats/pprof/write.h"
#include "io/output.h"
#include "profile/calltree.h"

static const char usage[] =
	"usage: splice PROFILE SAMPLES NODES SEED > OUT.pb\n"
	"With NODES 0, the stacks are drawn from PROFILE whole, each at most once.\n";

enum { MAX_DEPTH = 128, SHORT_TAIL = 2, MOST_TRIES = 20 };

struct splicer {
	struct sink sink;
	struct pprof_writer writer;
	struct calltree tree; /* of what was written, to count its nodes */
	u32_vec frames;	      /* stacks, each followed by NO_ID: the real ones, then the new */
	u32_vec starts;	      /* of each stack */
	u64_vec places;	      /* pairs of a frame and its position in a real stack, sorted */
	VEC(struct sample_value) values; /* those of the first real sample serve for all */
	uint64_t samples, nodes, seed;
};

static int keep_stack(struct splicer *s, const struct sample *sample, struct diag *diag)
{
	if (vec_push(&s->starts, (uint32_t)s->frames.len, diag) < 0)
		return -1;
	for (size_t i = 0; i <= sample->depth; i++)
		if (vec_push(&s->frames, i < sample->depth ? sample->frames[i] : NO_ID, diag) < 0)
			return -1;
	return 0;
}

static int add_real_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct splicer *s = (struct splicer *)sink;

	for (size_t i = s->values.len; i < sample->value_count; i++)
		if (vec_push(&s->values, sample->values[i], diag) < 0)
			return -1;
	if (sample->depth == 0 || sample->depth > MAX_DEPTH / 2)
		return 0;
	for (size_t i = 0; i < sample->depth; i++)
		if (vec_push(&s->places, pair_of(sample->frames[i], (uint32_t)(s->frames.len + i)),
			     diag) < 0)
			return -1;
	return keep_stack(s, sample, diag);
}

static size_t length_from(const uint32_t *frames)
{
	size_t len = 0;

	while (frames[len] != NO_ID)
		len++;
	return len;
}

/* The head of any stack so far, then what follows its last frame somewhere in a real stack. */
static size_t draw_stack(struct splicer *s, size_t longest_tail, uint32_t *out)
{
	for (;;) {
		const uint32_t *head =
			s->frames.at +
			s->starts.at[random_below(&s->seed, (uint32_t)s->starts.len)];
		size_t cut = random_below(&s->seed, (uint32_t)length_from(head));
		size_t first = lower_bound_u64(s->places.at, s->places.len, pair_of(head[cut], 0));
		size_t end =
			lower_bound_u64(s->places.at, s->places.len, pair_of(head[cut] + 1, 0));
		uint64_t place =
			s->places.at[first + random_below(&s->seed, (uint32_t)(end - first))];
		const uint32_t *tail = s->frames.at + pair_low(place);
		size_t tail_len = length_from(tail);

		if (tail_len > longest_tail || cut + tail_len > MAX_DEPTH)
			continue;
		memcpy(out, head, cut * sizeof *out);
		memcpy(out + cut, tail, tail_len * sizeof *out);
		return cut + tail_len;
	}
}

/* What one more host that runs the same program would have recorded. */
static int write_drawn_samples(struct splicer *s, struct sample sample, struct diag *diag)
{
	for (uint64_t i = 0; i < s->samples && s->starts.len > 0; i++) {
		uint32_t *start = s->starts.at + random_below(&s->seed, (uint32_t)s->starts.len);

		sample.frames = s->frames.at + *start;
		sample.depth = length_from(sample.frames);
		*start = s->starts.at[--s->starts.len];
		if (s->writer.sink.add_sample(&s->writer.sink, &sample, diag) < 0)
			return -1;
	}
	return 0;
}

static int write_new_samples(struct sink *sink, const struct recording *recording,
			     struct diag *diag)
{
	struct splicer *s = (struct splicer *)sink;
	uint32_t frames[MAX_DEPTH];
	struct sample sample = { .frames = frames,
				 .values = s->values.at,
				 .value_count = s->values.len };
	u64_vec scratch = { 0 };
	int rc = sort_u64(s->places.at, s->places.len, 0, &scratch, diag);

	vec_free(&scratch);
	if (rc < 0 || s->starts.len == 0)
		return rc < 0 ? -1 : diag_set(diag, "there are no stacks to splice");
	if (s->nodes == 0 && write_drawn_samples(s, sample, diag) < 0)
		return -1;
	for (uint64_t i = 0; s->nodes > 0 && i < s->samples; i++) {
		bool too_many_nodes = s->tree.parents.len * s->samples > s->nodes * i;
		size_t known = s->tree.stack_nodes.len;

		/* A stack that was drawn before would be too easy, so it is drawn again. */
		for (int tries = 0; tries < MOST_TRIES && s->tree.stack_nodes.len == known;
		     tries++) {
			sample.depth =
				draw_stack(s, too_many_nodes ? SHORT_TAIL : MAX_DEPTH, frames);
			if (calltree_add_sample(&s->tree, &sample, diag) < 0 ||
			    calltree_flush(&s->tree, diag) < 0)
				return -1;
		}
		if (keep_stack(s, &sample, diag) < 0 ||
		    s->writer.sink.add_sample(&s->writer.sink, &sample, diag) < 0)
			return -1;
	}
	return s->writer.sink.end_input(&s->writer.sink, recording, diag);
}

int main(int argc, char **argv)
{
	static struct profile profile;
	static struct splicer s = { .sink = { &profile, add_real_sample, write_new_samples } };
	struct diag diag;

	cli_start("splice", usage, &diag);
	if (argc != 5)
		cli_usage_error("four arguments are needed");
	s.samples = cli_number("SAMPLES", argv[2], 1, 10000000);
	s.nodes = cli_number("NODES", argv[3], 0, UINT32_MAX);
	s.seed = cli_number("SEED", argv[4], 0, UINT32_MAX) << 32;
	pprof_writer_init(&s.writer, &profile);
	if (profile_init(&profile, &diag) < 0 ||
	    format_read_files(argv + 1, 1, &(struct read_options){ 0 }, &s.sink, &diag) < 0)
		return cli_finish(-1, &diag);
	return cli_finish(output_save(NULL, buffer_span(&s.writer.message), OUTPUT_BINARY, &diag),
			  &diag);
}
