/* A tail call into a frameless leaf, for lost_frames.c to reach through the PLT. */
unsigned long library_entry(unsigned long n);

static __attribute__((noinline)) unsigned long library_leaf(unsigned long n)
{
	unsigned long x = n;

	for (unsigned long i = 0; i < n; i++)
		x = (x ^ x >> 7) * 31 + i;
	return x;
}

unsigned long library_entry(unsigned long n)
{
	return library_leaf(n + 1);
}
