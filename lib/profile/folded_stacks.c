#include "profile/folded_stacks.h"

#include "base/sort.h"
#include "io/output.h"

/*
 * A node stands for two runs of output: its own line, which starts with "name", and the lines
 * below it, which start with "name;". A sibling such as "name.cold" sorts between the two, so
 * each is an entry of its own, and a walk through the sorted entries gives sorted lines. Most
 * nodes are their parent's only child and directly follow it. Those need no entries.
 */
enum entry_kind { OWN_LINE, LINES_BELOW, ENTRY_KINDS };

enum { PREFETCHED_ENTRIES = 32 };

struct level {
	uint32_t next, end; /* in entries */
	size_t prefix_len;
};

struct writer {
	const struct folded_stacks *stacks;
	struct buffer *out;
	bool to_stdout;
	u32_vec tokens;	 /* name * ENTRY_KINDS + kind, sorted by text */
	u32_vec ranks;	 /* by token: its place there */
	u32_vec starts;	 /* by node, and one more: where its children start in entries */
	u64_vec entries; /* pairs of rank and node, by parent */
	u64_vec scratch;
	VEC(struct level) levels;
	struct buffer prefix;
};

int folded_stacks_name(struct folded_stacks *s, struct span name, uint32_t *id, struct diag *diag)
{
	char *text;

	s->scratch.len = 0;
	if (!(text = buffer_extend(&s->scratch, name.len)))
		return diag_no_memory(diag);
	for (size_t i = 0; i < name.len; i++) {
		char c = name.ptr[i];

		text[i] = (char)(c == ';' ? ':' : c == '\n' || c == '\r' ? ' ' : c);
	}
	return strtab_add(&s->names, buffer_span(&s->scratch), id, diag) < 0 ? -1 : 0;
}

static void rank_token(struct writer *w, uint32_t name, enum entry_kind kind)
{
	uint32_t token = name * ENTRY_KINDS + kind;

	w->ranks.at[token] = (uint32_t)w->tokens.len;
	w->tokens.at[w->tokens.len++] = token;
}

/* Whether a later name sorts before "name;". */
static bool comes_between(struct span name, struct span later)
{
	return span_starts(later, name) && (unsigned char)later.ptr[name.len] < ';';
}

static void rank_sorted(struct writer *w, uint32_t *sorted, size_t count)
{
	const struct strtab *names = &w->stacks->names;
	size_t waiting = 0; /* the names whose "name;" is still to come, at the start of sorted */

	for (size_t i = 0; i < count; i++) {
		uint32_t name = sorted[i];

		while (waiting > 0 && !comes_between(strtab_get(names, sorted[waiting - 1]),
						     strtab_get(names, name)))
			rank_token(w, sorted[--waiting], LINES_BELOW);
		rank_token(w, name, OWN_LINE);
		sorted[waiting++] = name;
	}
	while (waiting > 0)
		rank_token(w, sorted[--waiting], LINES_BELOW);
}

static int rank_tokens(struct writer *w, struct diag *diag)
{
	size_t count = strtab_count(&w->stacks->names);
	u32_vec sorted = { 0 };
	int rc;

	if (vec_reserve(&w->tokens, count * ENTRY_KINDS, diag) < 0 ||
	    vec_resize(&w->ranks, count * ENTRY_KINDS, diag) < 0 ||
	    vec_resize(&sorted, count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < count; i++)
		sorted.at[i] = i;
	if ((rc = strtab_sort(&w->stacks->names, sorted.at, count, diag)) == 0)
		rank_sorted(w, sorted.at, count);
	vec_free(&sorted);
	return rc;
}

static int64_t parts_of(const struct folded_stacks *s, size_t side, size_t stack)
{
	return stack < s->parts[side].len ? s->parts[side].at[stack] : 0;
}

static bool has_weight(const struct folded_stacks *s, size_t side, size_t stack)
{
	return folded_stacks_weight(s, side, stack) != 0 || parts_of(s, side, stack) != 0;
}

static bool has_line(const struct folded_stacks *s, size_t node)
{
	uint32_t stack = node < s->tree.stack_of.len ? s->tree.stack_of.at[node] : 0;

	return stack > 0 && (has_weight(s, 0, stack - 1) || has_weight(s, 1, stack - 1));
}

bool folded_stacks_is_empty(const struct folded_stacks *s)
{
	for (size_t i = 0; i < s->tree.stack_nodes.len; i++)
		if (has_line(s, s->tree.stack_nodes.at[i]))
			return false;
	return true;
}

static bool leads_to_next(const struct calltree *tree, uint32_t node)
{
	return node + 1 < tree->parents.len && tree->parents.at[node + 1] == node;
}

static void place_entries(struct writer *w, uint32_t node)
{
	const struct calltree *tree = &w->stacks->tree;
	const uint32_t *ranks = &w->ranks.at[(size_t)calltree_frame(tree, node) * ENTRY_KINDS];
	uint32_t *start = &w->starts.at[tree->parents.at[node]];

	w->entries.at[--*start] = pair_of(ranks[LINES_BELOW], node);
	w->entries.at[--*start] = pair_of(ranks[OWN_LINE], node);
}

static int list_entries(struct writer *w, struct diag *diag)
{
	const struct calltree *tree = &w->stacks->tree;
	uint32_t nodes = (uint32_t)tree->parents.len, *starts;
	uint64_t total = 0;

	if (vec_resize(&w->starts, (size_t)nodes + 1, diag) < 0)
		return -1;
	starts = w->starts.at;
	for (uint32_t node = 1; node < nodes; node++)
		if (!leads_to_next(tree, node - 1))
			starts[tree->parents.at[node]]++;
	for (uint32_t node = 0; node <= nodes; node++) {
		if (starts[node] > 0)
			total += ((uint64_t)starts[node] + leads_to_next(tree, node)) * ENTRY_KINDS;
		starts[node] = (uint32_t)total;
	}
	if (total > UINT32_MAX)
		return diag_set(diag, "too many distinct stacks to sort");
	if (vec_resize(&w->entries, total, diag) < 0)
		return -1;
	/* Placing turns each end into a start. The child that follows its parent is placed first.
	 */
	for (uint32_t node = 1, start = 0; node < nodes; node++) {
		uint32_t end = starts[node - 1];

		if (!leads_to_next(tree, node - 1) || end > start)
			place_entries(w, node);
		start = end;
	}
	return 0;
}

static void add_weight(const struct folded_stacks *s, size_t side, size_t stack, struct buffer *out)
{
	int64_t whole = folded_stacks_weight(s, side, stack), parts = parts_of(s, side, stack);

	if (parts == 0) {
		buffer_add_i64(out, whole);
		return;
	}
	__extension__ __int128 sum = (__int128)whole * FOLDED_PARTS + parts,
			       size = sum < 0 ? -sum : sum;
	uint32_t fraction = (uint32_t)(size % FOLDED_PARTS);
	int digits = 9;

	buffer_printf(out, "%s%" PRIu64, sum < 0 ? "-" : "", (uint64_t)(size / FOLDED_PARTS));
	if (fraction == 0)
		return;
	for (; fraction % 10 == 0; fraction /= 10)
		digits--;
	buffer_printf(out, ".%0*" PRIu32, digits, fraction);
}

static int add_line(struct writer *w, uint32_t node, struct diag *diag)
{
	const struct folded_stacks *s = w->stacks;

	if (buffer_check(&w->prefix, diag) < 0)
		return -1;
	buffer_add(w->out, buffer_span(&w->prefix));
	for (size_t side = 0; side <= s->is_diff; side++) {
		buffer_add_char(w->out, ' ');
		add_weight(s, side, s->tree.stack_of.at[node] - 1, w->out);
	}
	buffer_add_char(w->out, '\n');
	return w->to_stdout ? output_flush_some(w->out, diag) : 0;
}

static void add_name(struct writer *w, uint32_t node)
{
	buffer_add(&w->prefix,
		   strtab_get(&w->stacks->names, calltree_frame(&w->stacks->tree, node)));
}

/* Writes the lines below a node as far as the first fork, which becomes a level. */
static int descend(struct writer *w, uint32_t node, struct diag *diag)
{
	const struct calltree *tree = &w->stacks->tree;

	while (w->starts.at[node] == w->starts.at[node + 1]) {
		if (!leads_to_next(tree, node))
			return 0;
		add_name(w, ++node);
		if (has_line(w->stacks, node) && add_line(w, node, diag) < 0)
			return -1;
		buffer_add_char(&w->prefix, ';');
	}
	struct level level = { w->starts.at[node], w->starts.at[node + 1], w->prefix.len };
	uint64_t *entries = w->entries.at + level.next;
	size_t count = level.end - level.next;

	for (size_t i = 0; i < MIN(count, PREFETCHED_ENTRIES); i += ENTRY_KINDS) {
		uint32_t child = pair_low(entries[i]);

		__builtin_prefetch(&w->starts.at[child]);
		__builtin_prefetch(&tree->parents.at[child]);
		__builtin_prefetch(&tree->marked_frames.at[child]);
		if (child < tree->stack_of.len)
			__builtin_prefetch(&tree->stack_of.at[child]);
	}
	if (sort_u64(entries, count, 32, &w->scratch, diag) < 0)
		return -1;
	return vec_push(&w->levels, level, diag);
}

static int walk(struct writer *w, struct diag *diag)
{
	int rc = descend(w, 0, diag);

	while (rc == 0 && w->levels.len > 0) {
		struct level *level = &vec_last(&w->levels);

		if (level->next == level->end) {
			w->levels.len--;
			continue;
		}
		uint64_t entry = w->entries.at[level->next++];
		uint32_t node = pair_low(entry);
		bool is_below = w->tokens.at[pair_high(entry)] % ENTRY_KINDS == LINES_BELOW;

		if (!is_below && !has_line(w->stacks, node))
			continue;
		w->prefix.len = level->prefix_len;
		add_name(w, node);
		if (is_below)
			buffer_add_char(&w->prefix, ';');
		rc = is_below ? descend(w, node, diag) : add_line(w, node, diag);
	}
	return rc < 0 ? -1 : w->to_stdout ? output_flush(w->out, diag) : buffer_check(w->out, diag);
}

static int write_lines(const struct folded_stacks *s, struct buffer *out, bool to_stdout,
		       struct diag *diag)
{
	struct writer w = { .stacks = s, .out = out, .to_stdout = to_stdout };
	int rc = -1;

	if (s->tree.parents.len == 0)
		return 0;
	if (rank_tokens(&w, diag) == 0 && list_entries(&w, diag) == 0)
		rc = walk(&w, diag);
	vec_free(&w.tokens);
	vec_free(&w.ranks);
	vec_free(&w.starts);
	vec_free(&w.entries);
	vec_free(&w.scratch);
	vec_free(&w.levels);
	buffer_free(&w.prefix);
	return rc;
}

int folded_stacks_write(const struct folded_stacks *s, struct buffer *out, struct diag *diag)
{
	return write_lines(s, out, false, diag);
}

int folded_stacks_save(const struct folded_stacks *s, const char *path, struct diag *diag)
{
	bool to_stdout = output_is_stdout(path);
	struct buffer text = { 0 };
	int rc = write_lines(s, &text, to_stdout, diag);

	if (rc == 0 && !to_stdout)
		rc = output_save(path, buffer_span(&text), OUTPUT_TEXT, diag);
	buffer_free(&text);
	return rc;
}

void folded_stacks_free(struct folded_stacks *s)
{
	strtab_free(&s->names);
	calltree_free(&s->tree);
	vec_free(&s->weights[0]);
	vec_free(&s->weights[1]);
	vec_free(&s->parts[0]);
	vec_free(&s->parts[1]);
	buffer_free(&s->scratch);
}
