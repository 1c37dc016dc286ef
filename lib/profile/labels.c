#include "profile/labels.h"

#include "base/pattern.h"

int label_filter_add_rule(struct label_filter *f, enum label_action action, const char *text,
			  struct diag *diag)
{
	struct label_rule rule = { .action = action, .key = span_of(text) };
	struct span value;

	if (vec_reserve(&f->rules, 1, diag) < 0)
		return -1;
	if (action != LABEL_ROOT && span_cut(span_of(text), '=', &rule.key, &value) &&
	    !(rule.value = pattern_compile(value, PATTERN_WHOLE, diag)))
		return -1;
	f->rules.at[f->rules.len++] = rule;
	return rule.key.len > 0 ? 0 : diag_set(diag, "the label '%s' has no key", text);
}

static int add_label(struct label_filter *f, struct span key, struct sample_label label,
		     struct diag *diag)
{
	if (label.text == 0 && label.number == 0)
		return 0;
	if (profile_add_string(f->sink.profile, key, &label.key, diag) < 0)
		return -1;
	return vec_push(&f->labels, label, diag);
}

static int gather_labels(struct label_filter *f, const struct sample *sample, struct diag *diag)
{
	f->labels.len = 0;
	for (size_t i = 0; i < sample->label_count; i++)
		if (vec_push(&f->labels, sample->labels[i], diag) < 0)
			return -1;
	if (add_label(f, SPAN("comm"), (struct sample_label){ .text = sample->command }, diag) <
		    0 ||
	    add_label(f, SPAN("pid"), (struct sample_label){ .number = sample->pid }, diag) < 0)
		return -1;
	return add_label(f, SPAN("tid"), (struct sample_label){ .number = sample->tid }, diag);
}

/* Appends the value to f->text, if the label has the rule's key. */
static bool spell_value(struct label_filter *f, struct label_rule *rule,
			const struct sample_label *label)
{
	if (!span_equal(profile_string(f->sink.profile, label->key), rule->key))
		return false;
	rule->key_seen = true;
	if (label->text != 0)
		buffer_add(&f->text, profile_string(f->sink.profile, label->text));
	else
		buffer_add_i64(&f->text, label->number);
	return true;
}

/* A key may occur several times in a sample, and any of its values may match. */
static int matches(struct label_filter *f, struct label_rule *rule, struct diag *diag)
{
	int rc = 0;

	for (size_t i = 0; i < f->labels.len && rc == 0; i++) {
		f->text.len = 0;
		if (spell_value(f, rule, &f->labels.at[i]))
			rc = rule->value ? pattern_match(rule->value, buffer_span(&f->text), diag)
					 : 1;
	}
	return rc;
}

static int is_kept(struct label_filter *f, struct diag *diag)
{
	bool kept = true;

	for (size_t i = 0; i < f->rules.len; i++) {
		struct label_rule *rule = &f->rules.at[i];
		int rc = matches(f, rule, diag);

		if (rc < 0)
			return -1;
		kept &= rule->action == LABEL_ROOT || (rc > 0) == (rule->action == LABEL_KEEP);
	}
	return buffer_check(&f->text, diag) < 0 ? -1 : kept;
}

static int add_roots(struct label_filter *f, struct label_rule *rule, struct diag *diag)
{
	for (size_t i = 0; i < f->labels.len; i++) {
		uint32_t id;

		f->text.len = 0;
		buffer_add(&f->text, rule->key);
		buffer_add_char(&f->text, '=');
		if (!spell_value(f, rule, &f->labels.at[i]))
			continue;
		if (buffer_check(&f->text, diag) < 0 ||
		    profile_add_named_frame(f->sink.profile, buffer_span(&f->text), &id, diag) <
			    0 ||
		    vec_push(&f->frames, id, diag) < 0)
			return -1;
	}
	return 0;
}

static int pass_on(struct label_filter *f, struct sample sample, struct diag *diag)
{
	/* The sample before this one may have been left out, or have had other roots. */
	sample.shared = f->frames.len = 0;
	for (size_t i = 0; i < f->rules.len; i++)
		if (f->rules.at[i].action == LABEL_ROOT && add_roots(f, &f->rules.at[i], diag) < 0)
			return -1;
	if (f->frames.len > 0) {
		for (size_t i = 0; i < sample.depth; i++)
			if (vec_push(&f->frames, sample.frames[i], diag) < 0)
				return -1;
		sample.frames = f->frames.at;
		sample.depth = f->frames.len;
		sample.addresses = NULL;
	}
	return f->next->add_sample(f->next, &sample, diag);
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct label_filter *f = (struct label_filter *)sink;
	int rc = gather_labels(f, sample, diag) < 0 ? -1 : is_kept(f, diag);

	f->samples += 1 + sample->merged;
	if (rc != 0)
		return rc < 0 ? -1 : pass_on(f, *sample, diag);
	f->left_out += 1 + sample->merged;
	f->cut_short_left_out += sample->cut_short;
	return 0;
}

static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct label_filter *f = (struct label_filter *)sink;
	struct recording kept = *recording;

	kept.cut_short -= f->cut_short_left_out;
	f->cut_short_left_out = 0;
	return f->next->end_input(f->next, &kept, diag);
}

struct sink *label_filter_before(struct label_filter *f, struct sink *next)
{
	f->sink = (struct sink){ next->profile, add_sample, end_input };
	f->next = next;
	return f->rules.len > 0 ? &f->sink : next;
}

void label_filter_free(struct label_filter *f)
{
	for (size_t i = 0; i < f->rules.len; i++)
		pattern_free(f->rules.at[i].value);
	vec_free(&f->rules);
	vec_free(&f->labels);
	vec_free(&f->frames);
	buffer_free(&f->text);
}
