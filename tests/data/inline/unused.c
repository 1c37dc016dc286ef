/* Code that the recorded run never reaches. */
unsigned long other_file(unsigned long x);
#ifdef __clang__ /* GCC does not quote such names for its assembler */
unsigned long oddly_named(unsigned long x) __asm__("odd'name");
unsigned long with_colon(unsigned long x) __asm__("main:optnone #");
#else
unsigned long oddly_named(unsigned long x);
unsigned long with_colon(unsigned long x);
#endif

__attribute__((noinline)) static unsigned long twin(unsigned long x)
{
	return x / 7;
}

unsigned long oddly_named(unsigned long x)
{
	return x / 11;
}

unsigned long with_colon(unsigned long x)
{
	return x / 13;
}

#ifdef __clang__
__attribute__((optnone))
#endif
static unsigned long
unoptimised(unsigned long x)
{
	return x / 17;
}

unsigned long other_file(unsigned long x)
{
	return twin(x) + unoptimised(x);
}
