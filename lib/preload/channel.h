/*
 * channel.h: the shared memory through which sampled processes report to csgrecord.
 *
 * It is a System V segment, which needs no descriptor and outlives a process however that ends.
 * A writer claims a free slot, so one that is killed half way costs a slot and holds nobody up.
 */
#ifndef CSG_PRELOAD_CHANNEL_H
#define CSG_PRELOAD_CHANNEL_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

/* Its value is the id of the segment. */
#define CHANNEL_VARIABLE "CSGRECORD_CHANNEL"
#define CHANNEL_MAGIC UINT64_C(0x3230524d54475343) /* changes with the layout */

enum { CHANNEL_MOST_SLOTS = 1 << 18, CHANNEL_FRAMES = 504, CHANNEL_COMMAND = 16 };
enum slot_state { SLOT_FREE, SLOT_WRITING, SLOT_READY };
enum message_kind {
	MESSAGE_PROCESS, /* a new address space, after fork or exec */
	MESSAGE_MAPPING, /* text is a line of /proc/self/maps */
	MESSAGE_SAMPLE,	 /* frames are the stack, leaf first */
};

/* For finding the caller of a function that has no frame. */
struct channel_top {
	uint64_t registers[4]; /* in perf's order: bp, sp and ip, or fp, lr, sp and pc */
	uint64_t words[16];    /* from the stack pointer up; 0 past the end of the stack */
};

struct message {
	uint64_t ticket; /* orders the messages of all writers */
	uint64_t time_ns, weight_ns;
	uint32_t kind, pid, tid;
	uint32_t size; /* of the frames or text, in bytes */
	char command[CHANNEL_COMMAND];
	struct channel_top top;
	union {
		uint64_t frames[CHANNEL_FRAMES];
		char text[CHANNEL_FRAMES * sizeof(uint64_t)];
	};
};

struct channel {
	uint64_t magic, slot_count;
	uint64_t tick_ns, period_ns; /* the period is no shorter than the kernel's tick */
	_Atomic uint64_t next_ticket, lost_samples, unsampled_threads;
	_Atomic uint8_t states[CHANNEL_MOST_SLOTS];
	struct message slots[];
};

static inline uint64_t channel_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* For writers, and async-signal-safe. Returns a message with its origin set, or NULL when full. */
struct message *channel_claim(struct channel *channel, enum message_kind kind);
void channel_publish(struct channel *channel, struct message *message);

#endif
