#include "symbol/callers.h"

/* Past this many functions that jump to one another, anything counts as possible. */
enum { MAX_JUMPERS = 64 };

/* A function and all that reach it by tail calls. */
struct jumpers {
	const struct symbol *at[MAX_JUMPERS];
	size_t len;
	bool is_open; /* a pointer, another file or unnamed code may lead to one of them */
};

static int first_entrance(struct calls *calls, const struct symbol *function, uint32_t *id,
			  struct diag *diag)
{
	return entrances_find(&calls->entrances, calls->binary, function, id, diag);
}

/* Replaces *piece, if it is a .cold part, by its function. */
static int find_owner(struct calls *calls, const struct symbol **piece, struct diag *diag)
{
	uint32_t id = NO_ID;

	if (strstr((*piece)->name, ".cold") && first_entrance(calls, *piece, &id, diag) < 0)
		return -1;
	for (; id != NO_ID; id = calls->entrances.all.at[id].next) {
		const struct symbol *from = calls->entrances.all.at[id].from;

		if (from && calls_is_cold_part(from, *piece)) {
			*piece = from;
			break;
		}
	}
	return 0;
}

static void add_jumper(struct jumpers *jumpers, const struct symbol *function)
{
	for (size_t i = 0; i < jumpers->len; i++)
		if (jumpers->at[i] == function)
			return;
	if (jumpers->len == MAX_JUMPERS)
		jumpers->is_open = true;
	else
		jumpers->at[jumpers->len++] = function;
}

static int find_jumpers(struct calls *calls, const struct symbol *function, struct jumpers *out,
			struct diag *diag)
{
	*out = (struct jumpers){ .at = { function }, .len = 1 };
	for (size_t i = 0; i < out->len && !out->is_open; i++) {
		int taken = calls_address_taken(calls, out->at[i], diag);
		uint32_t id = NO_ID;

		if (taken < 0 || (!taken && first_entrance(calls, out->at[i], &id, diag) < 0))
			return -1;
		out->is_open = taken;
		for (; id != NO_ID && !out->is_open; id = calls->entrances.all.at[id].next) {
			struct entrance entrance = calls->entrances.all.at[id];

			out->is_open = !entrance.from;
			if (!entrance.from || entrance.is_call)
				continue;
			if (find_owner(calls, &entrance.from, diag) < 0)
				return -1;
			add_jumper(out, entrance.from);
		}
	}
	return 0;
}

/* Weighs one call against *sole. Returns 1 if no answer is possible any more, else 0, or -1. */
static int consider(struct calls *calls, struct entrance call, const struct symbol **sole,
		    struct diag *diag)
{
	const struct symbol *caller = call.from;
	struct jumpers before;

	/* A caller without a frame hides its own caller too, which could be any. */
	if (binary_frame_state(calls->binary, call.site) != FRAME_STATE_LINKED)
		return 1;
	if (find_owner(calls, &caller, diag) < 0)
		return -1;
	if (caller == *sole)
		return 0;
	if (find_jumpers(calls, caller, &before, diag) < 0)
		return -1;
	if (!before.is_open)
		return 0;
	if (*sole)
		return 1;
	*sole = caller;
	return 0;
}

int callers_find_sole(struct calls *calls, const struct symbol *callee, const struct symbol **out,
		      struct diag *diag)
{
	const struct symbol *sole = NULL;
	struct jumpers targets;

	*out = NULL;
	if (find_jumpers(calls, callee, &targets, diag) < 0)
		return -1;
	for (size_t i = 0; i < targets.len && !targets.is_open; i++) {
		uint32_t id;

		if (first_entrance(calls, targets.at[i], &id, diag) < 0)
			return -1;
		for (; id != NO_ID; id = calls->entrances.all.at[id].next) {
			struct entrance entrance = calls->entrances.all.at[id];
			int verdict = entrance.is_call ? consider(calls, entrance, &sole, diag) : 0;

			if (verdict != 0)
				return verdict < 0 ? -1 : 0;
		}
	}
	*out = sole;
	return 0;
}
