#include "bench/lexer.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/utf8.h"

int lexer_fail(const struct lexer *lexer, size_t offset, const char *message)
{
	int indent = 0;

	for (struct span before = span_head(lexer->source, offset); before.len > 0;)
		indent += utf8_next(&before) >= ' ';
	diag_set(lexer->diag, "syntax error: %s\n\t%.*s\n\t%*s^", message, (int)lexer->source.len,
		 lexer->source.ptr, indent, "");
	return -1;
}

int lexer_fail_quoting(const struct lexer *lexer, const char *what)
{
	char message[400];

	snprintf(message, sizeof message, "%s \"%.*s\"", what, SPAN_SHOWN(lexer->token.text));
	return lexer_fail(lexer, lexer->token.offset, message);
}

void lexer_object(struct lexer *lexer, size_t offset, const char *message)
{
	if (lexer->objection)
		return;
	lexer->objection = message;
	lexer->objection_offset = offset;
}

int lexer_finish(const struct lexer *lexer)
{
	return lexer->objection ? lexer_fail(lexer, lexer->objection_offset, lexer->objection) : 0;
}

static bool is_among(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

static bool ends_word(struct span rest)
{
	return rest.len == 0 || is_among(rest.ptr[0], "():@,") || utf8_is_space(utf8_next(&rest));
}

static bool take_number(struct span *rest, size_t digits, unsigned base, uint32_t *out)
{
	if (rest->len < digits)
		return false;
	for (*out = 0; digits-- > 0; *rest = span_from(*rest, 1)) {
		uint64_t digit;

		if (!span_hex_to_u64(span_head(*rest, 1), &digit) || digit >= base)
			return false;
		*out = *out * base + (uint32_t)digit;
	}
	return true;
}

/* Takes what follows a backslash in one of Go's strings. */
static bool take_escape(struct span *rest, struct buffer *out)
{
	static const char letters[] = "abfnrtv\\\"", meanings[] = "\a\b\f\n\r\t\v\\\"";
	char letter = rest->ptr[0];
	uint32_t code;

	if (!ascii_is_digit(letter))
		*rest = span_from(*rest, 1);
	if (letter == 'u' || letter == 'U')
		return take_number(rest, letter == 'u' ? 4 : 8, 16, &code) &&
		       buffer_add_code_point(out, code);
	if (is_among(letter, letters))
		code = (uint32_t)meanings[strchr(letters, letter) - letters];
	else if (!(letter == 'x' ? take_number(rest, 2, 16, &code)
				 : ascii_is_digit(letter) && take_number(rest, 3, 8, &code)))
		return false;
	buffer_add_char(out, (char)code);
	return code <= UINT8_MAX;
}

static bool unquote(struct span text, struct buffer *out)
{
	while (text.len > 0) {
		char c = text.ptr[0];

		text = span_from(text, 1);
		if (c == '"' || c == '\n')
			return false;
		if (c != '\\')
			buffer_add_char(out, c);
		else if (text.len == 0 || !take_escape(&text, out))
			return false;
	}
	return true;
}

static int read_quoted(struct lexer *lexer, struct span rest)
{
	struct token *token = &lexer->token;
	struct buffer text = { 0 };
	size_t end = 1;
	int rc = -1;

	while (end < rest.len && (rest.ptr[end] != '"' || rest.ptr[end - 1] == '\\'))
		end++;
	if (end == rest.len)
		return lexer_fail(lexer, token->offset, "missing end quote");
	if (!unquote(span_from(span_head(rest, end), 1), &text)) {
		lexer_fail(lexer, token->offset, "bad escape sequence");
	} else if (buffer_check(&text, lexer->diag) == 0) {
		token->text.ptr = arena_copy(lexer->arena, buffer_span(&text), lexer->diag);
		token->text.len = text.len;
		rc = token->text.ptr ? 0 : -1;
	}
	buffer_free(&text);
	token->kind = TOKEN_WORD;
	lexer->position += end + 1;
	return rc;
}

/* The first slash that is neither escaped nor in brackets, or a place past the end. */
static size_t closing_slash(struct span rest)
{
	int classes = 0, groups = 0;
	size_t i = 1;

	for (; i < rest.len && (rest.ptr[i] != '/' || classes != 0 || groups != 0); i++) {
		char c = rest.ptr[i];

		if (c == '\\')
			i++;
		else if (c == '[' || (c == ']' && classes > 0))
			classes += c == '[' ? 1 : -1;
		else if (classes == 0)
			groups += (c == '(') - (c == ')');
	}
	return i;
}

static int read_regexp(struct lexer *lexer, struct span rest)
{
	size_t end = closing_slash(rest);

	if (end >= rest.len)
		return lexer_fail(lexer, lexer->position, "missing close \"/\"");
	lexer->token.kind = TOKEN_REGEXP;
	lexer->token.text = span_from(span_head(rest, end), 1);
	lexer->position += end + 1;
	rest = span_from(rest, end + 1);
	if (ends_word(rest) || is_among(rest.ptr[0], "-*"))
		return 0;
	return lexer_fail(lexer, lexer->position,
			  "regexp must be followed by space or an operator (unescaped \"/\"?)");
}

static int read_token(struct lexer *lexer, bool regexp_allowed)
{
	struct span rest = span_from(lexer->source, lexer->position);
	struct token *token = &lexer->token;

	for (struct span next = rest; next.len > 0 && utf8_is_space(utf8_next(&next));)
		rest = next;
	lexer->position = lexer->source.len - rest.len;
	*token = (struct token){ TOKEN_END, span_head(rest, 0), lexer->position };
	if (rest.len == 0)
		return 0;
	if (rest.ptr[0] == '"')
		return read_quoted(lexer, rest);
	if (rest.ptr[0] == '/' && regexp_allowed)
		return read_regexp(lexer, rest);
	if (is_among(rest.ptr[0], "():@,-*")) {
		token->kind = (unsigned char)rest.ptr[0];
		token->text.len = 1;
	} else {
		while (!ends_word(span_from(rest, token->text.len)))
			token->text.len++;
		token->kind = span_equal(token->text, SPAN("AND"))  ? TOKEN_AND
			      : span_equal(token->text, SPAN("OR")) ? TOKEN_OR
								    : TOKEN_WORD;
	}
	lexer->position += token->text.len;
	return 0;
}

int lexer_next(struct lexer *lexer)
{
	return read_token(lexer, false);
}

int lexer_next_value(struct lexer *lexer)
{
	return read_token(lexer, true);
}
