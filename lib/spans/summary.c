#include "spans/summary_rows.h"

struct summary_thread {
	uint32_t label; /* 0 until it is needed */
	uint32_t origin;
};

static int too_large(struct diag *diag)
{
	return diag_set(diag, "the counts or times add up to more than 63 bits hold");
}

/* What an input gives its rows: the same for all, unless they are by input. */
static uint32_t input_label(const struct summary *s)
{
	return summary_is_by(s, FACET_INPUT) ? s->input_name : 0;
}

static int label_thread(struct summary *s, const struct span_thread *thread,
			struct summary_thread *out, struct diag *diag)
{
	struct buffer text = { 0 };
	uint64_t origin;
	int rc;

	buffer_printf(&text, "%s%02" PRIu32 "%s", thread->is_async ? "async" : "thread",
		      thread->number, thread->name != 0 ? " " : "");
	buffer_add(&text, span_model_string(&s->model, thread->name));
	rc = buffer_check(&text, diag);
	if (rc == 0)
		rc = span_model_add_string(&s->model, buffer_span(&text), &out->label, diag);
	buffer_free(&text);
	origin = pair_of(out->label, input_label(s));
	return rc < 0 ? -1 : strtab_add(&s->origins, BYTES_OF(origin), &out->origin, diag);
}

/* Returns NULL with *diag set on failure. */
static const struct summary_thread *find_thread(struct summary *s, const struct span_thread *thread,
						struct diag *diag)
{
	struct summary_thread *found;

	if (thread->number >= s->threads.len &&
	    vec_resize(&s->threads, (size_t)thread->number + 1, diag) < 0)
		return NULL;
	found = &s->threads.at[thread->number];
	return found->label == 0 && label_thread(s, thread, found, diag) < 0 ? NULL : found;
}

int summary_label_span(struct summary *s, const struct timed_span *span,
		       uint32_t labels[MAX_FACETS], struct diag *diag)
{
	uint32_t of_kind[] = { [FACET_NAME] = span->name,
			       [FACET_PATH] = span->node,
			       [FACET_INPUT] = s->input_name,
			       [FACET_KEY] = NO_ID };

	if (summary_is_by(s, FACET_THREAD)) {
		const struct summary_thread *thread = find_thread(s, span->thread, diag);

		if (!thread)
			return -1;
		of_kind[FACET_THREAD] = thread->label;
	}
	for (size_t i = 0; i < s->options.facet_count; i++)
		labels[i] = of_kind[s->options.facets[i].kind];
	return 0;
}

int summary_add_row(struct summary *s, const uint32_t labels[MAX_FACETS], struct diag *diag)
{
	size_t count = s->options.facet_count;

	if (vec_reserve(&s->labels, count, diag) < 0 ||
	    vec_resize(&s->sums, s->sums.len + s->slot_count, diag) < 0)
		return -1;
	memcpy(s->labels.at + s->labels.len, labels, count * sizeof *labels);
	s->labels.len += count;
	return vec_push(&s->rows, ((struct summary_row){ 0 }), diag);
}

static inline int find_plain_row(struct summary *s, const struct timed_span *span, uint32_t *row,
				 struct diag *diag)
{
	uint32_t scope = summary_is_by(s, FACET_PATH)	? span->node
			 : summary_is_by(s, FACET_NAME) ? span->name
							: 0;
	uint32_t origin = input_label(s), labels[MAX_FACETS];
	int rc;

	if (summary_is_by(s, FACET_THREAD)) {
		const struct summary_thread *thread = find_thread(s, span->thread, diag);

		if (!thread)
			return -1;
		origin = thread->origin;
	}
	rc = pair_ids_add(&s->plain_rows, scope, origin, row, diag);
	if (rc <= 0)
		return rc;
	return summary_label_span(s, span, labels, diag) < 0 ? -1
							     : summary_add_row(s, labels, diag);
}

int summary_add_to_row(struct summary *s, uint32_t row, const struct timed_span *span,
		       int64_t weighted[MEASURES], struct diag *diag)
{
	bool counts = !span->is_recursive || summary_is_by(s, FACET_PATH) || s->keys;
	struct summary_row *calls = &s->rows.at[row];

	calls->is_weighted |= span->weight > 1;
	if (__builtin_add_overflow(calls->count, span->weight, &calls->count))
		return too_large(diag);
	for (unsigned left = span->measures & s->options.measures; left != 0; left &= left - 1) {
		int m = __builtin_ctz(left);
		struct summary_sums *sums = summary_sums_of(s, row, m);

		if (__builtin_mul_overflow(span->inclusive[m], span->weight, &weighted[m]) ||
		    __builtin_add_overflow(sums->sum, weighted[m], &sums->sum))
			return too_large(diag);
		sums->total += counts ? weighted[m] : 0;
		if (s->options.keep_values &&
		    spread_add(&sums->values, (uint64_t)span->inclusive[m], span->weight, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	int64_t weighted[MEASURES];
	uint32_t row;

	if (find_plain_row(s, span, &row, diag) < 0)
		return -1;
	return summary_add_to_row(s, row, span, weighted, diag);
}

int summary_add_to_whole(struct summary *s, const struct path_total *total, struct diag *diag)
{
	for (int m = 0; m < MEASURES; m++)
		if (__builtin_add_overflow(s->whole[m], total->exclusive[m], &s->whole[m]))
			return too_large(diag);
	return !s->model.nodes.at[total->node].is_key_value;
}

static int add_total(struct span_sink *sink, const struct path_total *total, struct diag *diag)
{
	struct timed_span span = { .thread = total->thread,
				   .node = total->node,
				   .name = total->name };
	struct summary *s = (struct summary *)sink;
	int rc = summary_add_to_whole(s, total, diag);
	uint32_t row;

	if (rc <= 0)
		return rc;
	if (find_plain_row(s, &span, &row, diag) < 0)
		return -1;
	for (unsigned left = s->options.measures; left != 0; left &= left - 1) {
		int m = __builtin_ctz(left);
		struct summary_sums *sums = summary_sums_of(s, row, m);

		sums->exclusive += total->exclusive[m];
		sums->exclusive_is_estimate |= total->moved[m] != 0;
	}
	return 0;
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;

	(void)diag;
	s->measures |= input->measures;
	s->span_count += input->span_count;
	s->input_count++;
	s->threads.len = 0;
	summary_keys_end_input(s->keys);
	return 0;
}

int summary_init(struct summary *s, const struct summary_options *options, struct diag *diag)
{
	*s = (struct summary){ .sink = { .model = &s->model,
					 .add_span = add_span,
					 .add_total = add_total,
					 .end_input = end_input },
			       .options = *options };
	for (size_t i = 0; i < options->facet_count; i++)
		s->kinds |= 1U << options->facets[i].kind;
	for (int m = 0; m < MEASURES; m++)
		if (options->measures >> m & 1)
			s->slots[m] = s->slot_count++;
	if (span_model_init(&s->model, diag) < 0)
		return -1;
	return summary_is_by(s, FACET_KEY) ? summary_keys_start(s, diag) : 0;
}

int summary_start_input(struct summary *s, struct span name, struct diag *diag)
{
	return span_model_add_string(&s->model, name, &s->input_name, diag);
}

/* Fills the text from its end, since a node knows only its parent. */
static void add_path(const struct span_model *model, uint32_t leaf, struct span separator,
		     struct buffer *out)
{
	const struct span_node *nodes = model->nodes.at;
	size_t size = (nodes[leaf].depth - 1) * separator.len;
	char *text;

	for (uint32_t node = leaf; node != 0; node = nodes[node].parent)
		size += span_model_string(model, nodes[node].name).len;
	text = buffer_extend(out, size);
	for (uint32_t node = leaf; text && node != 0; node = nodes[node].parent) {
		struct span name = span_model_string(model, nodes[node].name);

		size -= name.len;
		memcpy(text + size, name.ptr, name.len);
		if (nodes[node].parent == 0)
			break;
		size -= separator.len;
		memcpy(text + size, separator.ptr, separator.len);
	}
}

static uint32_t label_at(const struct summary *s, size_t row, size_t facet)
{
	return s->labels.at[row * s->options.facet_count + facet];
}

bool summary_has_label(const struct summary *s, size_t row)
{
	for (size_t facet = 0; facet < s->options.facet_count; facet++)
		if (label_at(s, row, facet) != NO_ID)
			return true;
	return false;
}

bool summary_add_label(const struct summary *s, size_t row, size_t facet, struct span separator,
		       struct buffer *out)
{
	uint32_t label = label_at(s, row, facet);

	if (label == NO_ID)
		return false;
	if (s->options.facets[facet].kind == FACET_PATH)
		add_path(&s->model, label, separator, out);
	else
		buffer_add(out, span_model_string(&s->model, label));
	return true;
}

void summary_free(struct summary *s)
{
	for (size_t i = 0; i < s->sums.len; i++)
		spread_free(&s->sums.at[i].values);
	summary_keys_free(s->keys);
	vec_free(&s->rows);
	vec_free(&s->sums);
	vec_free(&s->labels);
	vec_free(&s->threads);
	strtab_free(&s->origins);
	pair_ids_free(&s->plain_rows);
	span_model_free(&s->model);
}
