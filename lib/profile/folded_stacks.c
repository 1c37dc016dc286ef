#include "profile/folded_stacks.h"

#include "base/sort.h"
#include "io/output.h"

/*
 * A node stands for two runs of output: its own line, which starts with "name", and the lines
 * below it, which start with "name;". A sibling such as "name.cold" sorts between the two, so
 * each is an entry of its own, and a walk through the sorted entries gives sorted lines.
 */
enum entry_kind { OWN_LINE, LINES_BELOW, ENTRY_KINDS };

struct level {
	uint32_t next, end; /* in entries */
	size_t prefix_len;
};

struct writer {
	const struct folded_stacks *stacks;
	u32_vec tokens;	 /* name * ENTRY_KINDS + kind, sorted by text */
	u32_vec ranks;	 /* by token: its place there */
	u32_vec starts;	 /* by node, and one more: where its children start in entries */
	u64_vec entries; /* pairs of rank and node, by parent and then by rank */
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

static int byte_of_token(struct span name, uint32_t token, size_t at)
{
	if (at < name.len)
		return (unsigned char)name.ptr[at];
	return token % ENTRY_KINDS == LINES_BELOW ? ';' : -1;
}

static int compare_tokens(const void *left, const void *right, void *names)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	struct span x = strtab_get(names, a / ENTRY_KINDS), y = strtab_get(names, b / ENTRY_KINDS);
	size_t common = MIN(x.len, y.len);
	int order = memcmp(x.ptr, y.ptr, common);

	return order != 0 ? order : byte_of_token(x, a, common) - byte_of_token(y, b, common);
}

static int rank_tokens(struct writer *w, struct diag *diag)
{
	size_t count = (size_t)strtab_count(&w->stacks->names) * ENTRY_KINDS;

	if (vec_resize(&w->tokens, count, diag) < 0 || vec_resize(&w->ranks, count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < count; i++)
		w->tokens.at[i] = i;
	qsort_r(w->tokens.at, count, sizeof *w->tokens.at, compare_tokens,
		(void *)&w->stacks->names);
	for (uint32_t i = 0; i < count; i++)
		w->ranks.at[w->tokens.at[i]] = i;
	return 0;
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

static int compare_entries(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void place_entry(struct writer *w, uint32_t node, enum entry_kind kind)
{
	const struct calltree *tree = &w->stacks->tree;

	w->entries.at[--w->starts.at[tree->parents.at[node]]] =
		pair_of(w->ranks.at[calltree_frame(tree, node) * ENTRY_KINDS + kind], node);
}

static int sort_entries(struct writer *w, struct diag *diag)
{
	const u32_vec *parents = &w->stacks->tree.parents;
	uint32_t nodes = (uint32_t)parents->len, *starts;
	uint64_t total = 0;

	if (vec_resize(&w->starts, (size_t)nodes + 1, diag) < 0)
		return -1;
	starts = w->starts.at;
	for (uint32_t node = nodes - 1; node > 0; node--)
		starts[parents->at[node]] +=
			(uint32_t)has_line(w->stacks, node) + (starts[node] > 0);
	for (size_t node = 0; node <= nodes; node++)
		starts[node] = (uint32_t)(total += starts[node]);
	if (total > UINT32_MAX)
		return diag_set(diag, "too many distinct stacks to sort");
	if (vec_resize(&w->entries, total, diag) < 0)
		return -1;
	/* Placing turns each end into a start. A node's children come after it. */
	for (uint32_t node = nodes - 1, end = starts[nodes]; node > 0; node--) {
		if (has_line(w->stacks, node))
			place_entry(w, node, OWN_LINE);
		if (starts[node] < end)
			place_entry(w, node, LINES_BELOW);
		end = starts[node];
	}
	for (uint32_t node = 0; node < nodes; node++)
		if (starts[node + 1] - starts[node] > 1)
			qsort(w->entries.at + starts[node], starts[node + 1] - starts[node],
			      sizeof *w->entries.at, compare_entries);
	return 0;
}

static int descend(struct writer *w, uint32_t node, struct diag *diag)
{
	struct level level = { w->starts.at[node], w->starts.at[node + 1], w->prefix.len };

	return vec_push(&w->levels, level, diag);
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

static void add_line(const struct writer *w, uint32_t node, struct buffer *out)
{
	const struct folded_stacks *s = w->stacks;

	buffer_add(out, buffer_span(&w->prefix));
	for (size_t side = 0; side <= s->is_diff; side++) {
		buffer_add_char(out, ' ');
		add_weight(s, side, s->tree.stack_of.at[node] - 1, out);
	}
	buffer_add_char(out, '\n');
}

static int walk(struct writer *w, struct buffer *out, bool to_stdout, struct diag *diag)
{
	int rc = descend(w, 0, diag);

	while (rc == 0 && w->levels.len > 0) {
		struct level *level = &vec_last(&w->levels);

		if (level->next == level->end) {
			w->levels.len--;
			continue;
		}
		uint64_t entry = w->entries.at[level->next++];
		uint32_t token = w->tokens.at[pair_high(entry)];

		w->prefix.len = level->prefix_len;
		buffer_add(&w->prefix, strtab_get(&w->stacks->names, token / ENTRY_KINDS));
		if (token % ENTRY_KINDS == LINES_BELOW) {
			buffer_add_char(&w->prefix, ';');
			rc = descend(w, pair_low(entry), diag);
		} else if ((rc = buffer_check(&w->prefix, diag)) == 0) {
			add_line(w, pair_low(entry), out);
			rc = to_stdout ? output_flush_some(out, diag) : 0;
		}
	}
	return rc < 0 ? -1 : to_stdout ? output_flush(out, diag) : buffer_check(out, diag);
}

static int write_lines(const struct folded_stacks *s, struct buffer *out, bool to_stdout,
		       struct diag *diag)
{
	struct writer w = { .stacks = s };
	int rc = -1;

	if (s->tree.parents.len == 0)
		return 0;
	if (rank_tokens(&w, diag) == 0 && sort_entries(&w, diag) == 0)
		rc = walk(&w, out, to_stdout, diag);
	vec_free(&w.tokens);
	vec_free(&w.ranks);
	vec_free(&w.starts);
	vec_free(&w.entries);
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
