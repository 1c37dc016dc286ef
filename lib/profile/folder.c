#include "profile/folder.h"

#define UNKNOWN SPAN("[unknown]")

struct thread {
	uint32_t command;
	int32_t pid, tid;
};

static int finish_name(struct folder *f, uint32_t *name, struct diag *diag)
{
	if (buffer_check(&f->text, diag) < 0)
		return -1;
	return folded_stacks_name(&f->stacks, buffer_span(&f->text), name, diag);
}

static void add_thread_name(struct buffer *out, struct span command, struct thread thread,
			    enum fold_root root)
{
	for (size_t i = 0; i < command.len; i++)
		buffer_add_char(out, (char)(command.ptr[i] == ' ' ? '_' : command.ptr[i]));
	if (root == FOLD_ROOT_COMMAND)
		return;
	if (thread.pid < 0 || (thread.pid == 0 && thread.tid != 0))
		buffer_add(out, SPAN("-?"));
	else
		buffer_printf(out, "-%" PRId32, thread.pid);
	if (root == FOLD_ROOT_TID)
		buffer_printf(out, "/%" PRId32, thread.tid);
}

static int name_root(struct folder *f, const struct sample *sample, uint32_t *name,
		     struct diag *diag)
{
	struct thread thread = { .command = sample->command };
	uint32_t id;

	*name = NO_ID;
	if (sample->command == 0 || (f->options.root == FOLD_ROOT_NONE && sample->depth > 0))
		return 0;
	bool has_ids = f->options.root == FOLD_ROOT_PID || f->options.root == FOLD_ROOT_TID;

	if (has_ids)
		thread = (struct thread){ sample->command, sample->pid, sample->tid };
	if (strtab_add(&f->threads, BYTES_OF(thread), &id, diag) < 0)
		return -1;
	if (id < f->thread_names.len) {
		*name = f->thread_names.at[id];
		return 0;
	}
	f->text.len = 0;
	add_thread_name(&f->text, profile_string(&f->profile, thread.command), thread,
			has_ids ? f->options.root : FOLD_ROOT_COMMAND);
	return finish_name(f, name, diag) < 0 ? -1 : vec_push(&f->thread_names, *name, diag);
}

static struct span function_name(const struct folder *f, uint32_t frame)
{
	const struct profile *p = &f->profile;
	const struct function *function = profile_function(p, profile_frame(p, frame)->function);
	struct span name = profile_string(p, function->name), module, rest;

	if (f->options.no_modules && span_cut(name, '`', &module, &rest) && rest.len > 0 &&
	    span_equal(module, profile_string(p, profile_module(p, function->module)->path)))
		return rest;
	return name;
}

/* An inline chain of a JIT is always marked, as the flame graph scripts do. */
static struct span mark_of(const struct folder *f, const struct frame *frame,
			   const struct module *module)
{
	const struct fold_options *options = &f->options;
	/* Those scripts also count the vdso, which the kernel supplies, as kernel code. */
	bool is_vdso = span_equal(profile_string(&f->profile, module->path), SPAN("[vdso]"));
	enum module_kind kind = is_vdso ? MODULE_KERNEL : module->kind;

	if (frame->flags & FRAME_INLINED && (options->mark_inlined || kind == MODULE_JIT))
		return SPAN("_[i]");
	if (kind == MODULE_KERNEL && options->mark_kernel)
		return SPAN("_[k]");
	return kind == MODULE_JIT && options->mark_jit ? SPAN("_[j]") : SPAN("");
}

static void add_place(struct folder *f, const struct frame *frame, const struct function *function)
{
	if (f->options.place == FOLD_PLACE_NONE || frame->line == 0)
		return;
	if (f->options.place == FOLD_PLACE_FILE && function->file != 0) {
		buffer_add_char(&f->text, ':');
		buffer_add(&f->text, span_basename(profile_string(&f->profile, function->file)));
	}
	buffer_printf(&f->text, ":%" PRIu32, frame->line);
}

static int name_frame(struct folder *f, const struct sample *sample, size_t at, uint32_t *name,
		      struct diag *diag)
{
	uint32_t id = sample->frames[at];
	const struct frame *frame = profile_frame(&f->profile, id);
	const struct function *function = profile_function(&f->profile, frame->function);
	struct span text = function_name(f, id);
	struct span mark = mark_of(f, frame, profile_module(&f->profile, function->module));

	/* As perf spells it. */
	if (sample->addresses && span_equal(text, SPAN("<unknown>")))
		text = UNKNOWN;
	bool shows_address = f->options.addresses && sample->addresses &&
			     span_starts(text, SPAN("[")) && span_ends(text, SPAN("]"));

	f->text.len = 0;
	buffer_add(&f->text, span_head(text, text.len - shows_address));
	if (shows_address)
		buffer_printf(&f->text, " <%" PRIx64 ">]", sample->addresses[at]);
	add_place(f, frame, function);
	if (!span_ends(text, mark) && !span_ends(text, SPAN("_[i]")))
		buffer_add(&f->text, mark);
	if (finish_name(f, name, diag) < 0 ||
	    (id >= f->frame_names.len && vec_resize(&f->frame_names, (size_t)id + 1, diag) < 0))
		return -1;
	if (!shows_address)
		f->frame_names.at[id] = *name + 1;
	return 0;
}

static int name_frames(struct folder *f, const struct sample *sample, size_t first,
		       struct diag *diag)
{
	uint32_t *names = f->path.at + 1;

	for (size_t i = first; i < sample->depth; i++) {
		uint32_t frame = sample->frames[i];

		if (frame < f->frame_names.len && f->frame_names.at[frame] != 0)
			names[i] = f->frame_names.at[frame] - 1;
		else if (name_frame(f, sample, i, &names[i], diag) < 0)
			return -1;
	}
	return 0;
}

/* Where the printed stack starts in the path. */
static size_t find_start(const struct folder *f, const struct sample *sample)
{
	for (size_t at = sample->depth; f->options.skip_after_count > 0 && at > 0; at--) {
		struct span name = function_name(f, sample->frames[at - 1]);

		for (size_t i = 0; i < f->options.skip_after_count; i++)
			if (strcmp(name.ptr, f->options.skip_after[i]) == 0)
				return at;
	}
	return f->path.at[0] == NO_ID;
}

/* The command stays, even above a function of the same name. */
static int fold_recursion(struct folder *f, struct sample *printed, struct diag *diag)
{
	size_t fixed = printed->frames == f->path.at ? 2 : 1, kept = 0;

	if (vec_reserve(&f->filtered, printed->depth, diag) < 0)
		return -1;
	for (size_t i = 0; i < printed->depth; i++)
		if (i < fixed || printed->frames[i] != printed->frames[i - 1])
			f->filtered.at[kept++] = printed->frames[i];
	printed->frames = f->filtered.at;
	printed->depth = kept;
	return 0;
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct folder *f = (struct folder *)sink;
	struct sample printed = { .values = sample->values, .value_count = sample->value_count };
	size_t shared = f->options.addresses ? 0 : sample->shared, start;
	uint32_t root;

	if (name_root(f, sample, &root, diag) < 0 ||
	    vec_reserve(&f->path, sample->depth + 1, diag) < 0 ||
	    name_frames(f, sample, shared, diag) < 0)
		return -1;
	if (root == NO_ID && sample->depth == 0 &&
	    folded_stacks_name(&f->stacks, UNKNOWN, &root, diag) < 0)
		return -1;
	/* The tree walks faster in batches, which sharing ends, so a short share is not told. */
	if (shared > sample->depth / 2 && root == f->path.at[0] && !f->options.fold_recursion &&
	    f->options.skip_after_count == 0)
		printed.shared = shared + (root != NO_ID);
	f->path.at[0] = root;
	start = find_start(f, sample);
	printed.frames = f->path.at + start;
	printed.depth = sample->depth + 1 - start;
	f->samples += 1 + sample->merged;
	if (f->options.fold_recursion && fold_recursion(f, &printed, diag) < 0)
		return -1;
	return calltree_add_sample(&f->stacks.tree, &printed, diag);
}

static void warn_of_left_out(const struct folder *f, const struct recording *r, uint32_t event,
			     struct diag *diag)
{
	const struct profile *p = &f->profile;
	uint32_t kept = weight_count_column(p, r, event);
	struct buffer list = { 0 };

	for (size_t i = 0; kept != NO_ID && i < r->column_count; i++) {
		uint32_t other = r->columns[i].column, count = weight_count_column(p, r, other);
		uint64_t samples = count == NO_ID ? 0 : f->stacks.tree.columns.at[count].magnitude;

		if (count != kept && samples > 0)
			buffer_printf(&list, "%s%" PRIu64 " sample%s of %s",
				      list.len > 0 ? ", " : "", samples, samples == 1 ? "" : "s",
				      weight_name(p, other).ptr);
	}
	if (list.len > 0)
		diag_warn(diag, "%s: folded the event %s and left out %s; --event-filter chooses",
			  r->name, weight_name(p, event).ptr, buffer_text(&list));
	if (r->lost > 0 && !r->warned_of_lost)
		diag_warn(diag, "%s: the recorder lost %" PRIu64 " samples", r->name, r->lost);
	buffer_free(&list);
}

/* Unless the user chose, later inputs follow the first, so that unlike things are never added. */
static int choose_column(struct folder *f, const struct recording *r, uint32_t *column,
			 struct diag *diag)
{
	const struct profile *p = &f->profile;
	struct weight_choice choice = f->options.choice;
	uint32_t event;

	for (size_t i = 0; !choice.event && i < r->column_count; i++)
		if (r->columns[i].column == f->event)
			choice.event = weight_name(p, f->event).ptr;
	if (weight_choose(p, r, choice, &event, column, diag) < 0)
		return -1;
	if (f->column == NO_ID) {
		f->column = *column;
		f->event = event;
	}
	if (*column != f->column && *column != weight_count_column(p, r, event))
		return diag_set(diag, "weighs %s, but the input before it %s; try --weight samples",
				weight_name(p, *column).ptr, weight_name(p, f->column).ptr);
	if (*column != f->column && !choice.weight)
		return diag_set(diag,
				"has counts only, but the input before it weighs %s; "
				"try --weight samples",
				weight_name(p, f->column).ptr);
	warn_of_left_out(f, r, event, diag);
	return 0;
}

static int take_weights(struct folder *f, const struct calltree_column *column, struct diag *diag)
{
	size_t side = f->options.diff && f->stacks.tree.inputs > 1;
	i64_vec *weights = &f->stacks.weights[side];

	if (column->magnitude > INT64_MAX - f->totals[side])
		return diag_set(diag, "the sum of the values does not fit in 64 bits");
	f->totals[side] += column->magnitude;
	if (vec_resize(weights, MAX(weights->len, column->values.len), diag) < 0)
		return -1;
	for (size_t i = 0; i < column->values.len; i++)
		weights->at[i] += column->values.at[i];
	return 0;
}

/* Only now are the columns known, so the tree has held them all. */
static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct folder *f = (struct folder *)sink;
	struct calltree *tree = &f->stacks.tree;
	uint32_t column;

	if (calltree_end_input(tree, &f->profile, recording, diag) < 0)
		return -1;
	if (f->samples > f->samples_before &&
	    (choose_column(f, recording, &column, diag) < 0 ||
	     take_weights(f, &tree->columns.at[column], diag) < 0))
		return -1;
	f->samples_before = f->samples;
	for (size_t i = 0; i < tree->columns.len; i++)
		tree->columns.at[i].magnitude = tree->columns.at[i].values.len = 0;
	return 0;
}

int folder_init(struct folder *f, const struct fold_options *options, struct diag *diag)
{
	*f = (struct folder){
		.sink = { .profile = &f->profile,
			  .add_sample = add_sample,
			  .end_input = end_input },
		.stacks.is_diff = options->diff,
		.column = NO_ID,
		.options = *options,
		.event = NO_ID,
	};
	return profile_init(&f->profile, diag);
}

void folder_free(struct folder *f)
{
	profile_free(&f->profile);
	folded_stacks_free(&f->stacks);
	vec_free(&f->frame_names);
	strtab_free(&f->threads);
	vec_free(&f->thread_names);
	vec_free(&f->path);
	vec_free(&f->filtered);
	buffer_free(&f->text);
}
