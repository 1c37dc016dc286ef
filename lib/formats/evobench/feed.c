#include "formats/evobench/feed.h"

static int string_of(struct evo_feed *f, struct evo_block *block, uint32_t text, uint32_t *id,
		     struct diag *diag)
{
	if (block->strings.at[text] == 0) {
		if (span_model_add_string(f->model, strtab_get(&block->texts.texts, text), id,
					  diag) < 0)
			return -1;
		block->strings.at[text] = *id + 1;
	}
	*id = block->strings.at[text] - 1;
	return 0;
}

static struct evo_thread *find_thread(const struct evo_feed *f, uint32_t tid)
{
	uint32_t index = map_get(&f->by_tid, tid);

	return index == NO_ID ? NULL : &f->threads.at[index];
}

static struct evo_thread *add_thread(struct evo_feed *f, const struct evo_line *line,
				     struct diag *diag)
{
	bool reuses = f->free_threads.len > 0;
	uint32_t index =
		reuses ? f->free_threads.at[--f->free_threads.len] : (uint32_t)f->threads.len;
	struct evo_thread *t;

	if ((!reuses && vec_resize(&f->threads, index + 1, diag) < 0) ||
	    map_put(&f->by_tid, line->tid, index, diag) < 0)
		return NULL;
	t = &f->threads.at[index];
	t->tid = line->tid;
	t->has_started = false;
	t->track = nesting_add_track(
		f->nesting, (struct span_thread){ .pid = line->pid, .tid = line->tid }, diag);
	return t->track ? t : NULL;
}

static int cut_off_scope(struct evo_feed *f, struct evo_thread *t, struct diag *diag)
{
	f->cut_off++;
	t->start_lines.len--;
	return track_end(t->track, NULL, diag);
}

static int end_thread(struct evo_feed *f, struct evo_thread *t, struct diag *diag)
{
	if (t->start_lines.len > 0 &&
	    bad_line_at(&f->bad, f->message_line, diag,
			"thread %" PRIu32 " ends inside '%.100s', which line %" PRIu64 " started",
			t->tid, span_model_string(f->model, track_innermost(t->track)).ptr,
			vec_last(&t->start_lines)) < 0)
		return -1;
	while (t->start_lines.len > 0)
		if (cut_off_scope(f, t, diag) < 0)
			return -1;
	if (track_finish(t->track, diag) < 0)
		return -1;
	t->track = NULL;
	map_remove(&f->by_tid, t->tid);
	return vec_push(&f->free_threads, (uint32_t)(t - f->threads.at), diag);
}

static int end_log(struct evo_feed *f, struct diag *diag)
{
	if (!f->has_ended && bad_line_at(&f->bad, MAX(f->message_line, 1), diag,
					 "the log is cut off: its last message is not TEnd") < 0)
		return -1;
	for (size_t i = 0; i < f->threads.len; i++) {
		if (f->threads.at[i].track && end_thread(f, &f->threads.at[i], diag) < 0)
			return -1;
		vec_free(&f->threads.at[i].start_lines);
	}
	f->threads.len = f->free_threads.len = 0;
	return 0;
}

/* Logs that were joined with cat are read one after the other. */
static int start_log(struct evo_feed *f, const struct evo_line *line, struct diag *diag)
{
	if (line->number != 1)
		return diag_set(diag, "the log is of version %" PRIu64 "; only version 1 is known",
				line->number);
	return f->message_line > 0 ? end_log(f, diag) : 0;
}

static int start_scope(struct evo_feed *f, struct evo_thread *t, const struct evo_line *line,
		       uint32_t name, struct diag *diag)
{
	struct span_start start = { .name = name, .weight = line->number };

	if (line->number == 0)
		return bad_line_at(&f->bad, f->line, diag,
				   "a scope stands for no calls: its \"n\" is 0");
	if (vec_push(&t->start_lines, f->line, diag) < 0)
		return -1;
	return track_begin(t->track, &start, &line->at, diag);
}

static int end_scope(struct evo_feed *f, struct evo_thread *t, const struct evo_line *line,
		     uint32_t name, struct diag *diag)
{
	uint32_t open = track_innermost(t->track);

	if (open == NO_ID)
		return bad_line_at(&f->bad, f->line, diag,
				   "'%.100s' ends, but thread %" PRIu32 " has no open scope",
				   span_model_string(f->model, name).ptr, t->tid);
	if (open != name) {
		if (bad_line_at(&f->bad, f->line, diag,
				"'%.100s' ends inside '%.100s', which line %" PRIu64 " started",
				span_model_string(f->model, name).ptr,
				span_model_string(f->model, open).ptr,
				vec_last(&t->start_lines)) < 0)
			return -1;
		if (!track_is_open(t->track, name))
			return 0;
		while (track_innermost(t->track) != name)
			if (cut_off_scope(f, t, diag) < 0)
				return -1;
	}
	t->start_lines.len--;
	return track_end(t->track, &line->at, diag);
}

static int feed_thread(struct evo_feed *f, struct evo_block *block, const struct evo_line *line,
		       struct diag *diag)
{
	struct evo_thread *t = find_thread(f, line->tid);
	uint32_t name, value;

	/* The tid is used again, though the end of its earlier thread was not logged. */
	if (t && t->has_started && line->kind == EVO_THREAD_START) {
		if (end_thread(f, t, diag) < 0)
			return -1;
		t = NULL;
	}
	/* These two may follow the end of their thread. */
	if (!t && (line->kind == EVO_PROCESS_END || line->kind == EVO_FLUSH))
		return 0;
	if ((!t && !(t = add_thread(f, line, diag))) ||
	    string_of(f, block, line->name, &name, diag) < 0)
		return -1;
	switch (line->kind) {
	case EVO_SCOPE_START:
		return start_scope(f, t, line, name, diag);
	case EVO_SCOPE_END:
		return end_scope(f, t, line, name, diag);
	case EVO_KEY_VALUE:
		if (string_of(f, block, line->value, &value, diag) < 0)
			return -1;
		return track_key_value(t->track, (struct span_pair){ name, value }, diag);
	case EVO_THREAD_END:
		return track_advance(t->track, &line->at, diag) < 0 ? -1 : end_thread(f, t, diag);
	default:
		t->has_started |= line->kind == EVO_THREAD_START;
		return track_advance(t->track, &line->at, diag);
	}
}

static int feed_line(struct evo_feed *f, struct evo_block *block, const struct evo_line *line,
		     struct diag *diag)
{
	if (line->kind == EVO_BLANK)
		return 0;
	if (line->kind == EVO_BAD)
		return bad_line_at(&f->bad, f->line, diag, "%s",
				   strtab_get(&block->texts.texts, line->name).ptr);
	if (line->kind == EVO_START && start_log(f, line, diag) < 0)
		return -1;
	if (line->kind != EVO_START && f->message_line == 0 &&
	    bad_line_at(&f->bad, f->line, diag,
			"the head of the log is missing: its first message is not Start") < 0)
		return -1;
	f->message_line = f->line;
	f->has_ended = line->kind == EVO_PROCESS_END;
	if (line->kind == EVO_PROCESS_START && f->start_ns == 0)
		f->start_ns = line->at.values[MEASURE_REAL];
	return line->kind <= EVO_KEY_VALUE ? feed_thread(f, block, line, diag) : 0;
}

int evo_feed_block(struct evo_feed *f, struct evo_block *block, struct diag *diag)
{
	if (vec_resize(&block->strings, strtab_count(&block->texts.texts), diag) < 0)
		return -1;
	for (size_t i = 0; i < block->lines.len; i++) {
		f->line++;
		if (feed_line(f, block, &block->lines.at[i], diag) < 0)
			return diag_locate(diag, DIAG_LINE, f->bad.in->name, f->line);
	}
	return 0;
}

int evo_feed_end(struct evo_feed *f, struct diag *diag)
{
	if (end_log(f, diag) < 0)
		return -1;
	if (f->bad.count > 0)
		diag_warn(diag,
			  "%s:%" PRIu64 ": %s; passed over %" PRIu64
			  " fault%s in all, and closed %" PRIu64 " scope%s that had no end",
			  f->bad.in->name, f->bad.first_line, f->bad.first_cause, f->bad.count,
			  f->bad.count == 1 ? "" : "s", f->cut_off, f->cut_off == 1 ? "" : "s");
	return nesting_finish(f->nesting, f->start_ns, diag);
}

void evo_feed_free(struct evo_feed *f)
{
	for (size_t i = 0; i < f->threads.len; i++)
		vec_free(&f->threads.at[i].start_lines);
	vec_free(&f->threads);
	vec_free(&f->free_threads);
	map_free(&f->by_tid);
	nesting_free(f->nesting);
}
