#include "preload/channel.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The lowest free slot is taken, so that few pages are ever touched. */
struct message *channel_claim(struct channel *channel, enum message_kind kind)
{
	for (size_t i = 0; i < channel->slot_count; i++) {
		uint8_t state = atomic_load_explicit(&channel->states[i], memory_order_relaxed);

		if (state != SLOT_FREE ||
		    !atomic_compare_exchange_strong(&channel->states[i], &state, SLOT_WRITING))
			continue;
		struct message *message = &channel->slots[i];

		message->kind = kind;
		message->size = 0;
		message->pid = (uint32_t)getpid();
		message->tid = (uint32_t)syscall(SYS_gettid);
		message->time_ns = channel_clock_ns(CLOCK_MONOTONIC);
		prctl(PR_GET_NAME, message->command);
		return message;
	}
	return NULL;
}

void channel_publish(struct channel *channel, struct message *message)
{
	message->ticket = atomic_fetch_add(&channel->next_ticket, 1);
	atomic_store(&channel->states[message - channel->slots], SLOT_READY);
}
