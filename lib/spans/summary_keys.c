/* Rows by the value of a key, which may differ among the spans of one path. */
#include "spans/summary_rows.h"

/* The spans of one path, on one thread, in one row. */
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

/* A value or NO_ID for each facet. */
struct key_values {
	uint32_t of[MAX_FACETS];
};

struct open_span {
	uint64_t serial;	  /* counts the beginnings */
	struct key_values values; /* from its arguments, or inherited */
};

struct thread_state {
	VEC(struct open_span) open;
	VEC(struct key_values) in_force; /* after each of the thread's outer key-values */
};

struct summary_keys {
	struct {
		uint32_t key, scope;
	} wanted[MAX_FACETS]; /* strings; the key is NO_ID for a facet of another kind */
	struct strtab rows;   /* by their labels */
	uint64_t serial;

	/* For the input at hand. */
	VEC(struct thread_state) threads;
	VEC(struct cell) cells;
	VEC(lane) lanes;
	uint32_t spare_count, spare; /* a list of cells whose thread has ended */
	struct map first_cells;	     /* by thread and node */
	struct map keyed_cells;	     /* by first cell and row */
	struct map lane_ids;	     /* by thread and row */
};

static struct key_values no_values(void)
{
	struct key_values none;

	memset(&none, 0xff, sizeof none);
	return none;
}

/* Each key-value is looked at once, however many spans follow it. */
static int follow_key_values(const struct summary *s, struct thread_state *state,
			     const struct timed_span *span, struct diag *diag)
{
	size_t outer = span->key_value_count - span->own_key_values;

	state->in_force.len = MIN(state->in_force.len, outer);
	for (size_t at = state->in_force.len; at < outer; at++) {
		struct key_values values = at > 0 ? state->in_force.at[at - 1] : no_values();

		for (size_t i = 0; i < s->options.facet_count; i++)
			if (span->key_values[at].key == s->keys->wanted[i].key)
				values.of[i] = span->key_values[at].value;
		if (vec_push(&state->in_force, values, diag) < 0)
			return -1;
	}
	return 0;
}

/* A span that gives one key several values belongs to none of them, though its children do. */
static uint32_t own_value(const struct timed_span *span, uint32_t key)
{
	uint32_t own = NO_ID;

	for (size_t i = span->key_value_count - span->own_key_values; i < span->key_value_count;
	     i++) {
		if (span->key_values[i].key != key)
			continue;
		if (own != NO_ID && own != span->key_values[i].value)
			return NO_ID;
		own = span->key_values[i].value;
	}
	return own;
}

/* Of the thread's innermost span. Key-values come before arguments. */
static uint32_t value_of_key(const struct summary_keys *k, const struct thread_state *state,
			     const struct timed_span *span, size_t facet)
{
	uint32_t value = NO_ID;

	if (k->wanted[facet].scope == 0) {
		value = own_value(span, k->wanted[facet].key);
		if (value == NO_ID && state->in_force.len > 0)
			value = vec_last(&state->in_force).of[facet];
	}
	return value != NO_ID ? value : vec_last(&state->open).values.of[facet];
}

static int find_row(struct summary *s, struct thread_state *state, const struct timed_span *span,
		    uint32_t *row, struct diag *diag)
{
	size_t count = s->options.facet_count;
	uint32_t labels[MAX_FACETS];
	int rc;

	if (summary_label_span(s, span, labels, diag) < 0 ||
	    follow_key_values(s, state, span, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		if (s->options.facets[i].kind != FACET_KEY)
			continue;
		labels[i] = value_of_key(s->keys, state, span, i);
		s->has_key[i] |= labels[i] != NO_ID;
	}
	rc = strtab_add(&s->keys->rows,
			(struct span){ (const char *)labels, count * sizeof *labels }, row, diag);
	return rc > 0 ? summary_add_row(s, labels, diag) : rc;
}

/* `first` is the path's first cell, or NO_ID if this will be it. */
static struct cell *add_cell(struct summary_keys *k, uint64_t path, uint32_t first, uint32_t row,
			     struct diag *diag)
{
	struct cell cell = { row, first == NO_ID ? NO_ID : k->cells.at[first].next, NO_ID, { 0 } };
	uint32_t id = k->spare_count > 0 ? k->spare : (uint32_t)k->cells.len;

	if (k->spare_count > 0) {
		k->spare_count--;
		k->spare = k->cells.at[id].next;
		k->cells.at[id] = cell;
	} else if (vec_push(&k->cells, cell, diag) < 0) {
		return NULL;
	}
	if (first == NO_ID)
		return map_put(&k->first_cells, path, id, diag) < 0 ? NULL : &k->cells.at[id];
	k->cells.at[first].next = id;
	return map_put(&k->keyed_cells, pair_of(first, row), id, diag) < 0 ? NULL
									   : &k->cells.at[id];
}

static struct cell *find_cell(struct summary_keys *k, const struct timed_span *span, uint32_t row,
			      struct diag *diag)
{
	uint64_t path = pair_of(span->thread->number, span->node);
	uint32_t first = map_get(&k->first_cells, path), id = first;

	if (first != NO_ID && k->cells.at[first].row != row)
		id = map_get(&k->keyed_cells, pair_of(first, row));
	return id != NO_ID ? &k->cells.at[id] : add_cell(k, path, first, row, diag);
}

static int begin_span(struct span_sink *sink, const struct span_thread *thread, uint32_t name,
		      const struct span_pair *arguments, size_t count, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct summary_keys *k = s->keys;
	struct open_span open = { .serial = ++k->serial };
	struct thread_state *state;

	if (thread->number >= k->threads.len &&
	    vec_resize(&k->threads, (size_t)thread->number + 1, diag) < 0)
		return -1;
	state = &k->threads.at[thread->number];
	open.values = state->open.len > 0 ? vec_last(&state->open).values : no_values();
	for (size_t i = 0; i < s->options.facet_count; i++) {
		if (k->wanted[i].scope != 0 && k->wanted[i].scope != name)
			continue;
		for (size_t j = 0; j < count; j++)
			if (arguments[j].key == k->wanted[i].key)
				open.values.of[i] = arguments[j].value;
	}
	return vec_push(&state->open, open, diag);
}

static lane *find_lane(struct summary_keys *k, struct cell *cell, uint32_t thread,
		       struct diag *diag)
{
	if (cell->lane == NO_ID)
		cell->lane = map_get(&k->lane_ids, pair_of(thread, cell->row));
	if (cell->lane == NO_ID) {
		cell->lane = (uint32_t)k->lanes.len;
		if (vec_resize(&k->lanes, k->lanes.len + 1, diag) < 0 ||
		    map_put(&k->lane_ids, pair_of(thread, cell->row), cell->lane, diag) < 0)
			return NULL;
	}
	return &k->lanes.at[cell->lane];
}

/*
 * A key can put a recursive span in another row than the span around it, whose row is known only
 * when it ends. So each span counts at first, and is taken back by one around it in the same row.
 */
static int settle_claims(struct summary *s, struct cell *cell, const struct timed_span *span,
			 struct claim claim, struct diag *diag)
{
	lane *claims = find_lane(s->keys, cell, span->thread->number, diag);

	if (!claims)
		return -1;
	for (; claims->len > 0 && vec_last(claims).serial > claim.serial; claims->len--)
		for (int m = 0; m < MEASURES; m++)
			if (s->options.measures >> m & 1)
				summary_sums_of(s, cell->row, m)->total -=
					vec_last(claims).total[m];
	if (span->is_recursive)
		return vec_push(claims, claim, diag);
	claims->len = 0;
	return 0;
}

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct thread_state *state = &s->keys->threads.at[span->thread->number];
	struct claim claim = { .serial = vec_last(&state->open).serial };
	struct cell *cell;
	uint32_t row;

	if (find_row(s, state, span, &row, diag) < 0 ||
	    !(cell = find_cell(s->keys, span, row, diag)) ||
	    summary_add_to_row(s, row, span, claim.total, diag) < 0)
		return -1;
	state->open.len--;
	for (int m = 0; m < MEASURES; m++)
		cell->exclusive[m] += span->exclusive[m];
	if (!summary_is_by(s, FACET_NAME) || summary_is_by(s, FACET_PATH))
		return 0;
	return settle_claims(s, cell, span, claim, diag);
}

/* Gives the path's exclusive value to its cells, in proportion to what was measured in each. */
static void share_out(struct summary *s, uint32_t first, const struct path_total *total, int m)
{
	const struct cell *cells = s->keys->cells.at;
	int64_t measured = total->exclusive[m] - total->moved[m], left = total->exclusive[m];

	for (uint32_t id = first; id != NO_ID; id = cells[id].next) {
		struct summary_sums *sums = summary_sums_of(s, cells[id].row, m);
		int64_t own = cells[id].exclusive[m], part = left;

		if (own < measured)
			part = (int64_t)(__extension__(__int128) left * own / measured);
		sums->exclusive += part;
		sums->exclusive_is_estimate |= part != own;
		measured -= own;
		left -= part;
	}
}

static int add_total(struct span_sink *sink, const struct path_total *total, struct diag *diag)
{
	struct summary *s = (struct summary *)sink;
	struct summary_keys *k = s->keys;
	uint64_t path = pair_of(total->thread->number, total->node);
	uint32_t first = map_get(&k->first_cells, path);
	int rc = summary_add_to_whole(s, total, diag);

	if (rc <= 0)
		return rc;
	for (int m = 0; m < MEASURES; m++)
		if (s->options.measures >> m & 1)
			share_out(s, first, total, m);
	map_remove(&k->first_cells, path);
	for (uint32_t id = first, next; id != NO_ID; id = next) {
		map_remove(&k->keyed_cells, pair_of(first, k->cells.at[id].row));
		next = k->cells.at[id].next;
		k->cells.at[id].next = k->spare;
		k->spare = id;
		k->spare_count++;
	}
	return 0;
}

int summary_keys_start(struct summary *s, struct diag *diag)
{
	struct summary_keys *k = s->keys = calloc(1, sizeof *k);

	if (!k)
		return diag_no_memory(diag);
	s->sink.begin_span = begin_span;
	s->sink.add_span = add_span;
	s->sink.add_total = add_total;
	for (size_t i = 0; i < s->options.facet_count; i++) {
		const struct facet *facet = &s->options.facets[i];

		k->wanted[i].key = NO_ID;
		if (facet->kind == FACET_KEY &&
		    (span_model_add_string(&s->model, facet->key, &k->wanted[i].key, diag) < 0 ||
		     span_model_add_string(&s->model, facet->scope, &k->wanted[i].scope, diag) < 0))
			return -1;
	}
	return 0;
}

void summary_keys_end_input(struct summary_keys *k)
{
	if (!k)
		return;
	for (size_t i = 0; i < k->threads.len; i++) {
		vec_free(&k->threads.at[i].open);
		vec_free(&k->threads.at[i].in_force);
	}
	for (size_t i = 0; i < k->lanes.len; i++)
		vec_free(&k->lanes.at[i]);
	vec_free(&k->threads);
	vec_free(&k->cells);
	vec_free(&k->lanes);
	k->spare_count = 0;
	map_free(&k->first_cells);
	map_free(&k->keyed_cells);
	map_free(&k->lane_ids);
}

void summary_keys_free(struct summary_keys *k)
{
	if (!k)
		return;
	summary_keys_end_input(k);
	strtab_free(&k->rows);
	free(k);
}
