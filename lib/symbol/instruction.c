#include "symbol/instruction.h"

#include <elf.h>
#include <string.h>

#include "symbol/elf_file.h"

enum { X86_LONGEST = 15, X86_WINDOW = 32 };

/*
 * What follows each x86-64 opcode, a row for each high nibble:
 *   .  nothing         m  ModRM             p  (a prefix)     r  (REX)      x  (an escape)
 *   b  8-bit value     B  ModRM and b       w  16-bit value   e  24 bits    o  an address
 *   z  16 or 32 bits   Z  ModRM and z       v  16, 32 or 64 bits
 *   g  B for test, otherwise m              G  Z for test, otherwise m
 *   j  8-bit branch    J  32-bit branch
 */
static const char x86_one_byte[16][17] = {
	"mmmmbz..mmmmbz.x", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.",
	"rrrrrrrrrrrrrrrr", "................", "..xmppppzZbB....", "jjjjjjjjjjjjjjjj",
	"BZBBmmmmmmmmmmmm", "................", "oooo....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.xxBZe.w..b..", "mmmm....mmmmmmmm", "jjjjbbbbJJ.j....", "p.pp..gG......mm",
};
static const char x86_after_0f[16][17] = {
	"mmmm.........m.B", "mmmmmmmmmmmmmmmm", "mmmm....mmmmmmmm", "........x.x.....",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"JJJJJJJJJJJJJJJJ", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

struct x86_parts {
	const uint8_t *at;
	uint8_t opcode; /* the first byte after the prefixes */
	unsigned extension;
	bool wide, narrow_operand, narrow_address, rip_relative;
	int64_t displacement;
};

static int64_t sign_extend(uint64_t value, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return (int64_t)(((value & (sign | (sign - 1))) ^ sign) - sign);
}

static int64_t read_signed(const uint8_t *bytes, unsigned size)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < size; i++)
		value |= (uint64_t)bytes[i] << (8 * i);
	return size ? sign_extend(value, 8 * size) : 0;
}

static char x86_form(const char table[16][17], uint8_t opcode)
{
	return table[opcode >> 4][opcode & 15];
}

/* Reads past 0F, VEX or EVEX and the opcode behind it. */
static char x86_escaped_form(struct x86_parts *x)
{
	unsigned map = 1;
	char form;

	if (x->opcode == 0x0f) {
		form = x86_form(x86_after_0f, *x->at++);
		if (form != 'x')
			return form;
		map = x->at[-1] == 0x38 ? 2 : 3;
	} else if (x->opcode == 0xc5) {
		x->at += 1;
	} else if (x->opcode == 0xc4) {
		map = x->at[0] & 31U;
		x->at += 2;
	} else {
		map = x->at[0] & 7U;
		x->at += 3;
	}
	uint8_t opcode = *x->at++;

	if (map == 1 && opcode == 0x77) /* vzeroupper */
		return '.';
	return map == 3 || (map == 1 && x86_form(x86_after_0f, opcode) == 'B') ? 'B' : 'm';
}

static char x86_read_opcode(struct x86_parts *x)
{
	for (int i = 0; i < X86_LONGEST; i++) {
		x->opcode = *x->at++;
		char form = x86_form(x86_one_byte, x->opcode);

		if (form == 'x')
			return x86_escaped_form(x);
		if (form != 'p' && form != 'r')
			return form;
		x->wide = form == 'r' && (x->opcode & 8);
		x->narrow_operand |= x->opcode == 0x66;
		x->narrow_address |= x->opcode == 0x67;
	}
	return '.';
}

static void x86_read_modrm(struct x86_parts *x)
{
	unsigned modrm = *x->at++, mode = modrm >> 6, base = modrm & 7;

	x->extension = (modrm >> 3) & 7;
	if (mode == 3)
		return;
	x->rip_relative = mode == 0 && base == 5;
	if (x->rip_relative)
		x->displacement = read_signed(x->at, 4);
	if (base == 4)
		base = *x->at++ & 7U;
	if (mode == 1)
		x->at += 1;
	else if (mode == 2 || base == 5)
		x->at += 4;
}

static unsigned x86_value_size(const struct x86_parts *x, char form)
{
	unsigned operand = x->narrow_operand && !x->wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
	case 'j':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'J':
		return 4;
	case 'z':
	case 'Z':
		return operand;
	case 'v':
		return x->wide ? 8 : operand;
	case 'o':
		return x->narrow_address ? 4 : 8;
	case 'g':
		return x->extension < 2 ? 1 : 0;
	case 'G':
		return x->extension < 2 ? operand : 0;
	default:
		return 0;
	}
}

static void decode_x86(const uint8_t *code, struct instruction *out)
{
	struct x86_parts x = { .at = code };
	char form = x86_read_opcode(&x);

	if (form == 'm' || form == 'B' || form == 'Z' || form == 'g' || form == 'G')
		x86_read_modrm(&x);
	unsigned value_size = x86_value_size(&x, form);

	out->length = (uint32_t)(x.at - code) + value_size;
	uint64_t next = out->address + out->length;

	if (form == 'j' || form == 'J') {
		out->kind = x.opcode == 0xe8 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
		out->target = next + (uint64_t)read_signed(x.at, value_size);
	} else if (x.opcode == 0xff && (x.extension == 2 || x.extension == 4)) {
		out->kind = x.extension == 2 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
		out->operand = x.rip_relative ? OPERAND_SLOT : OPERAND_COMPUTED;
		out->target = x.rip_relative ? next + (uint64_t)x.displacement : 0;
	} else if (x.opcode == 0x8d && x.rip_relative) { /* lea */
		out->kind = INSTRUCTION_ADDRESS;
		out->target = next + (uint64_t)x.displacement;
	} else if (value_size >= 4 && (form == 'v' || x.opcode == 0xc7 || x.opcode == 0x68)) {
		/* mov or push, of a value that is wide enough for an address */
		out->kind = INSTRUCTION_ADDRESS;
		out->target = (uint64_t)read_signed(x.at, value_size);
	}
}

static bool decode_arm64_branch(const struct instruction_stream *s, uint32_t word,
				struct instruction *out)
{
	int64_t words;

	if ((word & 0xfedff000) == 0xd61f0000) { /* br, blr, and their authenticating forms */
		out->kind = word & (1U << 21) ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
		out->target = s->slot[(word >> 5) & 31];
		out->operand = out->target ? OPERAND_SLOT : OPERAND_COMPUTED;
		return true;
	}
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		words = sign_extend(word, 26);
	else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
		words = sign_extend(word >> 5, 19); /* b.cond, cbz, cbnz */
	else if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		words = sign_extend(word >> 5, 14);
	else
		return false;
	out->kind = (word & 0xfc000000) == 0x94000000 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
	out->target = out->address + (uint64_t)words * 4;
	return true;
}

static void decode_arm64(struct instruction_stream *s, const uint8_t *code, struct instruction *out)
{
	uint32_t word = (uint32_t)read_signed(code, 4);
	unsigned destination = word & 31;
	uint64_t page = s->page[(word >> 5) & 31], low = (word >> 10) & 0xfff;
	uint64_t distance = (uint64_t)sign_extend((word >> 5) << 2 | ((word >> 29) & 3), 21);

	out->length = 4;
	if (decode_arm64_branch(s, word, out)) {
		memset(s->slot, 0, sizeof(s->slot));
		return;
	}
	s->slot[destination] = 0;
	if ((word & 0x9f000000) == 0x90000000) { /* adrp */
		s->page[destination] = (out->address & ~UINT64_C(0xfff)) + (distance << 12);
	} else if ((word & 0x9f000000) == 0x10000000) { /* adr */
		out->kind = INSTRUCTION_ADDRESS;
		out->target = out->address + distance;
	} else if ((word & 0xffc00000) == 0x91000000) { /* add */
		out->kind = INSTRUCTION_ADDRESS;
		out->target = page + low;
	} else if ((word & 0xffc00000) == 0xf9400000 && page) { /* ldr */
		s->slot[destination] = page + low * 8;
	}
}

struct instruction_stream instruction_stream_at(const struct elf_file *file, uint64_t address,
						uint64_t size)
{
	const uint8_t *code = elf_file_bytes(file, address, size);

	return (struct instruction_stream){
		.machine = file->machine, .code = code, .size = code ? size : 0, .address = address
	};
}

bool instruction_machine_known(unsigned machine)
{
	return machine == EM_X86_64 || machine == EM_AARCH64;
}

bool instruction_next(struct instruction_stream *stream, struct instruction *out)
{
	uint8_t padded[X86_WINDOW];
	const uint8_t *code = stream->code;

	if (stream->size == 0 || !instruction_machine_known(stream->machine))
		return false;
	/* Padding the last bytes spares the decoders a bounds check at each step. */
	if (stream->size < sizeof(padded)) {
		memset(padded, 0, sizeof(padded));
		code = memcpy(padded, code, stream->size);
	}
	*out = (struct instruction){ .address = stream->address };
	if (stream->machine == EM_X86_64)
		decode_x86(code, out);
	else
		decode_arm64(stream, code, out);
	if (out->length > stream->size)
		return false;
	stream->code += out->length;
	stream->size -= out->length;
	stream->address += out->length;
	return true;
}
