#include "formats/perf/user_stack.h"

#include "symbol/unwind.h"

enum { WORD = 8, RECENT_BITS = 12, ANY_STACK_ADDRESS = 1 << 20 };
/* A copy has at most 64 KiB, so only damaged tables lead further. */
enum { MAX_STEPS = (64 << 10) / WORD };

/* The kernel's numbers for registers, from each machine's asm/perf_regs.h. */
enum { X86_BP = 6, X86_SP = 7, X86_IP = 8, X86_END = 24, ARM64_FP = 29, ARM64_PC = 32 };
enum { UNUSED = UINT8_MAX };
static const uint8_t x86_dwarf_numbers[X86_END] = {
	0,	3,	2,	1,	4, 5, 6,  7,  16, UNUSED, UNUSED, UNUSED,
	UNUSED, UNUSED, UNUSED, UNUSED, 8, 9, 10, 11, 12, 13,	  14,	  15,
};

struct recent_rule {
	uint64_t address;
	const struct mapping *mappings;
	uint64_t epoch; /* 0 for an empty entry */
	const struct unwind_rule *rule;
	bool is_mapped;
};

/* The set of registers tells the machine, also where no header names it. */
static const struct unwind_machine *machine_of(uint64_t mask)
{
	const uint64_t x86_needed = 1 << X86_BP | 1 << X86_SP | 1 << X86_IP;

	if ((uint8_t)(mask >> ARM64_FP) == 0xf)
		return &unwind_arm64;
	return (mask & x86_needed) == x86_needed && (uint8_t)(mask >> X86_END) == 0 ? &unwind_x86_64
										    : NULL;
}

bool user_stack_is_recorded(const struct perf_event_attr *attr)
{
	return attr->exclude_callchain_user && (attr->sample_type & PERF_SAMPLE_REGS_USER) &&
	       (attr->sample_type & PERF_SAMPLE_STACK_USER) && machine_of(attr->sample_regs_user);
}

static void load_registers(struct unwind_state *state, uint64_t mask, struct span words)
{
	bool is_x86 = state->machine == &unwind_x86_64;

	for (; words.len >= WORD; words = span_from(words, WORD), mask &= mask - 1) {
		unsigned index = (unsigned)__builtin_ctzll(mask);
		uint64_t value = load_le64(words.ptr);

		if (index == (is_x86 ? X86_IP : ARM64_PC))
			state->pc = value;
		if (is_x86 ? index < X86_END && x86_dwarf_numbers[index] != UNUSED
			   : index < ARM64_PC)
			unwind_set(state, is_x86 ? x86_dwarf_numbers[index] : index, value);
	}
	state->stack_address = state->registers[state->machine->stack_pointer];
}

static int rule_in(struct user_unwinder *unwinder, struct sites *sites,
		   const struct unwind_machine *machine, const struct mapping *mapping,
		   struct recent_rule *entry, struct diag *diag)
{
	uint32_t site_id;

	if (sites_find(sites, mapping->image, entry->address - mapping->start + mapping->offset,
		       &site_id, diag) < 0)
		return -1;
	const struct site *site = &sites->all.at[site_id];
	uint32_t id = map_get(&unwinder->rule_ids, site_id);

	if (id != NO_ID)
		entry->rule = unwinder->rules.at[id];
	if (id != NO_ID || site->arrival == NO_ID)
		return 0;
	if (unwind_rule_at(site->image->calls.binary, machine, site->address, &unwinder->arena,
			   &entry->rule, diag) < 0 ||
	    vec_push(&unwinder->rules, entry->rule, diag) < 0)
		return -1;
	return map_put(&unwinder->rule_ids, site_id, (uint32_t)unwinder->rules.len - 1, diag);
}

/* Returns NULL on failure. */
static const struct recent_rule *find_rule(struct user_unwinder *unwinder,
					   struct stack_resolver *resolver,
					   const struct address_space *space,
					   const struct unwind_machine *machine, uint64_t address,
					   struct diag *diag)
{
	if (unwinder->recent.len == 0 &&
	    vec_resize(&unwinder->recent, (size_t)1 << RECENT_BITS, diag) < 0)
		return NULL;
	struct recent_rule *entry = &unwinder->recent.at[hash_u64(address) >> (64 - RECENT_BITS)];

	if (entry->address == address && entry->mappings == space->mappings.at &&
	    entry->epoch == resolver->epoch + 1)
		return entry;
	const struct mapping *mapping = address_space_find(space, address);

	*entry = (struct recent_rule){ .address = address,
				       .mappings = space->mappings.at,
				       .is_mapped = mapping != NULL };
	if (mapping && rule_in(unwinder, &resolver->sites, machine, mapping, entry, diag) < 0)
		return NULL;
	entry->epoch = resolver->epoch + 1;
	return entry;
}

int user_stack_unwind(struct user_unwinder *unwinder, struct stack_resolver *resolver,
		      const struct address_space *space, const struct perf_event_attr *attr,
		      const struct perf_record *record, stack_address_vec *out, struct diag *diag)
{
	static const enum address_origin origins[] = { [UNWIND_CALLER] = ORIGIN_UNWOUND,
						       [UNWIND_INTERRUPTED] = ORIGIN_INTERRUPTED,
						       [UNWIND_GUESSED] = ORIGIN_FRAME_POINTER };
	struct unwind_state state = { .machine = machine_of(attr->sample_regs_user),
				      .stack = record->sample.user_stack };
	enum unwind_result result = UNWIND_INTERRUPTED;

	load_registers(&state, attr->sample_regs_user, record->sample.user_registers);
	for (int steps = 0; state.pc != 0 && result <= UNWIND_GUESSED && steps < MAX_STEPS;
	     steps++) {
		struct stack_address next = { state.pc, CONTEXT_USER, origins[result] };
		const struct recent_rule *found =
			find_rule(unwinder, resolver, space, state.machine,
				  state.pc - (result != UNWIND_INTERRUPTED), diag);

		if (!found)
			return -1;
		if (!found->is_mapped && steps > 0)
			break;
		result = record->sample.user_abi == PERF_SAMPLE_REGS_ABI_64
				 ? unwind_step(&state, found->rule)
				 : UNWIND_LOST;
		/* A handler returns to the very start of the signal's trampoline, and no call. */
		if (result == UNWIND_INTERRUPTED)
			next.origin = ORIGIN_INTERRUPTED;
		if (vec_push(out, next, diag) < 0)
			return -1;
	}
	return result == UNWIND_RAN_OUT;
}

/* Returns the number of addresses if none is the user's. */
static size_t first_user_address(const stack_address_vec *walked)
{
	size_t at = 0;

	while (at < walked->len && walked->at[at].context != CONTEXT_USER)
		at++;
	return at;
}

static uint64_t if_code(const struct address_space *space, const struct unwind_machine *machine,
			uint64_t word)
{
	return address_space_find(space, word & machine->code_mask) ? word & machine->code_mask : 0;
}

struct stack_top user_stack_top(struct user_unwinder *unwinder, const struct address_space *space,
				const struct perf_event_attr *attr,
				const struct perf_record *record, const stack_address_vec *walked)
{
	const struct unwind_machine *machine = machine_of(attr->sample_regs_user);
	struct span stack = record->sample.user_stack;

	if (!machine || attr->exclude_callchain_user ||
	    record->sample.user_abi != PERF_SAMPLE_REGS_ABI_64)
		return (struct stack_top){ 0 };
	struct unwind_state state = { .machine = machine };
	size_t leaf = first_user_address(walked);

	load_registers(&state, attr->sample_regs_user, record->sample.user_registers);
	/* With precise sampling, the registers can be of an earlier moment than the walk. */
	if (leaf == walked->len || walked->at[leaf].address != state.pc)
		return (struct stack_top){ 0 };
	struct stack_top top = {
		.machine = machine,
		.record_at = MIN(state.registers[machine->frame_pointer] - state.stack_address,
				 STACK_TOP_BYTES),
		.bytes.ptr = (const char *)unwinder->top,
	};
	/* From the frame record on, the walk has seen everything. */
	size_t size = MIN(MIN(stack.len, STACK_TOP_BYTES), top.record_at + WORD + WORD);

	if (!machine->call_size)
		top.link = if_code(space, machine, state.registers[machine->return_address]);
	for (size_t at = 0; at + WORD <= size; at += WORD) {
		uint64_t word = if_code(space, machine, load_le64(stack.ptr + at));

		unwinder->top[at / WORD] = htole64(word);
		top.bytes.len = word ? at + WORD : top.bytes.len;
	}
	return top;
}

int user_stack_complete(struct user_unwinder *unwinder, struct stack_resolver *resolver,
			const struct address_space *space, const struct stack_top *top,
			stack_address_vec *walked, struct diag *diag)
{
	const struct unwind_machine *machine = top->machine;
	size_t leaf = first_user_address(walked);
	/* A rule that counts from another register than the stack pointer fails, as it should. */
	struct unwind_state state = { .machine = machine,
				      .pc = walked->at[leaf].address,
				      .stack = top->bytes,
				      .stack_address = ANY_STACK_ADDRESS };

	unwind_set(&state, machine->return_address, machine->call_size ? state.pc : top->link);
	unwind_set(&state, machine->stack_pointer, ANY_STACK_ADDRESS);
	for (size_t at = leaf + 1; at - leaf <= STACK_TOP_BYTES / WORD; at++) {
		const struct recent_rule *found = find_rule(unwinder, resolver, space, machine,
							    state.pc - (at > leaf + 1), diag);

		if (!found)
			return -1;
		if (!found->rule || unwind_step(&state, found->rule) != UNWIND_CALLER)
			break;
		struct stack_address caller = { state.pc, CONTEXT_USER, ORIGIN_UNWOUND };

		/* The frame holds the record, whatever its rule counts from, so the walk saw it. */
		if (ANY_STACK_ADDRESS + top->record_at + WORD <
			    state.registers[machine->stack_pointer] &&
		    at < walked->len && walked->at[at].address == state.pc) {
			walked->at[at] = caller;
			break;
		}
		if (vec_push(walked, caller, diag) < 0)
			return -1;
		memmove(&walked->at[at + 1], &walked->at[at],
			(walked->len - 1 - at) * sizeof caller);
		walked->at[at] = caller;
		state.known = UINT64_C(1) << machine->stack_pointer;
	}
	return 0;
}

void user_unwinder_free(struct user_unwinder *unwinder)
{
	vec_free(&unwinder->recent);
	map_free(&unwinder->rule_ids);
	vec_free(&unwinder->rules);
	arena_free(&unwinder->arena);
}
