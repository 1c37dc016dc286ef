#include "formats/results/feed.h"

#include <math.h>
#include <strings.h>

int feed_run(struct input *in, struct record_sink *sink,
	     int (*read)(struct result_feed *feed, struct span content), struct diag *diag)
{
	struct result_feed feed = { .file = in->name, .sink = sink, .diag = diag };
	struct span content;
	int rc = input_all(in, RESULTS_MAX_SIZE, &content, diag);

	if (rc >= 0)
		rc = read(&feed, content);
	buffer_free(&feed.name);
	buffer_free(&feed.unit);
	return rc;
}

int feed_add(struct result_feed *feed, double value, struct span unit)
{
	struct measurement measurement = { value, unit };
	struct bench_record record = { buffer_span(&feed->name), &measurement, 1 };

	if (feed->name.failed || feed->unit.failed)
		return diag_no_memory(feed->diag);
	/* A row of a table is one line. */
	for (size_t i = 0; i < feed->name.len; i++)
		if ((unsigned char)feed->name.at[i] < ' ')
			feed->name.at[i] = ' ';
	return feed->sink->add_record(feed->sink, &record, feed->diag);
}

void feed_name_is_lone(struct result_feed *feed)
{
	struct buffer *first = feed->sink->lone_name;

	if (!first)
		return;
	if (first->len == 0)
		buffer_add(first, buffer_span(&feed->name));
	if (first->failed || span_equal(buffer_span(first), buffer_span(&feed->name)))
		return;
	diag_warn(feed->diag, "%s: its only benchmark, '%s', is shown in the row of '%s'",
		  feed->file, buffer_text(&feed->name), buffer_text(first));
	feed->name.len = 0;
	buffer_add(&feed->name, buffer_span(first));
}

void feed_skip_line(struct result_feed *feed, uint64_t line, const char *cause, struct span text)
{
	diag_warn(feed->diag, "%s:%" PRIu64 ": left out, as %s: %.*s", feed->file, line, cause,
		  SPAN_SHOWN(text));
	feed->sink->skipped++;
}

bool decimal_parse(struct span text, char mark, double *out)
{
	char copy[64], *end;

	if (text.len == 0 || text.len >= sizeof copy)
		return false;
	for (size_t i = 0; i < text.len; i++) {
		copy[i] = text.ptr[i];
		if (copy[i] == mark)
			copy[i] = '.';
		else if (!ascii_is_digit(copy[i]) && (!copy[i] || !strchr("+-eE", copy[i])))
			return false;
	}
	copy[text.len] = '\0';
	*out = strtod(copy, &end);
	return *end == '\0' && isfinite(*out);
}

bool next_line(struct span *rest, struct span *line)
{
	size_t len = 0;

	if (rest->len == 0)
		return false;
	while (len < rest->len && rest->ptr[len] != '\n' && rest->ptr[len] != '\r')
		len++;
	*line = span_head(*rest, len);
	len += span_starts(span_from(*rest, len), SPAN("\r\n")) ? 2 : len < rest->len;
	*rest = span_from(*rest, len);
	return true;
}

bool is_word(struct span text, const char *word)
{
	return text.len == strlen(word) && strncasecmp(text.ptr, word, text.len) == 0;
}

bool next_word(struct span *rest, struct span *word)
{
	*word = span_trim(*rest);
	*rest = *word;
	for (word->len = 0; word->len < rest->len && !ascii_is_blank(word->ptr[word->len]);)
		word->len++;
	*rest = span_from(*rest, word->len);
	return word->len > 0;
}
