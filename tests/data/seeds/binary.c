/* Compiled into seeds: an inlined call, a call through the PLT, a tail call and a pointer. */
int outside(int (*)(int), int);
int outer(int n);

static inline int twice(int n)
{
	return outside(0, n) * 2;
}

static int inner(int n)
{
	return n > 3 ? twice(n) + 1 : n;
}

int outer(int n)
{
	return outside(inner, twice(n));
}
