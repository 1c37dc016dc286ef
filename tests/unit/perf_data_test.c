/* The perf.data reader on made-up recordings, whole and damaged. */
#include <stdio.h>

#include "formats/formats.h"
#include "formats/perf/records.h"
#include "formats/perf/tasks.h"
#include "profile/folder.h"
#include "support/binaries.h"
#include "support/unit.h"

enum { PID = 7, CODE = 0x1000, ATTR = 64, FINISHED_ROUND = 68, FILE_HEADER_SIZE = 104 };

static const struct perf_event_attr clock_event = {
	.type = PERF_TYPE_SOFTWARE,
	.size = sizeof clock_event,
	.sample_period = 1000,
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
	.sample_id_all = 1,
};

struct listing {
	struct sink sink;
	struct buffer text;
};

static int list_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct buffer *text = &((struct listing *)sink)->text;
	const struct profile *p = sink->profile;

	for (size_t i = 0; i < sample->depth; i++) {
		const struct frame *frame = profile_frame(p, sample->frames[i]);

		if (frame->flags & FRAME_GAP)
			buffer_add(text, SPAN("..."));
		buffer_add(text, profile_string(p, profile_function(p, frame->function)->name));
	}
	buffer_add_char(text, ' ');
	return buffer_check(text, diag);
}

static int list_end(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct buffer *text = &((struct listing *)sink)->text;

	buffer_printf(text, "lost=%" PRIu64, recording->lost);
	return buffer_check(text, diag);
}

static int read_bytes(struct span bytes, const char *expected, struct diag *diag)
{
	struct profile profile;
	struct listing listing = { .sink = { &profile, list_sample, list_end } };
	struct input in;

	assert_int_equal(profile_init(&profile, diag), 0);
	int status = input_open_memory(&in, "made.data", bytes, diag);

	if (status == 0)
		status = perf_data_format.read_samples(&in, &(struct read_options){ 0 },
						       &listing.sink, diag);
	if (status == 0 && expected)
		assert_span(buffer_span(&listing.text), expected);
	input_close(&in);
	buffer_free(&listing.text);
	profile_free(&profile);
	return status;
}

static void add_record(struct buffer *out, uint32_t type, struct span body)
{
	buffer_add_le(out, type, 4);
	buffer_add_le(out, PERF_RECORD_MISC_USER, 2);
	buffer_add_le(out, body.len + 8, 2);
	buffer_add(out, body);
}

static void add_map(struct buffer *out, uint64_t time, uint64_t start, uint64_t size, char name)
{
	uint64_t body[] = { PID, start, size, 0, (uint64_t)name, PID, time };

	add_record(out, PERF_RECORD_MMAP, BYTES_OF(body));
}

static void add_sample(struct buffer *out, uint64_t time, uint64_t leaf, uint64_t caller)
{
	uint64_t body[] = { leaf, PID, time, 3, PERF_CONTEXT_USER, leaf, caller };

	add_record(out, PERF_RECORD_SAMPLE, BYTES_OF(body));
}

/* b is mapped over the middle of a, which a second CPU's buffer reports a round late. */
static void add_records(struct buffer *out)
{
	uint64_t lost[] = { 0, 5, PID, 35 };

	add_map(out, 10, CODE, 0x3000, 'a');
	add_sample(out, 40, CODE + 0x1000, CODE + 0x2001);
	add_record(out, FINISHED_ROUND, SPAN(""));
	add_sample(out, 20, CODE + 0x1000, CODE + 1);
	add_map(out, 30, CODE + 0x1000, 0x1000, 'b');
	add_record(out, PERF_RECORD_LOST, BYTES_OF(lost));
	add_record(out, FINISHED_ROUND, SPAN(""));
}

static struct buffer pipe_header(const struct perf_event_attr *event)
{
	struct buffer out = { 0 };

	buffer_add(&out, SPAN("PERFILE2"));
	buffer_add_le(&out, 16, 8);
	add_record(&out, ATTR, BYTES_OF(*event));
	return out;
}

static struct buffer pipe_form(void)
{
	struct buffer out = pipe_header(&clock_event);

	add_records(&out);
	return out;
}

static struct buffer file_form(void)
{
	struct buffer out = { 0 }, records = { 0 };
	uint64_t size = sizeof clock_event + 16;

	add_records(&records);
	uint64_t header[12] = { FILE_HEADER_SIZE,	 size,	     FILE_HEADER_SIZE, size,
				FILE_HEADER_SIZE + size, records.len };

	buffer_add(&out, SPAN("PERFILE2"));
	buffer_add(&out, BYTES_OF(header));
	buffer_add(&out, BYTES_OF(clock_event));
	buffer_add_repeated(&out, 0, 16);
	buffer_add(&out, buffer_span(&records));
	buffer_free(&records);
	return out;
}

TEST(records_apply_in_time_order)
{
	struct buffer forms[] = { pipe_form(), file_form() };
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		assert_ok(read_bytes(buffer_span(&forms[i]), "[a][a] [a][b] lost=5", &diag));
		buffer_free(&forms[i]);
	}
}

/* Only the table tells that the leaf has no frame, and so that its caller is missing. */
TEST(debug_frame_serves_the_first_sample_too)
{
	struct binary *binary = binaries_build(
		"echo 'void leaf(void) {}' | cc -O2 -g -fno-asynchronous-unwind-tables "
		"-fno-unwind-tables -shared -nostdlib -x c -");
	struct {
		uint64_t thread, start, size, offset;
		char path[32];
		uint64_t same_thread, time;
	} map = { PID, CODE, 1 << 20, 0, "", PID, 10 };
	struct buffer out = pipe_header(&clock_event);
	struct diag diag = { 0 };
	size_t count;

	snprintf(map.path, sizeof map.path, "/proc/self/fd/%d", binary_file(binary)->fd);
	add_record(&out, PERF_RECORD_MMAP, BYTES_OF(map));
	add_sample(&out, 20, CODE + binary_symbols(binary, &count)->address, 1);
	add_record(&out, FINISHED_ROUND, SPAN(""));
	assert_ok(read_bytes(buffer_span(&out), "<unknown>...leaf lost=0", &diag));
	buffer_free(&out);
	binary_close(binary);
}

static unsigned warnings;

static void count_warning(struct diag *diag, const char *text)
{
	(void)diag;
	warnings += strstr(text, "kernel frames") != NULL;
}

/* With `-e cpu-clock:u`: a stray walk that meets a mark, then a sample that slid into the kernel.
 */
TEST(a_user_recording_does_not_warn_of_the_kernel)
{
	uint64_t stray[] = { CODE, PID, 20, 4, PERF_CONTEXT_USER, CODE, PERF_CONTEXT_KERNEL, 64 };
	uint64_t late[] = { 64, PID, 30, 4, PERF_CONTEXT_KERNEL, 64, PERF_CONTEXT_USER, CODE };

	for (unsigned excluded = 0; excluded <= 1; excluded++) {
		struct diag diag = { .on_warning = count_warning };
		struct perf_event_attr event = clock_event;

		event.exclude_kernel = excluded == 1;
		struct buffer out = pipe_header(&event);

		add_map(&out, 10, CODE, 0x1000, 'a');
		add_record(&out, PERF_RECORD_SAMPLE, BYTES_OF(stray));
		add_record(&out, PERF_RECORD_SAMPLE, BYTES_OF(late));
		add_record(&out, FINISHED_ROUND, SPAN(""));
		warnings = 0;
		assert_ok(read_bytes(buffer_span(&out),
				     "<unknown>[a] [a][[kernel.kallsyms]] lost=0", &diag));
		assert_int_equal(warnings, !excluded);
		buffer_free(&out);
	}
}

static void count_loss(struct diag *diag, const char *text)
{
	(void)diag;
	warnings += strstr(text, " 5 samples") != NULL;
}

TEST(folding_warns_once_of_lost_samples)
{
	struct diag diag = { .on_warning = count_loss };
	struct buffer file = file_form();
	struct folder folder;
	struct input in;

	warnings = 0;
	assert_ok(folder_init(&folder, &(struct fold_options){ 0 }, &diag));
	assert_ok(input_open_memory(&in, "made.data", buffer_span(&file), &diag));
	assert_ok(format_read_input(&in, &(struct read_options){ 0 }, &folder.sink, &diag));
	assert_int_equal(warnings, 1);
	input_close(&in);
	folder_free(&folder);
	buffer_free(&file);
}

TEST(every_cut_of_a_file_is_refused)
{
	struct buffer file = file_form();
	struct diag diag = { 0 };

	for (size_t size = 0; size < file.len; size++)
		assert_fault(read_bytes((struct span){ file.at, size }, NULL, &diag),
			     "made.data: offset ");
	buffer_free(&file);
}

TEST(a_pipe_cut_inside_a_round_is_refused)
{
	struct buffer pipe = pipe_form();
	struct diag diag = { 0 };

	for (size_t cut = 1; cut < 160; cut++)
		assert_fault(read_bytes((struct span){ pipe.at, pipe.len - cut }, NULL, &diag),
			     "cut short");
	buffer_free(&pipe);
}

TEST(a_chain_longer_than_its_record_is_refused)
{
	uint64_t body[] = { CODE, PID, 50, UINT64_C(1) << 61 };
	struct buffer pipe = pipe_form();
	struct diag diag = { 0 };

	add_record(&pipe, PERF_RECORD_SAMPLE, BYTES_OF(body));
	assert_fault(read_bytes(buffer_span(&pipe), NULL, &diag), "cannot hold");
	buffer_free(&pipe);
}

TEST(random_damage_is_read_or_refused_by_name)
{
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		struct buffer bytes = round % 2 ? pipe_form() : file_form();
		struct diag diag = { 0 };

		for (int i = 0; i < 3; i++)
			bytes.at[random_below(&seed, (uint32_t)bytes.len)] =
				(char)random_below(&seed, 256);
		if (read_bytes(buffer_span(&bytes), NULL, &diag) < 0)
			assert_non_null(strstr(diag.text, "made.data: "));
		buffer_free(&bytes);
	}
}

TEST(a_process_goes_with_its_last_thread)
{
	const uint64_t tick = 100000000;
	struct mapping code = { .start = CODE, .end = CODE + 1 };
	struct tasks tasks = { 0 };
	struct diag diag = { 0 };

	/* The leader exits, and another thread goes on to start many children. */
	assert_ok(address_space_map(tasks_start(&tasks, PID, PID, &diag), code, &diag));
	assert_non_null(tasks_start(&tasks, PID, PID + 1, &diag));
	assert_ok(tasks_exit(&tasks, PID, tick, &diag));
	for (uint32_t i = 2; i < 5000; i++) {
		uint32_t child = 100 + (i % 2 ? i : i % 6); /* half of the pids are soon reused */

		assert_non_null(tasks_start(&tasks, child, child, &diag));
		assert_ok(tasks_fork(&tasks, child, PID, &diag));
		assert_ok(tasks_exit(&tasks, child, i * tick, &diag));
		assert_non_null(address_space_find(tasks_space(&tasks, child, child, &diag), CODE));
	}
	assert_in_range(tasks.spaces.len, 2, 16);
	assert_in_range(tasks.owners.count, 2, 16);
	assert_in_range(tasks.exits.len, 2, 32);
	tasks_free(&tasks);
}

TEST(exec_keeps_old_mappings_only_until_the_new_program_runs)
{
	struct address_space space = { 0 };
	struct diag diag = { 0 };

	assert_ok(address_space_map(&space, (struct mapping){ .start = 10, .end = 40 }, &diag));
	address_space_exec(&space);
	assert_ok(address_space_map(&space, (struct mapping){ .start = 20, .end = 30 }, &diag));
	assert_non_null(address_space_find(&space, 35));
	address_space_drop_stale(&space);
	assert_null(address_space_find(&space, 15));
	assert_non_null(address_space_find(&space, 25));
	assert_null(address_space_find(&space, 35));
	vec_free(&space.mappings);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_apply_in_time_order),
		cmocka_unit_test(debug_frame_serves_the_first_sample_too),
		cmocka_unit_test(a_user_recording_does_not_warn_of_the_kernel),
		cmocka_unit_test(folding_warns_once_of_lost_samples),
		cmocka_unit_test(every_cut_of_a_file_is_refused),
		cmocka_unit_test(a_pipe_cut_inside_a_round_is_refused),
		cmocka_unit_test(a_chain_longer_than_its_record_is_refused),
		cmocka_unit_test(a_process_goes_with_its_last_thread),
		cmocka_unit_test(exec_keeps_old_mappings_only_until_the_new_program_runs),
		cmocka_unit_test(random_damage_is_read_or_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
