#include "bench/projection.h"

#include "base/sort.h"
#include "bench/lexer.h"

static int parse_list(struct lexer *lexer, struct field *field)
{
	const struct token *token = &lexer->token;

	field->order = ORDER_LIST;
	for (uint32_t place = 0, id; lexer_next(lexer) == 0; place++) {
		if (token->kind == ')')
			return place > 0 ? 0 : lexer_fail(lexer, token->offset, "nothing to match");
		if (token->kind != TOKEN_WORD)
			return lexer_fail(lexer, token->offset, "missing )");
		if (strtab_add(&field->listed, token->text, &id, lexer->diag) < 0 ||
		    vec_resize(&field->list_places, strtab_count(&field->listed), lexer->diag) < 0)
			return -1;
		field->list_places.at[id] = place;
	}
	return -1;
}

static int parse_named_order(struct lexer *lexer, struct field *field)
{
	static const char *const names[] = { "first", "alpha", "num", "fixed" };

	if (lexer->token.kind != TOKEN_WORD)
		return lexer_fail(lexer, lexer->token.offset,
				  "expected named sort order or parenthesized list");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (span_equal(lexer->token.text, span_of(names[i]))) {
			field->order = (enum field_order)i;
			return 0;
		}
	return lexer_fail_quoting(lexer, "unknown order");
}

static int parse_field(struct lexer *lexer, struct field *field)
{
	const struct token *token = &lexer->token;
	size_t offset = token->offset;

	if (token->kind != TOKEN_WORD)
		return lexer_fail(lexer, offset, "expected key");
	field->key = token->text;
	if (field->key.len == 0)
		lexer_object(lexer, offset, "key must not be empty");
	if (span_equal(field->key, SPAN(".unit")))
		lexer_object(lexer, offset, ".unit is only allowed in filters");
	if (lexer_next(lexer) < 0)
		return -1;
	if (token->kind != '@')
		return 0;
	if (lexer_next(lexer) < 0)
		return -1;
	offset = token->offset;
	if ((token->kind == '(' ? parse_list : parse_named_order)(lexer, field) < 0)
		return -1;
	if (field->order == ORDER_LIST && field_is_config(field))
		lexer_object(lexer, offset, "fixed order not allowed for .config");
	return lexer_next(lexer);
}

int projection_parse(struct projection *p, struct span source, struct claims *claims,
		     struct diag *diag)
{
	struct lexer lexer = { .source = source, .arena = &claims->arena, .diag = diag };
	uint32_t id;

	if (lexer_next(&lexer) < 0)
		return -1;
	while (lexer.token.kind != TOKEN_END)
		if ((lexer.token.kind == ',' && p->fields.len > 0 && lexer_next(&lexer) < 0) ||
		    vec_resize(&p->fields, p->fields.len + 1, diag) < 0 ||
		    parse_field(&lexer, &vec_last(&p->fields)) < 0 ||
		    strtab_add(&claims->keys, vec_last(&p->fields).key, &id, diag) < 0)
			return -1;
	return lexer_finish(&lexer);
}

int projection_of_residue(struct projection *p, const struct claims *claims, struct diag *diag)
{
	const struct span keys[] = { SPAN(".config"), SPAN(".fullname") };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (strtab_find(&claims->keys, keys[i]) == NO_ID &&
		    vec_push(&p->fields, ((struct field){ .key = keys[i] }), diag) < 0)
			return -1;
	return 0;
}

bool projection_admits(const struct projection *p, const struct subject *subject)
{
	for (size_t i = 0; i < p->fields.len; i++) {
		const struct field *field = &p->fields.at[i];

		if (field->order == ORDER_LIST &&
		    strtab_find(&field->listed, key_value(field->key, subject)) == NO_ID)
			return false;
	}
	return true;
}

static int add_value(struct field *field, const struct subject *subject, struct claims *claims,
		     uint32_t *id, struct diag *diag)
{
	if (field_is_config(field)) {
		*id = claims->config;
		return 0;
	}
	if (!span_equal(field->key, SPAN(".fullname")))
		return strtab_add(&field->values, key_value(field->key, subject), id, diag);
	claims->scratch.len = 0;
	key_reduce_name(subject->name, &claims->keys, &claims->scratch);
	if (buffer_check(&claims->scratch, diag) < 0)
		return -1;
	return strtab_add(&field->values, buffer_span(&claims->scratch), id, diag);
}

int projection_add(struct projection *p, const struct subject *subject, struct claims *claims,
		   uint32_t *tuple, struct diag *diag)
{
	if (vec_reserve(&p->tuples, p->fields.len, diag) < 0)
		return -1;
	uint32_t *values = p->tuples.at + p->tuples.len;

	*tuple = 0;
	for (size_t i = 0; i < p->fields.len; i++)
		if (add_value(&p->fields.at[i], subject, claims, &values[i], diag) < 0 ||
		    pair_ids_add(&p->fields.at[i].starts, values[i], *tuple, tuple, diag) < 0)
			return -1;
	if (*tuple == p->tuple_count) {
		p->tuple_count++;
		p->tuples.len += p->fields.len;
	}
	return 0;
}

void projection_free(struct projection *p)
{
	for (size_t i = 0; i < p->fields.len; i++) {
		strtab_free(&p->fields.at[i].values);
		pair_ids_free(&p->fields.at[i].starts);
		strtab_free(&p->fields.at[i].listed);
		vec_free(&p->fields.at[i].list_places);
	}
	vec_free(&p->fields);
	vec_free(&p->tuples);
}

static int compare_pairs(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

int claims_adopt(struct claims *claims, const struct config *config, struct diag *diag)
{
	claims->pairs.len = 0;
	if (vec_reserve(&claims->pairs, config->live.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < config->live.len; i++) {
		struct config_entry entry = config->live.at[i];
		struct span key = strtab_get(&config->keys, entry.key);
		uint32_t id;

		if (strtab_find(&claims->keys, key) == NO_ID &&
		    (strtab_add(&claims->config_keys, key, &id, diag) < 0 ||
		     vec_push(&claims->pairs, pair_of(id, entry.value), diag) < 0))
			return -1;
	}
	vec_sort(&claims->pairs, compare_pairs);
	return strtab_add(&claims->configs, BYTES_OF_VEC(&claims->pairs), &claims->config, diag);
}

void claims_free(struct claims *claims)
{
	strtab_free(&claims->keys);
	strtab_free(&claims->config_keys);
	strtab_free(&claims->configs);
	vec_free(&claims->pairs);
	buffer_free(&claims->scratch);
	arena_free(&claims->arena);
}
