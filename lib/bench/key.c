#include "bench/key.h"

/* "Sort/size=10/stable-8" has the base "Sort", the parts "/size=10/stable" and the procs "-8". */
struct name {
	struct span base, parts, procs;
};

static struct span take_until_slash(struct span *rest, size_t from)
{
	const char *slash = memchr(rest->ptr + from, '/', rest->len - from);
	struct span taken = span_head(*rest, slash ? (size_t)(slash - rest->ptr) : rest->len);

	*rest = span_from(*rest, taken.len);
	return taken;
}

static struct name split(struct span text)
{
	size_t digits = text.len, end = text.len;
	struct name name;

	while (digits > 0 && ascii_is_digit(text.ptr[digits - 1]))
		digits--;
	if (digits > 0 && digits < text.len && text.ptr[digits - 1] == '-')
		end = digits - 1;
	name.procs = span_from(text, end);
	name.parts = span_head(text, end);
	name.base = take_until_slash(&name.parts, 0);
	return name;
}

static struct span part_value(struct name name, struct span key)
{
	if (name.procs.len > 0 && span_equal(key, SPAN("/gomaxprocs")))
		return span_from(name.procs, 1);
	while (name.parts.len > 0) {
		struct span part = take_until_slash(&name.parts, 1);

		if (part.len > key.len && part.ptr[key.len] == '=' && span_starts(part, key))
			return span_from(part, key.len + 1);
	}
	return SPAN("");
}

struct span key_value(struct span key, const struct subject *subject)
{
	if (span_equal(key, SPAN(".fullname")))
		return subject->name;
	if (span_equal(key, SPAN(".file")))
		return subject->file;
	if (span_equal(key, SPAN(".name")))
		return split(subject->name).base;
	if (span_starts(key, SPAN("/")))
		return part_value(split(subject->name), key);
	return config_get(subject->config, key);
}

void key_reduce_name(struct span text, const struct strtab *claimed, struct buffer *out)
{
	struct name name = split(text);

	buffer_add(out, strtab_find(claimed, SPAN(".name")) == NO_ID ? name.base : SPAN("*"));
	while (name.parts.len > 0) {
		struct span part = take_until_slash(&name.parts, 1), key, value;

		if (!span_cut(part, '=', &key, &value) || strtab_find(claimed, key) == NO_ID)
			buffer_add(out, part);
	}
	if (strtab_find(claimed, SPAN("/gomaxprocs")) == NO_ID)
		buffer_add(out, name.procs);
}
