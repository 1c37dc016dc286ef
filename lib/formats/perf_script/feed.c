#include "formats/perf_script/feed.h"

#include "symbol/tidy.h"

struct line_meaning {
	uint32_t frame; /* or with several, where they begin in chains */
	uint32_t count; /* 0 until the line is first met */
	uint32_t module;
	uint32_t source; /* the source line with which it was last met, or NO_ID */
	/* perf calls a frame inlined that merely has two names. A true one is at its host's
	 * address. */
	bool says_inlined, has_host;
};

struct origin_meaning {
	bool is_known;
	uint32_t command;
	struct event_columns columns;
};

/* All that makes a frame, but for its name. */
struct frame_place {
	uint32_t module, file, line, flags;
};

static struct span line_text(const struct script_scanner *s, uint32_t id)
{
	return (struct span){ s->lines.at[id].text, s->lines.at[id].len };
}

static int add_module(struct script_feed *f, struct span path, uint32_t *id, struct diag *diag)
{
	struct profile *p = f->sink->profile;
	uint32_t index;

	*id = 0;
	if (path.len == 0 || span_equal(path, SPAN("[unknown]")))
		return 0;
	if (strtab_add(&f->paths, path, &index, diag) < 0)
		return -1;
	if (index < f->path_modules.len) {
		*id = f->path_modules.at[index];
		return 0;
	}
	struct module module = { .kind = script_module_kind(path) };

	if (profile_add_string(p, path, &module.path, diag) < 0 ||
	    profile_add_module(p, module, id, diag) < 0)
		return -1;
	return vec_push(&f->path_modules, *id, diag);
}

static int add_frame(struct script_feed *f, struct span symbol, struct frame_place place,
		     uint32_t *id, struct diag *diag)
{
	struct profile *p = f->sink->profile;
	struct function function = { .file = place.file, .module = place.module };
	struct frame frame = { .line = place.line, .flags = place.flags };
	uint32_t index;
	int rc;

	f->key.len = f->tidied.len = 0;
	buffer_add(&f->key, BYTES_OF(place));
	buffer_add(&f->key, symbol);
	if (buffer_check(&f->key, diag) < 0 ||
	    (rc = strtab_add(&f->symbols, buffer_span(&f->key), &index, diag)) < 0)
		return -1;
	if (rc == 0) {
		*id = f->symbol_frames.at[index];
		return 0;
	}
	/* The profile names a nameless function after its module. */
	if (symbol.len > 0 && !span_equal(symbol, SPAN("[unknown]")))
		tidy_symbol(&f->tidied, symbol);
	else if (place.module == 0)
		buffer_add(&f->tidied, SPAN("[unknown]"));
	if (buffer_check(&f->tidied, diag) < 0 ||
	    profile_add_string(p, buffer_span(&f->tidied), &function.name, diag) < 0 ||
	    profile_add_function(p, function, &frame.function, diag) < 0 ||
	    profile_add_frame(p, frame, id, diag) < 0)
		return -1;
	return vec_push(&f->symbol_frames, *id, diag);
}

/* perf-map-agent joins a method and those inlined into it with arrows. */
static bool is_java_chain(struct span symbol, const struct module *module)
{
	return (module->kind == MODULE_JIT ||
		(module->path == 0 && span_starts(symbol, SPAN("L")))) &&
	       span_contains(symbol, SPAN("->")) && !span_contains(symbol, SPAN(" ")) &&
	       !span_contains(symbol, SPAN("operator->")) && !span_starts(symbol, SPAN("RegExp:"));
}

static int add_chain(struct script_feed *f, struct span symbol, struct frame_place place,
		     u32_vec *chains, struct line_meaning *m, struct diag *diag)
{
	size_t first = chains->len;
	const char *arrow;

	do {
		struct span name = symbol;

		arrow = span_find(symbol, SPAN("->"));
		if (arrow) {
			name.len = (size_t)(arrow - symbol.ptr);
			symbol = span_from(symbol, name.len + 2);
		}
		if (add_frame(f, name, place, &m->frame, diag) < 0 ||
		    vec_push(chains, m->frame, diag) < 0 ||
		    sample_check_depth(chains->len - first, diag) < 0)
			return -1;
		place.flags = FRAME_INLINED;
	} while (arrow);
	m->frame = (uint32_t)first;
	m->count = (uint32_t)(chains->len - first);
	return 0;
}

/* host is the frame line that is next towards the root, if that has the same address. */
static int interpret(struct script_feed *f, const struct script_scanner *s,
		     struct script_meanings *meanings, uint32_t id, uint32_t source_id,
		     const struct line_meaning *host, struct diag *diag)
{
	struct profile *p = f->sink->profile;
	struct script_source source = { .file = SPAN("") };
	struct line_meaning m = { .count = 1, .source = source_id };
	struct frame_place place = { 0 };
	struct script_frame frame = s->frames.at[id];
	int rc;

	if (source_id != NO_ID)
		script_source_parse(line_text(s, source_id), &source);
	m.says_inlined = frame.inlined || source.inlined;
	m.has_host = m.says_inlined && host;
	if (add_module(f, frame.module, &place.module, diag) < 0 ||
	    (source.file.len > 0 && profile_add_string(p, source.file, &place.file, diag) < 0))
		return -1;
	if (m.has_host) {
		place.module = host->module;
		place.flags = FRAME_INLINED;
	}
	m.module = place.module;
	place.line = source.line;
	frame.symbol = tidy_drop_offset(frame.symbol);
	if (is_java_chain(frame.symbol, profile_module(p, place.module)))
		rc = add_chain(f, frame.symbol, place, &meanings->chains, &m, diag);
	else
		rc = add_frame(f, frame.symbol, place, &m.frame, diag);
	meanings->lines.at[id] = m;
	return rc;
}

static bool still_holds(const struct line_meaning *m, uint32_t source,
			const struct line_meaning *host)
{
	if (m->count == 0 || m->source != source)
		return false;
	if (!m->says_inlined)
		return true;
	return host ? m->has_host && m->module == host->module : !m->has_host;
}

/* Overwrites the previous stack, noting how much of it stays. */
static int build_stack(struct script_feed *f, const struct script_scanner *s,
		       struct script_meanings *meanings, const struct script_use *uses,
		       size_t count, struct sample *sample, struct diag *diag)
{
	const struct line_meaning *caller = NULL;
	size_t depth = 0, shared = f->frames.len;
	uint32_t source = NO_ID;

	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&meanings->lines.at[uses[i].line]);
	while (count-- > 0) {
		struct script_use use = uses[count];
		const struct line_meaning *m = &meanings->lines.at[use.line];
		const struct line_meaning *host =
			depth > 0 && f->addresses.at[depth - 1] == use.address ? caller : NULL;

		if (!still_holds(m, source, host)) {
			if (s->lines.at[use.line].kind == SCRIPT_LINE_SOURCE) {
				source = use.line;
				continue;
			}
			if (interpret(f, s, meanings, use.line, source, host, diag) < 0)
				return -1;
		}
		if (depth + m->count > f->frames.len &&
		    (sample_check_depth(depth + m->count, diag) < 0 ||
		     vec_resize(&f->frames, depth + m->count, diag) < 0 ||
		     vec_resize(&f->addresses, depth + m->count, diag) < 0))
			return -1;
		for (uint32_t i = 0; i < m->count; i++, depth++) {
			uint32_t frame =
				m->count == 1 ? m->frame : meanings->chains.at[m->frame + i];

			if (depth < shared &&
			    (f->frames.at[depth] != frame || f->addresses.at[depth] != use.address))
				shared = depth;
			f->frames.at[depth] = frame;
			f->addresses.at[depth] = use.address;
		}
		source = NO_ID;
		caller = m;
	}
	sample->frames = f->frames.at;
	sample->addresses = f->addresses.at;
	sample->shared = MIN(MIN(shared, depth), sample->depth);
	sample->depth = depth;
	return 0;
}

/* *sample is the previous one. */
static int feed_sample(struct script_feed *f, const struct script_scanner *s,
		       struct script_meanings *meanings, size_t index, struct sample *sample,
		       struct diag *diag)
{
	const struct script_sample *scanned = &s->samples.at[index];
	const struct script_header *header = &s->origins.at[scanned->origin].header;
	struct origin_meaning *origin = &meanings->origins.at[scanned->origin];
	size_t end = index + 1 < s->samples.len ? scanned[1].first : s->uses.len;
	const struct script_use *uses = end > 0 ? s->uses.at + scanned->first : NULL;
	struct profile *p = f->sink->profile;

	if (!origin->is_known &&
	    (profile_add_string(p, header->command, &origin->command, diag) < 0 ||
	     script_events_columns(&f->events, header, p, &origin->columns, diag) < 0))
		return -1;
	origin->is_known = true;
	if (scanned->period < 0)
		return diag_set(diag, "the period does not fit in 64 bits");
	if (build_stack(f, s, meanings, uses, uses ? end - scanned->first : 0, sample, diag) < 0)
		return -1;
	struct sample_value values[] = { { origin->columns.count, 1 },
					 { origin->columns.period, scanned->period } };
	struct sample whole = *sample;

	whole.values = values;
	whole.value_count = COUNT_OF(values);
	whole.command = origin->command;
	whole.pid = header->pid;
	whole.tid = header->tid;
	return f->sink->add_sample(f->sink, &whole, diag);
}

int script_feed_block(struct script_feed *f, const struct script_scanner *s,
		      struct script_meanings *meanings, struct diag *diag)
{
	struct sample sample = { 0 };

	if (s->bad_count > 0) {
		if (bad_line_at(&f->bad, f->lines_before + s->first_bad_line, diag, "%s: '%.*s'",
				s->first_bad_cause, SPAN_SHOWN(s->first_bad_text)) < 0)
			return -1;
		f->bad.count += s->bad_count - 1;
	}
	if (vec_resize(&meanings->lines, s->lines.len, diag) < 0 ||
	    vec_resize(&meanings->origins, s->origins.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < s->samples.len; i++)
		if (feed_sample(f, s, meanings, i, &sample, diag) < 0)
			return diag_locate(diag, DIAG_LINE, f->bad.in->name,
					   f->lines_before + s->samples.at[i].line);
	f->lost += s->lost;
	f->lines_before += s->line_count;
	return 0;
}

int script_feed_end(struct script_feed *f, struct diag *diag)
{
	const struct perf_columns *columns = &f->events.columns;
	struct recording_column count = { .is_default = true };
	struct recording recording = { .name = f->bad.in->name,
				       .columns = columns->all.at,
				       .column_count = columns->all.len,
				       .period_type = columns->period_type,
				       .lost = f->lost };

	if (columns->all.len == 0) {
		recording.columns = &count;
		recording.column_count = 1;
		if (profile_add_count_column(f->sink->profile, &count.column, diag) < 0)
			return -1;
	}
	bad_lines_report(&f->bad, diag);
	return f->sink->end_input(f->sink, &recording, diag);
}

void script_feed_free(struct script_feed *f)
{
	script_events_free(&f->events);
	strtab_free(&f->paths);
	vec_free(&f->path_modules);
	strtab_free(&f->symbols);
	vec_free(&f->symbol_frames);
	buffer_free(&f->key);
	buffer_free(&f->tidied);
	vec_free(&f->frames);
	vec_free(&f->addresses);
}

void script_meanings_free(struct script_meanings *meanings)
{
	vec_free(&meanings->lines);
	vec_free(&meanings->origins);
	vec_free(&meanings->chains);
}
