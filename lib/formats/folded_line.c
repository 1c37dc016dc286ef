#include "formats/folded_line.h"

#include "base/simd.h"

bool folded_is_ignored(struct span line)
{
	line = span_trim(line);
	return line.len == 0 || (line.ptr[0] == '#' && (line.len == 1 || line.ptr[1] == ' '));
}

/* Frame names hold spaces, so only the last blank starts the weight. */
bool folded_split_weight(struct span line, struct span *stack, struct span *weight)
{
	size_t at;

	while (line.len > 0 && ascii_is_blank(line.ptr[line.len - 1]))
		line.len--;
	for (at = line.len; at > 0 && !ascii_is_blank(line.ptr[at - 1]); at--)
		;
	*stack = span_trim(span_head(line, at));
	*weight = span_from(line, at);
	return at > 0;
}

/* What is finer than FOLDED_PARTS rounds up, so that only a whole number has no parts. */
bool folded_parse_weight(struct span text, int64_t *whole, int64_t *parts)
{
	struct span fraction = SPAN("");
	int64_t step = FOLDED_PARTS;

	span_cut(text, '.', &text, &fraction);
	while (span_ends(fraction, SPAN("0")))
		fraction.len--;
	if ((fraction.len > 0 && !span_is_digits(fraction)) || !span_to_i64(text, whole))
		return false;
	for (*parts = 0; fraction.len > 0 && step > 1; fraction = span_from(fraction, 1))
		*parts += (fraction.ptr[0] - '0') * (step /= 10);
	*parts += fraction.len > 0;
	if (text.ptr[0] == '-')
		*parts = -*parts;
	return true;
}

bool folded_cut_number(struct span *line)
{
	struct span weight;
	int64_t whole, parts;

	return folded_split_weight(*line, line, &weight) &&
	       folded_parse_weight(weight, &whole, &parts);
}

/* A name may end in a number too, so it takes most of the first lines to make a diff. */
bool folded_looks_like_diff(struct span head)
{
	struct span line;
	int votes = 0;

	for (int seen = 0; seen < 100 && span_next_line(&head, &line);)
		if (!folded_is_ignored(line) && folded_cut_number(&line)) {
			votes += folded_cut_number(&line) ? 1 : -1;
			seen++;
		}
	return votes > 0;
}

static size_t common_prefix(struct span a, struct span b)
{
	size_t len = MIN(a.len, b.len), at = 0;

	while (at + SIMD_WIDTH <= len &&
	       simd_mask(simd_load(a.ptr + at) != simd_load(b.ptr + at)) == 0)
		at += SIMD_WIDTH;
	while (at < len && a.ptr[at] == b.ptr[at])
		at++;
	return at;
}

/* Takes them off *rest, which is the end of the stack. */
static int add_some_frames(struct folded_frames *r, struct profile *profile, struct span stack,
			   struct span *rest, struct diag *diag)
{
	struct span names[STRTAB_BATCH];
	size_t count = 0;

	if (vec_reserve(&r->frames, STRTAB_BATCH, diag) < 0 ||
	    vec_reserve(&r->frame_ends, STRTAB_BATCH, diag) < 0)
		return -1;
	for (; count < STRTAB_BATCH && span_next(rest, ';', &names[count]); count++)
		r->frame_ends.at[r->frames.len + count] =
			(uint32_t)(names[count].ptr + names[count].len - stack.ptr);
	if (profile_add_named_frames(profile, names, count, r->frames.at + r->frames.len, diag) < 0)
		return -1;
	r->frame_ends.len = r->frames.len += count;
	return sample_check_depth(r->frames.len, diag);
}

/* Folded files are mostly sorted, so most frames of a line are those of the line before. */
int folded_read_frames(struct folded_frames *r, struct profile *profile, struct span stack,
		       struct sample *sample, struct diag *diag)
{
	size_t common = common_prefix(stack, buffer_span(&r->previous));
	struct span rest;

	while (r->frames.len > 0 && vec_last(&r->frame_ends) >= common)
		r->frame_ends.len = --r->frames.len;
	sample->shared = r->frames.len;
	rest = span_from(stack, r->frames.len > 0 ? vec_last(&r->frame_ends) + 1 : 0);
	while (rest.len > 0)
		if (add_some_frames(r, profile, stack, &rest, diag) < 0)
			return -1;
	sample->frames = r->frames.at;
	sample->depth = r->frames.len;
	r->previous.len = common;
	buffer_add(&r->previous, span_from(stack, common));
	return buffer_check(&r->previous, diag);
}

void folded_frames_free(struct folded_frames *r)
{
	buffer_free(&r->previous);
	vec_free(&r->frames);
	vec_free(&r->frame_ends);
}
