#include "spans/summary.h"

#include "base/sort.h"

/* The spans of one path, on one thread, in one row. Only keys part a path, and need cells. */
struct cell {
	uint32_t row, next; /* the next cell of the path, or NO_ID */
	uint32_t lane;
	int64_t exclusive[MEASURES];
};

/* What recursive spans have added to a total, which a span around them will take back. */
struct claim {
	uint64_t serial;
	int64_t total[MEASURES];
};

/* The claims in one row on one thread; the latest last. */
typedef VEC(struct claim) lane;

struct open_span {
	uint64_t serial;	     /* counts the beginnings */
	uint32_t values[MAX_FACETS]; /* from its arguments, or inherited */
};

struct thread_state {
	uint32_t label; /* 0 until it is needed */
	VEC(struct open_span) open;
};

struct summary_scratch {
	VEC(struct thread_state) threads;
	VEC(struct cell) cells;
	VEC(lane) lanes;
	struct map plain_rows; /* without keys: by thread and by name or node, where those matter */
	uint32_t spare_count, spare; /* a list of cells whose thread has ended */
	struct map first_cells;	     /* by thread and node */
	struct map keyed_cells;	     /* by first cell and row */
	struct map lane_ids;	     /* by thread and row */
	uint64_t serial;
};

static int too_large(struct diag *diag)
{
	return diag_set(diag, "the counts or times add up to more than 63 bits hold");
}

static struct thread_state *thread_state(struct summary *s, const struct span_thread *thread,
					 struct diag *diag)
{
	struct summary_scratch *w = s->scratch;

	if (thread->number >= w->threads.len &&
	    vec_resize(&w->threads, (size_t)thread->number + 1, diag) < 0)
		return NULL;
	return &w->threads.at[thread->number];
}

static int label_thread(struct summary *s, const struct span_thread *thread, uint32_t *label,
			struct diag *diag)
{
	struct thread_state *state = thread_state(s, thread, diag);
	struct buffer text = { 0 };
	int rc = state ? 0 : -1;

	if (state && state->label == 0) {
		buffer_printf(&text, "%s%02" PRIu32 "%s", thread->is_async ? "async" : "thread",
			      thread->number, thread->name != 0 ? " " : "");
		buffer_add(&text, span_model_string(&s->model, thread->name));
		rc = buffer_check(&text, diag);
		if (rc == 0)
			rc = span_model_add_string(&s->model, buffer_span(&text), &state->label,
						   diag);
		buffer_free(&text);
	}
	*label = state ? state->label : 0;
	return rc;
}

/* A span that gives one key several values belongs to none of them, though its children do. */
static uint32_t value_of_key(const struct timed_span *span, uint32_t key)
{
	size_t outer = span->key_value_count - span->own_key_values;
	uint32_t own = NO_ID;

	for (size_t i = span->key_value_count; i-- > outer;) {
		if (span->key_values[i].key != key)
			continue;
		if (own != NO_ID && own != span->key_values[i].value) {
			own = NO_ID;
			break;
		}
		own = span->key_values[i].value;
	}
	for (size_t i = outer; own == NO_ID && i-- > 0;)
		if (span->key_values[i].key == key)
			return span->key_values[i].value;
	return own;
}

/* `open` may be NULL. */
static int find_row(struct summary *s, const struct timed_span *span, const struct open_span *open,
		    uint32_t *row, struct diag *diag)
{
	uint32_t labels[MAX_FACETS];
	size_t count = s->options.facet_count;
	int rc;

	for (size_t i = 0; i < count; i++) {
		enum facet_kind kind = s->options.facets[i].kind;

		labels[i] = kind == FACET_NAME	 ? span->name
			    : kind == FACET_PATH ? span->node
						 : s->input_name;
		if (kind == FACET_THREAD && label_thread(s, span->thread, &labels[i], diag) < 0)
			return -1;
		if (kind != FACET_KEY)
			continue;
		labels[i] = s->keys[i].value == 0 ? value_of_key(span, s->keys[i].key) : NO_ID;
		if (labels[i] == NO_ID && open)
			labels[i] = open->values[i];
		s->has_key[i] |= labels[i] != NO_ID;
	}
	rc = strtab_add(&s->labels, (struct span){ (const char *)labels, count * sizeof *labels },
			row, diag);
	return rc > 0 ? vec_resize(&s->rows, s->rows.len + 1, diag) : rc;
}

/* Without keys, few things decide the row, and this small map stays in the cache. */
static inline struct summary_row *find_plain_row(struct summary *s, const struct timed_span *span,
						 struct diag *diag)
{
	uint64_t key = pair_of(s->uses_threads ? span->thread->number : 0,
			       s->uses_paths ? span->node : span->name);
	uint32_t row = map_get(&s->scratch->plain_rows, key);

	if (row == NO_ID && (find_row(s, span, NULL, &row, diag) < 0 ||
			     map_put(&s->scratch->plain_rows, key, row, diag) < 0))
		return NULL;
	return &s->rows.at[row];
}

/* `first` is the path's first cell, or NO_ID if this will be it. */
static struct cell *add_cell(struct summary_scratch *w, uint64_t path, uint32_t first, uint32_t row,
			     struct diag *diag)
{
	struct cell cell = { row, first == NO_ID ? NO_ID : w->cells.at[first].next, NO_ID, { 0 } };
	uint32_t id = w->spare_count > 0 ? w->spare : (uint32_t)w->cells.len;

	if (w->spare_count > 0) {
		w->spare_count--;
		w->spare = w->cells.at[id].next;
		w->cells.at[id] = cell;
	} else if (vec_push(&w->cells, cell, diag) < 0) {
		return NULL;
	}
	if (first == NO_ID)
		return map_put(&w->first_cells, path, id, diag) < 0 ? NULL : &w->cells.at[id];
	w->cells.at[first].next = id;
	return map_put(&w->keyed_cells, pair_of(first, row), id, diag) < 0 ? NULL
									   : &w->cells.at[id];
}

static struct cell *find_cell(struct summary *s, const struct timed_span *span,
			      const struct open_span *open, struct diag *diag)
{
	struct summary_scratch *w = s->scratch;
	uint64_t path = pair_of(span->thread->number, span->node);
	uint32_t first = map_get(&w->first_cells, path), id = first, row;

	if (find_row(s, span, open, &row, diag) < 0)
		return NULL;
	if (first != NO_ID && w->cells.at[first].row != row)
		id = map_get(&w->keyed_cells, pair_of(first, row));
	return id != NO_ID ? &w->cells.at[id] : add_cell(w, path, first, row, diag);
}

static int begin_span(struct span_sink *sink, const struct span_thread *thread, uint32_t name,
		      const struct span_pair *arguments, size_t count, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct thread_state *state = thread_state(s, thread, diag);
	struct open_span open;

	if (!state)
		return -1;
	if (state->open.len > 0)
		open = vec_last(&state->open);
	else
		memset(&open, 0xff, sizeof open);
	open.serial = ++s->scratch->serial;
	for (size_t i = 0; i < s->options.facet_count; i++) {
		if (s->keys[i].value != 0 && s->keys[i].value != name)
			continue;
		for (size_t j = 0; j < count; j++)
			if (arguments[j].key == s->keys[i].key)
				open.values[i] = arguments[j].value;
	}
	return vec_push(&state->open, open, diag);
}

static lane *find_lane(struct summary_scratch *w, struct cell *cell, uint32_t thread,
		       struct diag *diag)
{
	if (cell->lane == NO_ID)
		cell->lane = map_get(&w->lane_ids, pair_of(thread, cell->row));
	if (cell->lane == NO_ID) {
		cell->lane = (uint32_t)w->lanes.len;
		if (vec_resize(&w->lanes, w->lanes.len + 1, diag) < 0 ||
		    map_put(&w->lane_ids, pair_of(thread, cell->row), cell->lane, diag) < 0)
			return NULL;
	}
	return &w->lanes.at[cell->lane];
}

/*
 * A key can put a recursive span in another row than the span around it, whose row is known only
 * when it ends. So each span counts at first, and is taken back by one around it in the same row.
 */
static int settle_claims(struct summary *s, struct cell *cell, const struct timed_span *span,
			 struct claim claim, struct diag *diag)
{
	struct summary_row *row = &s->rows.at[cell->row];
	lane *claims = find_lane(s->scratch, cell, span->thread->number, diag);

	if (!claims)
		return -1;
	for (; claims->len > 0 && vec_last(claims).serial > claim.serial; claims->len--)
		for (int m = 0; m < MEASURES; m++)
			row->of[m].total -= vec_last(claims).total[m];
	if (span->is_recursive)
		return vec_push(claims, claim, diag);
	claims->len = 0;
	return 0;
}

static bool has_facet(const struct summary *s, enum facet_kind kind)
{
	for (size_t i = 0; i < s->options.facet_count; i++)
		if (s->options.facets[i].kind == kind)
			return true;
	return false;
}

/* `weighted` gets the inclusive values times the weight. */
static inline int add_to_row(const struct summary *s, struct summary_row *row,
			     const struct timed_span *span, int64_t weighted[MEASURES],
			     struct diag *diag)
{
	bool counts = !span->is_recursive || s->uses_paths || s->uses_keys;

	row->is_weighted |= span->weight > 1;
	if (__builtin_add_overflow(row->count, span->weight, &row->count))
		return too_large(diag);
	for (unsigned left = span->measures & s->options.measures; left != 0; left &= left - 1) {
		int m = __builtin_ctz(left);
		struct summary_sums *sums = &row->of[m];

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

static int add_plain_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct summary_row *row = find_plain_row(s, span, diag);
	int64_t weighted[MEASURES];

	return row ? add_to_row(s, row, span, weighted, diag) : -1;
}

static int add_keyed_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct thread_state *state = &s->scratch->threads.at[span->thread->number];
	const struct open_span *open = &state->open.at[--state->open.len];
	struct cell *cell = find_cell(s, span, open, diag);
	struct claim claim = { .serial = open->serial };

	if (!cell || add_to_row(s, &s->rows.at[cell->row], span, claim.total, diag) < 0)
		return -1;
	for (int m = 0; m < MEASURES; m++)
		cell->exclusive[m] += span->exclusive[m];
	return s->settles_claims ? settle_claims(s, cell, span, claim, diag) : 0;
}

/* Returns 1 for the path of a scope, 0 for that of a key-value, which has no time, or -1. */
static int add_to_whole(struct summary *s, const struct path_total *total, struct diag *diag)
{
	for (int m = 0; m < MEASURES; m++)
		if (__builtin_add_overflow(s->whole[m], total->exclusive[m], &s->whole[m]))
			return too_large(diag);
	return !s->model.nodes.at[total->node].is_key_value;
}

static int add_plain_total(struct span_sink *sink, const struct path_total *total,
			   struct diag *diag)
{
	struct timed_span span = { .thread = total->thread,
				   .node = total->node,
				   .name = total->name };
	struct summary *s = (struct summary *)sink;
	int rc = add_to_whole(s, total, diag);
	struct summary_row *row;

	if (rc <= 0)
		return rc;
	row = find_plain_row(s, &span, diag);
	for (int m = 0; row && m < MEASURES; m++) {
		row->of[m].exclusive += total->exclusive[m];
		row->of[m].exclusive_is_estimate |= total->moved[m] != 0;
	}
	return row ? 0 : -1;
}

/* Gives the path's exclusive value to its cells, in proportion to what was measured in each. */
static void share_out(struct summary *s, uint32_t first, const struct path_total *total, int m)
{
	const struct cell *cells = s->scratch->cells.at;
	int64_t measured = total->exclusive[m] - total->moved[m], left = total->exclusive[m];

	for (uint32_t id = first; id != NO_ID; id = cells[id].next) {
		struct summary_sums *sums = &s->rows.at[cells[id].row].of[m];
		int64_t own = cells[id].exclusive[m], part = left;

		if (own < measured)
			part = (int64_t)(__extension__(__int128) left * own / measured);
		sums->exclusive += part;
		sums->exclusive_is_estimate |= part != own;
		measured -= own;
		left -= part;
	}
}

static int add_keyed_total(struct span_sink *sink, const struct path_total *total,
			   struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct summary_scratch *w = s->scratch;
	uint64_t path = pair_of(total->thread->number, total->node);
	uint32_t first = map_get(&w->first_cells, path);
	int rc = add_to_whole(s, total, diag);

	if (rc <= 0)
		return rc;
	for (int m = 0; m < MEASURES; m++)
		share_out(s, first, total, m);
	map_remove(&w->first_cells, path);
	for (uint32_t id = first, next; id != NO_ID; id = next) {
		map_remove(&w->keyed_cells, pair_of(first, w->cells.at[id].row));
		next = w->cells.at[id].next;
		w->cells.at[id].next = w->spare;
		w->spare = id;
		w->spare_count++;
	}
	return 0;
}

static void clear_scratch(struct summary_scratch *w)
{
	for (size_t i = 0; i < w->threads.len; i++)
		vec_free(&w->threads.at[i].open);
	for (size_t i = 0; i < w->lanes.len; i++)
		vec_free(&w->lanes.at[i]);
	vec_free(&w->threads);
	vec_free(&w->cells);
	vec_free(&w->lanes);
	w->spare_count = 0;
	map_free(&w->plain_rows);
	map_free(&w->first_cells);
	map_free(&w->keyed_cells);
	map_free(&w->lane_ids);
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;

	(void)diag;
	s->measures |= input->measures;
	s->span_count += input->span_count;
	s->input_count++;
	clear_scratch(s->scratch);
	return 0;
}

int summary_init(struct summary *s, const struct summary_options *options, struct diag *diag)
{
	*s = (struct summary){ .options = *options, .scratch = calloc(1, sizeof *s->scratch) };
	s->uses_keys = has_facet(s, FACET_KEY);
	s->uses_paths = has_facet(s, FACET_PATH);
	s->uses_threads = has_facet(s, FACET_THREAD);
	s->settles_claims = s->uses_keys && !s->uses_paths && has_facet(s, FACET_NAME);
	s->sink = (struct span_sink){ .model = &s->model,
				      .begin_span = s->uses_keys ? begin_span : NULL,
				      .add_span = s->uses_keys ? add_keyed_span : add_plain_span,
				      .add_total = s->uses_keys ? add_keyed_total : add_plain_total,
				      .end_input = end_input };
	if (!s->scratch)
		return diag_no_memory(diag);
	if (span_model_init(&s->model, diag) < 0)
		return -1;
	for (size_t i = 0; i < options->facet_count; i++) {
		const struct facet *facet = &options->facets[i];

		if (facet->kind == FACET_KEY &&
		    (span_model_add_string(&s->model, facet->key, &s->keys[i].key, diag) < 0 ||
		     span_model_add_string(&s->model, facet->scope, &s->keys[i].value, diag) < 0))
			return -1;
	}
	return 0;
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
	uint32_t label;

	memcpy(&label, strtab_get(&s->labels, (uint32_t)row).ptr + facet * sizeof label,
	       sizeof label);
	return label;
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
	for (size_t i = 0; i < s->rows.len; i++)
		for (int m = 0; m < MEASURES; m++)
			spread_free(&s->rows.at[i].of[m].values);
	if (s->scratch)
		clear_scratch(s->scratch);
	free(s->scratch);
	vec_free(&s->rows);
	strtab_free(&s->labels);
	span_model_free(&s->model);
}
