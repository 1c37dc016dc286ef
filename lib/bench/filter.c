#include "bench/filter.h"

#include "base/pattern.h"
#include "bench/lexer.h"

enum step_kind { STEP_MATCH, STEP_TRUE, STEP_NOT, STEP_AND, STEP_OR, STEP_BRACKET };

struct filter_step {
	enum step_kind kind;
	struct span key, word;
	struct pattern *pattern; /* owned; stands in for the word */
};

struct parser {
	struct lexer lexer;
	struct filter *filter;
	VEC(enum step_kind) waiting; /* operators and open brackets, which bind in enum order */
	size_t depth;
};

static int emit(struct parser *p, enum step_kind kind)
{
	return vec_push(&p->filter->steps, ((struct filter_step){ .kind = kind }), p->lexer.diag);
}

/* Emits the waiting operators that bind at least as tightly as `kind`. */
static int settle(struct parser *p, enum step_kind kind)
{
	while (p->waiting.len > 0 && vec_last(&p->waiting) <= kind)
		if (emit(p, p->waiting.at[--p->waiting.len]) < 0)
			return -1;
	return 0;
}

static int defer(struct parser *p, enum step_kind kind)
{
	if ((kind == STEP_AND || kind == STEP_OR) && settle(p, kind) < 0)
		return -1;
	p->depth += kind == STEP_BRACKET;
	return vec_push(&p->waiting, kind, p->lexer.diag);
}

static bool is_value(const struct token *token)
{
	return token->kind == TOKEN_WORD || token->kind == TOKEN_REGEXP;
}

static int emit_match(struct parser *p, struct span key)
{
	const struct token *value = &p->lexer.token;
	struct diag *diag = p->lexer.diag;
	struct filter_step *step;

	if (emit(p, STEP_MATCH) < 0)
		return -1;
	step = &vec_last(&p->filter->steps);
	step->key = key;
	step->word = value->text;
	if (value->kind == TOKEN_WORD ||
	    (step->pattern = pattern_compile(value->text, PATTERN_ANYWHERE, diag)))
		return 0;
	diag_set(diag, "error parsing regexp: %s", diag->text);
	return lexer_fail(&p->lexer, value->offset, diag->text);
}

static int parse_values(struct parser *p, struct span key)
{
	struct lexer *lexer = &p->lexer;

	for (bool first = true;; first = false) {
		if (lexer_next_value(lexer) < 0)
			return -1;
		if (!is_value(&lexer->token))
			return lexer_fail(lexer, lexer->token.offset, "expected value");
		if (emit_match(p, key) < 0 || (!first && emit(p, STEP_OR) < 0) ||
		    lexer_next_value(lexer) < 0)
			return -1;
		if (lexer->token.kind == ')')
			return 0;
		if (lexer->token.kind != TOKEN_OR)
			return lexer_fail(lexer, lexer->token.offset,
					  "value list must be separated by OR");
	}
}

static int parse_match(struct parser *p)
{
	struct lexer *lexer = &p->lexer;
	struct token key = lexer->token;

	if (key.kind != TOKEN_WORD)
		return lexer_fail(lexer, key.offset, "expected key:value or subexpression");
	if (key.text.len == 0)
		lexer_object(lexer, key.offset, "key must not be empty");
	if (span_equal(key.text, SPAN(".config")))
		lexer_object(lexer, key.offset, ".config is only allowed in projections");
	if (lexer_next(lexer) < 0)
		return -1;
	if (lexer->token.kind == ':') {
		if (lexer_next_value(lexer) < 0)
			return -1;
		if (lexer->token.kind == '(')
			return parse_values(p, key.text);
		if (is_value(&lexer->token))
			return emit_match(p, key.text);
	}
	return lexer_fail(lexer, key.offset, "expected key:value");
}

/* One match or star, with the brackets and signs before it and the brackets and ANDs after it. */
static int parse_term(struct parser *p)
{
	struct lexer *lexer = &p->lexer;
	const struct token *token = &lexer->token;

	while (token->kind == '(' || token->kind == '-')
		if (defer(p, token->kind == '(' ? STEP_BRACKET : STEP_NOT) < 0 ||
		    lexer_next(lexer) < 0)
			return -1;
	if ((token->kind == '*' ? emit(p, STEP_TRUE) : parse_match(p)) < 0)
		return -1;
	while (lexer_next(lexer) == 0) {
		if (token->kind == TOKEN_AND)
			continue;
		if (token->kind != ')' || p->depth == 0)
			return 0;
		if (settle(p, STEP_OR) < 0)
			return -1;
		p->waiting.len--;
		p->depth--;
	}
	return -1;
}

static int parse_terms(struct parser *p)
{
	struct lexer *lexer = &p->lexer;

	if (lexer_next(lexer) < 0)
		return -1;
	while (parse_term(p) == 0) {
		int kind = lexer->token.kind;

		if (kind == TOKEN_END && p->depth > 0)
			return lexer_fail(lexer, lexer->token.offset, "missing \")\"");
		if (kind == TOKEN_END)
			return settle(p, STEP_OR) < 0 ? -1 : lexer_finish(lexer);
		if (kind == ')' || kind == ':' || kind == '@' || kind == ',')
			return lexer_fail_quoting(lexer, "unexpected");
		if (defer(p, kind == TOKEN_OR ? STEP_OR : STEP_AND) < 0 ||
		    (kind == TOKEN_OR && lexer_next(lexer) < 0))
			return -1;
	}
	return -1;
}

int filter_parse(struct filter *filter, struct span source, struct diag *diag)
{
	struct parser p = { .lexer = { .source = source, .arena = &filter->arena, .diag = diag },
			    .filter = filter };
	int rc = parse_terms(&p);

	vec_free(&p.waiting);
	return rc < 0 ? -1 : vec_resize(&filter->stack, filter->steps.len, diag);
}

static int matches(const struct filter_step *step, struct span value, struct diag *diag)
{
	return step->pattern ? pattern_match(step->pattern, value, diag)
			     : span_equal(step->word, value);
}

int filter_match(struct filter *filter, const struct subject *subject, struct span unit,
		 struct span tidied_unit, struct diag *diag)
{
	bool *top = filter->stack.at;

	for (size_t i = 0; i < filter->steps.len; i++) {
		const struct filter_step *step = &filter->steps.at[i];
		int rc = 1;

		if (step->kind == STEP_NOT) {
			rc = !*--top;
		} else if (step->kind == STEP_AND || step->kind == STEP_OR) {
			top -= 2;
			rc = step->kind == STEP_AND ? top[0] && top[1] : top[0] || top[1];
		} else if (step->kind == STEP_MATCH && span_equal(step->key, SPAN(".unit"))) {
			if ((rc = matches(step, unit, diag)) == 0)
				rc = matches(step, tidied_unit, diag);
		} else if (step->kind == STEP_MATCH) {
			rc = matches(step, key_value(step->key, subject), diag);
		}
		if (rc < 0)
			return -1;
		*top++ = rc > 0;
	}
	return filter->stack.at[0];
}

void filter_free(struct filter *filter)
{
	for (size_t i = 0; i < filter->steps.len; i++)
		pattern_free(filter->steps.at[i].pattern);
	vec_free(&filter->steps);
	vec_free(&filter->stack);
	arena_free(&filter->arena);
}
