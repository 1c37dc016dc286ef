// Names and arguments that hold the punctuation of a gdb backtrace.
struct Key {
	int value;
};

extern "C" __attribute__((noinline)) int leaf(const char *text)
{
	return *static_cast<const volatile char *>(text);
}

__attribute__((always_inline)) inline bool operator<(Key a, Key b)
{
	return leaf("f (a=1) at x.c:3") + a.value < b.value;
}

namespace
{
template <typename Signature> struct Call {
	__attribute__((noinline)) int operator()(int value) const
	{
		return Key{ value } < Key{ 2 };
	}
};
} // namespace

int main(int argc, char **)
{
	return Call<void(int)>()(argc) + 1;
}
