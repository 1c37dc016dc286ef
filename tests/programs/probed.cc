// Scopes left by an exception, and in the constructor and destructor of a global.
#include <csgprobe.h>

static struct Global {
	Global() { CSG_SCOPE("t", "construct"); }
	~Global() { CSG_SCOPE("t", "destroy"); }
} global;

template <class T> static void raise(T value)
{
	CSG_SCOPE_EVERY(1, "t", "throw");
	throw value;
}

int main()
{
	try {
		CSG_SCOPE("t", "try");
		raise(1);
	} catch (int) {
		CSG_POINT("t", "caught");
	}
}
