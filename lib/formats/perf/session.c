#include "formats/perf/session.h"

#include <stdio.h>

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
enum { WORD = 8, NOTABLE_BROKEN_PERCENT = 10, ENOUGH_SAMPLES = 100 };

static unsigned cpu_mode(const struct perf_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* In the kernel and in generated code, an offset is the address itself. */
static int map_kernel(struct perf_session *s, struct span path,
		      const struct file_identity *identity, uint64_t start, uint64_t end,
		      struct diag *diag)
{
	struct mapping mapping = { .start = start,
				   .end = end,
				   .offset = start,
				   .image = images_add(&s->images, path, MODULE_KERNEL, identity,
						       diag) };

	return mapping.image ? address_space_map(&s->tasks.kernel, mapping, diag) : -1;
}

int perf_session_init(struct perf_session *s, const char *name, struct sink *sink,
		      struct diag *diag)
{
	*s = (struct perf_session){ .name = name, .sink = sink, .images.profile = sink->profile };
	s->resolver.sites.images = &s->images;
	return map_kernel(s, SPAN(KERNEL_IMAGE_PATH), &(struct file_identity){ 0 }, 0, UINT64_MAX,
			  diag);
}

/* Returns as stack_resolve does. */
static int resolve(struct perf_session *s, const struct raw_sample *raw, struct sample *sample,
		   struct diag *diag)
{
	const struct stack_address *addresses = raw->addresses;
	size_t count = raw->address_count;

	if (raw->top.machine) {
		s->completed.len = 0;
		if (vec_reserve(&s->completed, count, diag) < 0)
			return -1;
		memcpy(s->completed.at, addresses, count * sizeof *addresses);
		s->completed.len = count;
		if (user_stack_complete(&s->unwinder, &s->resolver, raw->space, &raw->top,
					&s->completed, diag) < 0)
			return -1;
		addresses = s->completed.at;
		count = s->completed.len;
	}
	return stack_resolve(&s->resolver, raw->space, &s->tasks.kernel, addresses, count, sample,
			     diag);
}

static int deliver(struct perf_session *s, const struct raw_sample *raw, struct diag *diag)
{
	struct sample sample = { .values = raw->values,
				 .value_count = raw->value_count,
				 .command = raw->command,
				 .pid = (int32_t)raw->pid,
				 .tid = (int32_t)raw->tid,
				 .merged = raw->repeats - 1 };
	int whole = resolve(s, raw, &sample, diag);

	if (whole < 0)
		return -1;
	if (!whole || raw->is_cut_short)
		s->cut_short += raw->repeats;
	return s->sink->add_sample(s->sink, &sample, diag);
}

static int deliver_batch(struct perf_session *s, struct diag *diag)
{
	for (struct raw_sample raw; batch_take(&s->batch, &raw);)
		if (deliver(s, &raw, diag) < 0)
			return -1;
	batch_free(&s->batch);
	stack_forget(&s->resolver);
	return 0;
}

static void expect_address(struct perf_session *s, const struct address_space *space,
			   uint64_t address)
{
	const struct mapping *mapping = address_space_find(space, address);

	if (mapping)
		images_expect(&s->images, mapping->image,
			      address - mapping->start + mapping->offset);
}

static int postpone(struct perf_session *s, const struct raw_sample *raw, struct diag *diag)
{
	int is_new = batch_add(&s->batch, raw, diag);

	if (is_new <= 0)
		return is_new;
	/* The two ends of the stacks soon show the files that matter. */
	if (!s->is_live) {
		expect_address(s, raw->space, raw->addresses[0].address);
		expect_address(s, raw->space, raw->addresses[raw->address_count - 1].address);
	}
	return batch_is_full(&s->batch) ? deliver_batch(s, diag) : 0;
}

static int apply_kernel_map(struct perf_session *s, const struct perf_record *record,
			    struct diag *diag)
{
	const struct file_identity *identity = &record->map.identity;
	struct kernel *kernel = &s->images.kernel;
	struct span path = record->map.path, image = SPAN(KERNEL_IMAGE_PATH);
	uint64_t start = record->map.start, end = start + record->map.size;

	if (!span_starts(path, image))
		return map_kernel(s, path, identity, start, end, diag);
	/* The name of a symbol follows the image's, and the offset is that symbol's address. */
	snprintf(kernel->anchor_name, sizeof kernel->anchor_name, "%.*s",
		 SPAN_SHOWN(span_from(path, image.len)));
	kernel->anchor = record->map.offset;
	kernel->start = start;
	kernel->end = end;
	if (identity->build_id_size == 0)
		return 0;
	return images_set_build_id(
		&s->images, image,
		(struct span){ (const char *)identity->build_id, identity->build_id_size }, diag);
}

static bool is_generated_code(struct span path)
{
	return span_equal(path, SPAN("//anon")) || span_starts(path, SPAN("/memfd:")) ||
	       span_starts(path, SPAN("/dev/zero")) || span_starts(path, SPAN("/anon_hugepage")) ||
	       span_starts(path, SPAN("/SYSV")) || span_starts(path, SPAN("[anon")) ||
	       span_equal(path, SPAN("[heap]")) || span_starts(path, SPAN("[stack"));
}

static int apply_map(struct perf_session *s, const struct perf_record *record, struct diag *diag)
{
	if (record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return 0;
	if (cpu_mode(record) == PERF_RECORD_MISC_KERNEL)
		return deliver_batch(s, diag) < 0 ? -1 : apply_kernel_map(s, record, diag);
	if (cpu_mode(record) != PERF_RECORD_MISC_USER)
		return 0;
	bool generated = is_generated_code(record->map.path);
	struct mapping mapping = {
		.start = record->map.start,
		.end = record->map.start + record->map.size,
		.offset = generated ? record->map.start : record->map.offset,
		.image = generated ? images_add_generated(&s->images, record->pid, diag)
				   : images_add(&s->images, record->map.path, MODULE_USER,
						&record->map.identity, diag),
	};
	struct address_space *space = tasks_space(&s->tasks, record->pid, record->tid, diag);

	if (!mapping.image || !space)
		return -1;
	images_note_mapping(&s->images, mapping.image, record->time);
	return address_space_map(space, mapping, diag);
}

static int apply_command(struct perf_session *s, const struct perf_record *record,
			 struct diag *diag)
{
	/* A thread that execs takes over the tid of its leader, which has just exited. */
	struct address_space *space = tasks_start(&s->tasks, record->pid, record->tid, diag);
	uint32_t command;

	if (!space || profile_add_string(s->sink->profile, record->command, &command, diag) < 0)
		return -1;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		address_space_exec(space);
	return map_put(&s->tasks.commands, record->tid, command, diag);
}

static int apply_fork(struct perf_session *s, const struct perf_record *record, struct diag *diag)
{
	uint32_t command = map_get(&s->tasks.commands, record->parent.tid);

	if (!tasks_start(&s->tasks, record->pid, record->tid, diag))
		return -1;
	if (command != NO_ID && map_put(&s->tasks.commands, record->tid, command, diag) < 0)
		return -1;
	/* perf marks the forks that it makes up for running processes, whose mappings follow. */
	if (record->pid == record->parent.pid || (record->misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;
	return tasks_fork(&s->tasks, record->pid, record->parent.pid, diag);
}

static enum address_context context_of(bool is_user, bool is_kernel)
{
	return is_user ? CONTEXT_USER : is_kernel ? CONTEXT_KERNEL : CONTEXT_GUEST;
}

/* Returns 1 if the stack goes on beyond the bytes that were copied of it, else 0, or -1. */
static int gather_addresses(struct perf_session *s, const struct address_space *space,
			    const struct perf_record *record, struct diag *diag)
{
	const struct perf_event_attr *attr = &s->events.all.at[record->event].attr;
	struct span chain = record->sample.chain;
	struct stack_address next = {
		.address = record->sample.ip,
		.context = context_of(cpu_mode(record) == PERF_RECORD_MISC_USER,
				      cpu_mode(record) == PERF_RECORD_MISC_KERNEL),
	}, interrupted = next;

	s->addresses.len = 0;
	if (vec_reserve(&s->addresses, chain.len / WORD + 1, diag) < 0)
		return -1;
	for (size_t at = 0; at < chain.len; at += WORD) {
		next.address = load_le64(chain.ptr + at);
		/* The user's part comes last. A mark within it is data that a stray walk met. */
		if (at > 0 && next.context == CONTEXT_USER &&
		    next.address >= (uint64_t)PERF_CONTEXT_MAX)
			continue;
		if (next.address == CONTEXT_USER_DEFERRED)
			return diag_set(
				diag,
				"deferred call chains are not supported; record with plain -g");
		if (next.address >= (uint64_t)PERF_CONTEXT_MAX) {
			next.context = context_of(next.address == (uint64_t)PERF_CONTEXT_USER,
						  next.address == (uint64_t)PERF_CONTEXT_KERNEL);
			next.origin = ORIGIN_INTERRUPTED;
		} else if (next.address != 0) {
			s->addresses.at[s->addresses.len++] = next;
			next.origin = ORIGIN_FRAME_POINTER;
		}
	}
	int ran_out = user_stack_is_recorded(attr)
			      ? user_stack_unwind(&s->unwinder, &s->resolver, space, attr, record,
						  &s->addresses, diag)
			      : 0;

	if (s->addresses.len == 0)
		s->addresses.at[s->addresses.len++] = interrupted;
	return ran_out;
}

static int add_values(struct perf_session *s, uint32_t event, uint64_t period, struct diag *diag)
{
	struct event_columns columns = s->columns.by_event.at[event];

	if (period > INT64_MAX)
		return diag_set(diag, "damaged: a sample has the period %" PRIu64, period);
	if (columns.period == NO_ID)
		return 0;
	if (vec_reserve(&s->values, 2, diag) < 0)
		return -1;
	s->values.at[s->values.len++] = (struct sample_value){ columns.count, 1 };
	s->values.at[s->values.len++] = (struct sample_value){ columns.period, (int64_t)period };
	return 0;
}

/* With `-e '{a,b}:S'` a sample holds running totals, and stands for their growth. */
static int add_counter(struct perf_session *s, uint64_t id, uint32_t tid, uint64_t total,
		       struct diag *diag)
{
	uint32_t event = map_get(&s->events.by_id, id);

	if (event == NO_ID)
		return diag_set(diag, "damaged: no event has the id %" PRIu64, id);
	/* Inherited counters share an id but count for each thread. */
	uint64_t key = s->events.all.at[event].attr.inherit ? id ^ (uint64_t)tid << 40 : id;
	uint32_t slot = map_get(&s->counter_ids, key);

	if (slot == NO_ID) {
		slot = (uint32_t)s->counters.len;
		if (vec_push(&s->counters, 0, diag) < 0 ||
		    map_put(&s->counter_ids, key, slot, diag) < 0)
			return -1;
	}
	uint64_t before = s->counters.at[slot], growth = total >= before ? total - before : total;

	s->counters.at[slot] = total;
	return growth ? add_values(s, event, growth, diag) : 0;
}

static int gather_values(struct perf_session *s, const struct perf_record *record,
			 struct diag *diag)
{
	struct span counters = record->sample.counters;

	s->values.len = 0;
	if (s->columns.by_event.len < s->events.all.len &&
	    perf_columns_update(&s->columns, &s->events, s->sink->profile, diag) < 0)
		return -1;
	for (size_t at = 0; at < counters.len; at += record->sample.counter_size)
		if (add_counter(s, load_le64(counters.ptr + at + record->sample.counter_id_at),
				record->tid, load_le64(counters.ptr + at), diag) < 0)
			return -1;
	return counters.len ? 0 : add_values(s, record->event, record->sample.period, diag);
}

static bool has_user_chains(const struct perf_event_attr *attr)
{
	return ((attr->sample_type & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user) ||
	       user_stack_is_recorded(attr);
}

static int apply_sample(struct perf_session *s, const struct perf_record *record, struct diag *diag)
{
	const struct perf_event_attr *attr = &s->events.all.at[record->event].attr;
	struct address_space *space = tasks_space(&s->tasks, record->pid, record->tid, diag);
	uint32_t command = map_get(&s->tasks.commands, record->tid);
	struct raw_sample sample = { .command = command == NO_ID ? 0 : command,
				     .pid = record->pid,
				     .tid = record->tid,
				     .repeats = 1 };

	if (!space || gather_values(s, record, diag) < 0)
		return -1;
	if (s->values.len == 0)
		return 0;
	if (space->has_stale && cpu_mode(record) == PERF_RECORD_MISC_USER) {
		address_space_drop_stale(space);
		stack_forget(&s->resolver);
	}
	if (record->tid == 0 && command == NO_ID && (attr->sample_type & PERF_SAMPLE_TID) &&
	    profile_add_string(s->sink->profile, SPAN("swapper"), &sample.command, diag) < 0)
		return -1;
	int ran_out = gather_addresses(s, space, record, diag);

	if (ran_out < 0)
		return -1;
	sample.space = space;
	sample.addresses = s->addresses.at;
	sample.address_count = (uint32_t)s->addresses.len;
	sample.top = user_stack_top(&s->unwinder, space, attr, record, &s->addresses);
	sample.values = s->values.at;
	sample.value_count = (uint32_t)s->values.len;
	sample.is_cut_short =
		ran_out || !has_user_chains(attr) ||
		(!attr->exclude_callchain_user && s->addresses.len == attr->sample_max_stack);
	s->resolver.sites.wants_kernel |= !attr->exclude_kernel;
	s->ran_out += ran_out > 0;
	s->first_time = s->samples++ ? MIN(s->first_time, record->time) : record->time;
	s->last_time = MAX(s->last_time, record->time);
	if (!space->version)
		space->version = ++s->space_versions;
	return s->may_batch ? postpone(s, &sample, diag) : deliver(s, &sample, diag);
}

static int add_lost(uint64_t *total, uint64_t lost, struct diag *diag)
{
	if (lost > INT64_MAX - *total)
		return diag_set(diag, "damaged: %" PRIu64 " samples are said to be lost", lost);
	*total += lost;
	return 0;
}

int perf_session_apply(struct perf_session *s, const struct perf_record *record, struct diag *diag)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return apply_sample(s, record, diag);
	stack_forget(&s->resolver);
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_map(s, record, diag);
	case PERF_RECORD_COMM:
		return apply_command(s, record, diag);
	case PERF_RECORD_FORK:
		return apply_fork(s, record, diag);
	case PERF_RECORD_EXIT:
		return tasks_exit(&s->tasks, record->tid, record->time, diag);
	case PERF_RECORD_LOST:
		return add_lost(&s->lost_records, record->lost, diag);
	case PERF_RECORD_LOST_SAMPLES:
		return add_lost(&s->lost_samples, record->lost, diag);
	default:
		return 0;
	}
}

/* perf repeats at the end, for each event, what the buffers reported on the way. */
uint64_t perf_session_lost(const struct perf_session *s)
{
	return MAX(s->lost_records, s->lost_samples);
}

static const char *remedy_for_cut_stacks(const struct perf_session *s, bool unwound)
{
	if (s->is_by_timer)
		return "build with -fno-omit-frame-pointer; the timer also cuts stacks that are "
		       "hundreds of frames deep";
	if (!unwound)
		return "build with -fno-omit-frame-pointer, and for very deep stacks raise "
		       "kernel.perf_event_max_stack";
	if (s->ran_out > s->cut_short / 2)
		return "copy more of each, with --call-graph dwarf,65528";
	return "they pass through code without unwind tables, so try --call-graph fp";
}

static void warn_of_quality(const struct perf_session *s, uint64_t lost, struct diag *diag)
{
	bool walked = false, unwound = false, other_kind = false;

	for (size_t i = 0; i < s->events.all.len; i++) {
		const struct perf_event_attr *attr = &s->events.all.at[i].attr;

		walked |= has_user_chains(attr);
		unwound |= user_stack_is_recorded(attr);
		other_kind |= attr->exclude_callchain_user && !user_stack_is_recorded(attr);
	}
	if (lost)
		diag_warn(diag,
			  "%s: the %s dropped %" PRIu64 " samples and kept %" PRIu64
			  "; record with a larger -m or a lower -F",
			  s->name, s->is_by_timer ? "timer" : "kernel", lost, s->samples);
	if (s->samples == 0)
		diag_warn(diag, "%s: the recording has no samples", s->name);
	else if (other_kind)
		diag_warn(diag,
			  "%s: this kind of call chain is not read, so callers are missing; "
			  "record with --call-graph fp, or on x86-64 and arm64 with dwarf",
			  s->name);
	else if (walked && s->samples >= ENOUGH_SAMPLES &&
		 s->cut_short * 100 >= s->samples * NOTABLE_BROKEN_PERCENT)
		diag_warn(diag, "%s: %" PRIu64 "%% of the stacks do not reach their root; %s",
			  s->name, s->cut_short * 100 / s->samples,
			  remedy_for_cut_stacks(s, unwound));
}

int perf_session_end(struct perf_session *s, struct diag *diag)
{
	if (deliver_batch(s, diag) < 0)
		return diag_locate(diag, DIAG_FILE, s->name, 0);
	if (perf_columns_update(&s->columns, &s->events, s->sink->profile, diag) < 0)
		return -1;
	if (s->columns.all.len == 0)
		return diag_file(diag, s->name, "the recording has no event that takes samples");
	struct recording recording = {
		.name = s->name,
		.columns = s->columns.all.at,
		.column_count = s->columns.all.len,
		.duration_ns = (int64_t)MIN(s->last_time - s->first_time, INT64_MAX),
		.period_type = s->columns.period_type,
		.period = s->columns.period,
		.cut_short = s->cut_short,
		.lost = perf_session_lost(s),
		.warned_of_lost = true,
	};

	warn_of_quality(s, recording.lost, diag);
	return s->sink->end_input(s->sink, &recording, diag);
}

void perf_session_free(struct perf_session *s)
{
	stack_resolver_free(&s->resolver);
	batch_free(&s->batch);
	user_unwinder_free(&s->unwinder);
	tasks_free(&s->tasks);
	images_free(&s->images);
	perf_columns_free(&s->columns);
	perf_events_free(&s->events);
	vec_free(&s->addresses);
	vec_free(&s->completed);
	vec_free(&s->values);
	vec_free(&s->counters);
	map_free(&s->counter_ids);
}
