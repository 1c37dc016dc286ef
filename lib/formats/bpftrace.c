/*
 * bpftrace maps: "@name[KEY, KEY]: VALUE", where a key that is a stack spreads over indented
 * lines, leaf first. Each map with stacks is an event, and its other keys become the root frames.
 */
#include "formats/text_stacks.h"

struct map_columns {
	uint32_t own, count; /* equal for a first map without a name */
};

struct bpftrace_reader {
	struct text_stacks text;
	struct strtab map_names;
	VEC(struct map_columns) maps;
	uint32_t map; /* of the open entry, or NO_ID */
	u32_vec keys; /* its frames that are no part of a stack */
	uint64_t stackless;
};

/* "@name[" */
static bool split_opening(struct span line, struct span *name, struct span *keys)
{
	return span_starts(line, SPAN("@")) && span_cut(span_from(line, 1), '[', name, keys) &&
	       !span_contains(*name, SPAN(" "));
}

/* "]: VALUE" */
static bool split_closing(struct span text, struct span *keys, struct span *value)
{
	if (!span_cut_last(text, ':', keys, value) || !span_ends(*keys, SPAN("]")))
		return false;
	keys->len--;
	*value = span_trim(*value);
	return true;
}

/* An empty stack is an empty key, and any other starts on a line of its own. */
static bool has_stack(struct span rest)
{
	struct span keys, value;

	if (!split_closing(rest, &keys, &value))
		keys = rest;
	keys = span_trim(keys);
	return keys.len == 0 || span_starts(keys, SPAN(",")) || span_ends(keys, SPAN(",")) ||
	       span_contains(keys, SPAN(", ,"));
}

static bool recognise(struct span head)
{
	struct span line, name, keys;

	while (text_next_line(&head, &line))
		if ((split_opening(line, &name, &keys) && has_stack(keys)) ||
		    (span_starts(line, SPAN("Attach")) &&
		     (span_ends(line, SPAN(" probe...")) || span_ends(line, SPAN(" probes...")))))
			return true;
	return false;
}

static int add_column(struct text_stacks *t, struct span name, struct span suffix, uint32_t *id,
		      struct diag *diag)
{
	t->name.len = 0;
	buffer_add(&t->name, name);
	buffer_add(&t->name, suffix);
	if (buffer_check(&t->name, diag) < 0 ||
	    profile_add_column(t->sink->profile, buffer_span(&t->name), SPAN("count"), id, diag) <
		    0)
		return -1;
	t->name.len = 0;
	for (size_t i = 0; i < t->columns.len; i++)
		if (t->columns.at[i].column == *id)
			return 0;
	struct recording_column column = { .column = *id, .is_default = t->columns.len == 0 };

	return vec_push(&t->columns, column, diag);
}

static int open_entry(struct bpftrace_reader *r, struct span name, struct diag *diag)
{
	struct text_stacks *t = &r->text;
	bool is_first = r->maps.len == 0;
	int is_new = strtab_add(&r->map_names, name, &r->map, diag);
	struct map_columns map;

	t->frames.len = r->keys.len = 0;
	if (is_new <= 0)
		return is_new;
	if (t->columns.len + 2 > RECORDING_MAX_COLUMNS)
		return diag_set(diag, "more than %d maps of stacks", RECORDING_MAX_COLUMNS / 2);
	if (name.len == 0)
		name = is_first ? SPAN("samples") : SPAN("@");
	else if (!is_first && span_equal(name, SPAN("samples")))
		name = SPAN("@samples");
	if (add_column(t, name, SPAN(""), &map.own, diag) < 0 ||
	    add_column(t, is_first ? SPAN("samples") : name, is_first ? SPAN("") : SPAN("-samples"),
		       &map.count, diag) < 0)
		return -1;
	return vec_push(&r->maps, map, diag);
}

static int add_keys(struct bpftrace_reader *r, struct span keys, struct diag *diag)
{
	struct span key;
	uint32_t frame;

	while (span_next(&keys, ',', &key))
		if ((key = span_trim(key)).len > 0 &&
		    (profile_add_named_frame(r->text.sink->profile, key, &frame, diag) < 0 ||
		     vec_push(&r->keys, frame, diag) < 0 ||
		     sample_check_depth(r->keys.len, diag) < 0))
			return -1;
	return 0;
}

static int close_entry(struct bpftrace_reader *r, struct span value, struct diag *diag)
{
	struct text_stacks *t = &r->text;
	struct map_columns map = r->maps.at[r->map];
	int64_t count;

	r->map = NO_ID;
	if (!span_to_i64(value, &count))
		return bad_line(&t->bad, diag,
				"the value '%.*s' is not a whole number of 64 bits; "
				"fill the map with count() or sum()",
				SPAN_SHOWN(value));
	while (r->keys.len > 0)
		if (vec_push(&t->frames, r->keys.at[--r->keys.len], diag) < 0)
			return -1;
	text_stacks_reverse(t, 0);
	struct sample_value values[] = { { map.own, count }, { map.count, count } };

	return text_stacks_emit(t, values, map.own == map.count ? 1 : 2, diag);
}

static int read_keys(struct bpftrace_reader *r, struct span text, struct diag *diag)
{
	struct span keys, value;

	if (!split_closing(text, &keys, &value))
		return add_keys(r, text, diag);
	return add_keys(r, keys, diag) < 0 ? -1 : close_entry(r, value, diag);
}

/* "name+12", or in perf mode, after a tab, "ADDRESS name+12 (MODULE)". */
static int read_frame(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct span text = span_trim(line), symbol, before, after;
	struct text_frame frame = { 0 };
	uint64_t number;

	if (line.ptr[0] == '\t' && span_cut(text, ' ', &before, &after) &&
	    span_hex_to_u64(before, &number)) {
		text = after;
		if (span_ends(text, SPAN(")")) && span_cut_last(text, '(', &before, &after) &&
		    span_ends(before, SPAN(" "))) {
			text = span_trim(before);
			frame.module = span_head(after, after.len - 1);
		}
	}
	if (!span_cut_last(text, '+', &symbol, &after) || !span_to_u64(after, &number))
		symbol = text;
	text_stacks_add_symbol(t, symbol);
	if (t->options->offsets != OFFSETS_DROPPED)
		buffer_add(&t->name, span_from(text, symbol.len));
	return text_stacks_push(t, frame, diag);
}

static int abandon_entry(struct bpftrace_reader *r, struct diag *diag)
{
	if (r->map == NO_ID)
		return 0;
	r->map = NO_ID;
	return bad_line(&r->text.bad, diag, "cut short: a stack has no closing ']: VALUE'");
}

/* Between entries, a script may print anything. */
static int read_line(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct bpftrace_reader *r = (struct bpftrace_reader *)t;
	struct span name, keys, value;

	if (span_starts(line, SPAN("^C")))
		line = span_from(line, 2);
	if (split_opening(line, &name, &keys)) {
		if (abandon_entry(r, diag) < 0)
			return -1;
		if (!has_stack(keys)) {
			r->stackless++;
			return 0;
		}
		return open_entry(r, name, diag) < 0 ? -1 : read_keys(r, keys, diag);
	}
	if (span_trim(line).len == 0)
		return 0;
	bool has_keys = line.ptr[0] == ',' || line.ptr[0] == ']';

	if (r->map == NO_ID)
		return has_keys && split_closing(line, &keys, &value)
			       ? bad_line(&t->bad, diag,
					  "the end of a stack that has no opening '@['")
			       : 0;
	if (ascii_is_blank(line.ptr[0]))
		return read_frame(t, line, diag) < 0 ? -1 : TEXT_FRAME_LINE;
	return has_keys ? read_keys(r, line, diag)
			: bad_line(&t->bad, diag, "neither an indented frame nor a key: '%.*s'",
				   SPAN_SHOWN(line));
}

static bool takes_frames(const struct text_stacks *t)
{
	return ((const struct bpftrace_reader *)t)->map != NO_ID;
}

static int finish(struct text_stacks *t, struct diag *diag)
{
	struct bpftrace_reader *r = (struct bpftrace_reader *)t;

	if (r->stackless > 0)
		diag_warn(diag, "%s: left out %" PRIu64 " map %s without a stack", t->bad.in->name,
			  r->stackless, r->stackless == 1 ? "entry" : "entries");
	return abandon_entry(r, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	static const struct text_syntax syntax = { read_line, finish, takes_frames, NULL };
	struct bpftrace_reader r = { .map = NO_ID };
	int rc = text_stacks_read(&r.text, &syntax, in, options, sink, diag);

	strtab_free(&r.map_names);
	vec_free(&r.maps);
	vec_free(&r.keys);
	return rc;
}

const struct format bpftrace_format = {
	.name = "bpftrace",
	.recognise = recognise,
	.read_samples = read_samples,
};
