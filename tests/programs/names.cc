// Threads that outlive the main one, and spend their time under C++ names and in the vdso.
#include <pthread.h>
#include <time.h>

#define INLINE inline __attribute__((always_inline))
#define OUTLINE __attribute__((noinline))

static volatile unsigned sum;

namespace
{
INLINE void stir(unsigned rounds)
{
	for (unsigned i = 0; i < rounds; i++)
		sum = sum * 31 + i;
}

OUTLINE void *read_clock(void *)
{
	timespec now;

	for (int i = 0; i < 1000000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	return nullptr;
}
}

namespace shop
{
template <typename T> struct Mill {
	T rounds;
	INLINE void turn() const { stir(rounds); }
	OUTLINE void operator()() const
	{
		auto twice = [this]() __attribute__((always_inline)) { turn(), turn(); };

		twice();
	}
};
}

void *grind(void *)
{
	shop::Mill<int>{ 5000000 }();
	shop::Mill<long>{ 6000000 }();
	return nullptr;
}

int main()
{
	pthread_t thread;

	pthread_create(&thread, nullptr, grind, nullptr);
	pthread_create(&thread, nullptr, read_clock, nullptr);
	pthread_exit(nullptr);
}
