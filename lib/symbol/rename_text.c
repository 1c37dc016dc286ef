/* Finding the symbols in any text. */
#include "symbol/rename.h"

#include "base/hash.h"
#include "symbol/word.h"

enum { SLOTS = 1 << 16, MAX_REMEMBERED = 16 << 20 };

struct rename_slot {
	uint32_t at; /* of the word, which its name follows */
	uint32_t word_len, name_len;
};

/* A word is remembered when it is met again, so a list of distinct ones touches only the tags. */
struct rename_cache {
	uint16_t tags[SLOTS]; /* of the last word met */
	struct rename_slot slots[SLOTS];
};

static void remember(struct renamer *r, struct rename_slot *slot, struct span word,
		     struct span name)
{
	struct buffer *store = &r->remembered;

	if (word.len + name.len > MAX_REMEMBERED)
		return;
	if (store->len + word.len + name.len > MAX_REMEMBERED) {
		memset(r->cache->slots, 0, sizeof r->cache->slots);
		store->len = 0;
		return;
	}
	*slot = (struct rename_slot){ (uint32_t)store->len, (uint32_t)word.len,
				      (uint32_t)name.len };
	buffer_add(store, word);
	buffer_add(store, name);
}

static int add_word(struct renamer *r, struct span word, struct buffer *out, struct diag *diag)
{
	uint64_t hash = hash_bytes(word);
	size_t index = (hash >> 32) % SLOTS, start = out->len;
	struct rename_slot *slot = &r->cache->slots[index];
	bool met_again = r->cache->tags[index] == (uint16_t)hash;

	r->cache->tags[index] = (uint16_t)hash;
	if (met_again && slot->word_len == word.len) {
		struct span known = span_from(buffer_span(&r->remembered), slot->at);

		if (span_starts(known, word)) {
			buffer_add(out, (struct span){ known.ptr + word.len, slot->name_len });
			return 0;
		}
	}
	if (rename_symbol(r, word, out, diag) < 0)
		return -1;
	if (met_again)
		remember(r, slot, word, span_from(buffer_span(out), start));
	return buffer_check(&r->remembered, diag);
}

static bool looks_mangled(struct span word)
{
	return span_starts(word, SPAN("_Z")) || span_starts(word, SPAN("_R")) ||
	       span_starts(word, SPAN("__Z")) || span_starts(word, SPAN("__R"));
}

/* Numbers are not symbols, nor is a part of a path or of a qualified name. */
static bool may_change(const struct renamer *r, struct span text, struct span word)
{
	struct span before = span_head(text, (size_t)(word.ptr - text.ptr));
	struct span after = span_from(text, before.len + word.len);

	if (word.len == 0 || ascii_is_digit(word.ptr[0]))
		return false;
	if (looks_mangled(word))
		return true;
	if (name_map_is_empty(r->options.map) && !memchr(word.ptr, '.', word.len))
		return false;
	if (span_ends(before, SPAN("::")))
		return memchr(word.ptr, '.', word.len) != NULL;
	return !span_ends(before, SPAN("/")) && !span_starts(after, SPAN("/")) &&
	       !span_starts(after, SPAN("::"));
}

/* Leaves out full stops, leader dots, and the underscore of a mark such as "_[k]". */
static struct span trim_word(struct span word, struct span after)
{
	if (span_ends(word, SPAN("_")) && after.len > 2 && after.ptr[0] == '[' &&
	    after.ptr[2] == ']' && after.ptr[1] >= 'a' && after.ptr[1] <= 'z')
		word.len--;
	while (span_ends(word, SPAN(".")))
		word.len--;
	while (span_starts(word, SPAN("..")) || span_starts(word, SPAN("._Z")) ||
	       span_starts(word, SPAN("$_Z")))
		word = span_from(word, 1 + span_starts(word, SPAN("..")));
	return word;
}

/* The "m" that ends a colour code such as ESC[31m would else join the word after it. */
static size_t colour_code_rest(struct span text, size_t at)
{
	size_t start = at, end = at;

	while (end < text.len && ascii_is_digit(text.ptr[end]))
		end++;
	if (end == text.len || (text.ptr[end] != 'm' && text.ptr[end] != 'K'))
		return 0;
	while (start > 0 && at - start < 32 &&
	       (ascii_is_digit(text.ptr[start - 1]) || text.ptr[start - 1] == ';'))
		start--;
	return span_ends(span_head(text, start), SPAN("\033[")) ? end + 1 - at : 0;
}

static int add_words(struct renamer *r, struct span text, struct buffer *out, struct diag *diag)
{
	const struct name_map *map = r->options.map;
	const char *copied = text.ptr;

	for (size_t at = 0, len; (at += word_gap(span_from(text, at))) < text.len; at += len) {
		struct span rest = span_from(text, at), word;
		size_t phrase;

		if ((len = colour_code_rest(text, at)) > 0)
			continue;
		len = word_length(rest);
		phrase = name_map_is_empty(map) ? 0 : name_map_phrase_length(map, rest, len);
		word = phrase > 0 ? span_head(rest, phrase)
				  : trim_word(span_head(rest, len), span_from(rest, len));
		if (!may_change(r, text, word))
			continue;
		len = MAX(len, phrase);
		buffer_add(out, (struct span){ copied, (size_t)(word.ptr - copied) });
		copied = word.ptr + word.len;
		if (add_word(r, word, out, diag) < 0)
			return -1;
	}
	buffer_add(out, span_from(text, (size_t)(copied - text.ptr)));
	return 0;
}

static int add_chain(struct renamer *r, const struct source_location *chain, struct buffer *out,
		     struct diag *diag)
{
	for (size_t i = 0; i < chain->depth; i++) {
		const struct source_function *function = chain->frames[i].function;

		if (i > 0)
			buffer_add(out, SPAN(" -> "));
		if (rename_function(r, span_of(function->name), span_of(function->linkage), out,
				    diag) < 0)
			return -1;
	}
	return 0;
}

/* Takes text off *rest up to the end of its last backtrace entry. */
static int add_addresses(struct renamer *r, struct span *rest, struct buffer *out,
			 struct diag *diag)
{
	struct backtrace_entry entry;
	struct source_location chain;

	while (backtrace_find(*rest, &entry)) {
		size_t start = entry.module.len, end = (size_t)(entry.end - rest->ptr);

		while (start > 0 && !strchr(" \t\r\n;\"'`=<([", rest->ptr[start - 1]))
			start--;
		entry.module = span_from(entry.module, start);
		if (backtrace_locate(r->options.binaries, &entry, &chain, diag) < 0 ||
		    add_words(r, span_head(*rest, chain.depth > 0 ? start : end), out, diag) < 0 ||
		    add_chain(r, &chain, out, diag) < 0)
			return -1;
		*rest = span_from(*rest, end);
	}
	return 0;
}

int rename_text(struct renamer *r, struct span text, struct buffer *out, struct diag *diag)
{
	if (!r->cache && !(r->cache = calloc(1, sizeof *r->cache)))
		return diag_no_memory(diag);
	if (r->options.binaries && add_addresses(r, &text, out, diag) < 0)
		return -1;
	return add_words(r, text, out, diag) < 0 ? -1 : buffer_check(out, diag);
}
