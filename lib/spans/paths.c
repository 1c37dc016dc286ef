#include "spans/paths.h"

__extension__ typedef __int128 wide;

int thread_paths_init(struct thread_paths *p, struct diag *diag)
{
	*p = (struct thread_paths){ 0 };
	return vec_resize(&p->all, 1, diag);
}

void thread_paths_free(struct thread_paths *p)
{
	vec_free(&p->all);
	pair_ids_free(&p->children);
	map_free(&p->name_slots);
}

static int add_path(struct thread_paths *p, struct span_model *model, struct thread_path path,
		    struct diag *diag)
{
	const struct thread_path *parent = &p->all.at[path.parent];
	bool is_key_value = path.name_slot == NO_ID;

	path.scope_around = parent->name_slot == NO_ID ? parent->scope_around : path.parent;
	if (span_model_add_node(model, parent->node, path.name, is_key_value, &path.node, diag) < 0)
		return -1;
	return vec_push(&p->all, path, diag);
}

int thread_paths_scope(struct thread_paths *p, struct span_model *model, uint32_t parent,
		       uint32_t name, uint32_t *index, struct diag *diag)
{
	int rc = span_number_child(&p->children, parent, name, false, index, diag);
	uint32_t slot;

	if (rc <= 0)
		return rc;
	slot = map_get(&p->name_slots, name);
	if (slot == NO_ID) {
		slot = (uint32_t)p->name_slots.count;
		if (map_put(&p->name_slots, name, slot, diag) < 0)
			return -1;
	}
	return add_path(p, model,
			(struct thread_path){ .name = name, .name_slot = slot, .parent = parent },
			diag);
}

int thread_paths_key_value(struct thread_paths *p, struct span_model *model, uint32_t parent,
			   struct span_pair pair, uint32_t *index, struct diag *diag)
{
	struct thread_path path = { .name_slot = NO_ID, .pair = pair, .parent = parent };
	int rc;

	if (span_model_name_pair(model, pair, &path.name, diag) < 0)
		return -1;
	rc = span_number_child(&p->children, parent, path.name, true, index, diag);
	if (rc < 0 || (rc > 0 && add_path(p, model, path, diag) < 0))
		return -1;
	p->all.at[*index].calls++;
	return 0;
}

int thread_paths_add(struct thread_paths *p, uint32_t index, const struct timed_span *span,
		     struct diag *diag)
{
	struct thread_path *path = &p->all.at[index];

	if (__builtin_add_overflow(path->calls, span->weight, &path->calls) ||
	    path->calls > INT64_MAX)
		return diag_set(diag, "the weights of a scope add up to more than 63 bits");
	/* These cannot overflow, since the thread's clocks did not. */
	for (int m = 0; m < MEASURES; m++)
		path->measured[m] += span->exclusive[m];
	if (span->weight == 1)
		return 0;
	p->has_weights = true;
	for (int m = 0; m < MEASURES; m++) {
		wide sum = path->unlogged[m] + (wide)(span->weight - 1) * span->exclusive[m];

		path->unlogged[m] = (int64_t)MIN(sum, INT64_MAX);
	}
	return 0;
}

struct account {
	wide asked;	   /* by the scopes directly inside */
	int64_t available; /* to them */
	int64_t moved[MEASURES];
};

/* Where scopes ask for more than the one around them has, each gets its share of that. */
static void settle(const struct thread_paths *p, struct account *accounts, int m)
{
	for (size_t i = 0; i < p->all.len; i++)
		accounts[i].asked = 0;
	for (size_t i = 1; i < p->all.len; i++)
		accounts[p->all.at[i].scope_around].asked += p->all.at[i].unlogged[m];
	accounts[0].available = p->all.at[0].measured[m];
	for (size_t i = 1; i < p->all.len; i++) {
		const struct thread_path *path = &p->all.at[i];
		struct account *from = &accounts[path->scope_around];
		int64_t gain = path->unlogged[m];

		if (from->asked > from->available)
			gain = (int64_t)((wide)gain * from->available / from->asked);
		from->moved[m] -= gain;
		accounts[i].moved[m] = gain;
		accounts[i].available = path->measured[m] + gain;
	}
}

/* In order of first appearance. */
static void link_children(struct thread_paths *p)
{
	for (uint32_t i = (uint32_t)p->all.len - 1; i > 0; i--) {
		struct thread_path *parent = &p->all.at[p->all.at[i].parent];

		p->all.at[i].next_sibling = parent->first_child;
		parent->first_child = i;
	}
}

typedef VEC(struct span_pair) pair_vec;

/* The next path, depth first, or 0. It drops the key-values of the paths that it leaves. */
static uint32_t next_path(const struct thread_paths *p, uint32_t index, pair_vec *pairs)
{
	if (p->all.at[index].first_child != 0)
		return p->all.at[index].first_child;
	for (; index != 0; index = p->all.at[index].parent) {
		pairs->len -= p->all.at[index].name_slot == NO_ID;
		if (p->all.at[index].next_sibling != 0)
			return p->all.at[index].next_sibling;
	}
	return 0;
}

static int report_totals(const struct thread_paths *p, const struct account *accounts,
			 const struct span_thread *thread, struct span_sink *sink,
			 struct diag *diag)
{
	pair_vec pairs = { 0 };
	int rc = 0;

	for (uint32_t i = 0; rc == 0 && (i = next_path(p, i, &pairs)) != 0;) {
		const struct thread_path *path = &p->all.at[i];
		struct path_total total = { .thread = thread,
					    .node = path->node,
					    .name = path->name,
					    .calls = path->calls };

		if (path->name_slot == NO_ID)
			rc = vec_push(&pairs, path->pair, diag);
		total.key_values = pairs.at;
		total.key_value_count = pairs.len;
		for (int m = 0; m < MEASURES; m++) {
			total.moved[m] = accounts ? accounts[i].moved[m] : 0;
			total.exclusive[m] = path->measured[m] + total.moved[m];
		}
		if (rc == 0)
			rc = sink->add_total(sink, &total, diag);
	}
	vec_free(&pairs);
	return rc;
}

int thread_paths_report(struct thread_paths *p, const struct span_thread *thread,
			int64_t idle[MEASURES], struct span_sink *sink, struct diag *diag)
{
	struct account *accounts = NULL;
	int rc;

	if (p->has_weights && !(accounts = calloc(p->all.len, sizeof *accounts)))
		return diag_no_memory(diag);
	for (int m = 0; accounts && m < MEASURES; m++) {
		p->all.at[0].measured[m] = idle[m];
		settle(p, accounts, m);
		idle[m] += accounts[0].moved[m];
	}
	link_children(p);
	rc = sink->add_total ? report_totals(p, accounts, thread, sink, diag) : 0;
	free(accounts);
	return rc;
}
