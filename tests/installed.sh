# shellcheck shell=bash
# Sourced after lib.sh, with the name of a public library, to build programs against it.

library=$1
root=$SHARED/root
libdir=$root/opt/csg/lib
export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libdir/pkgconfig

# Under `make check` this make inherits its variables, and so has nothing to build.
installed() {
	[[ -d $root ]] || make -s -C "$TESTS/.." install-lib DESTDIR="$root" PREFIX=/opt/csg
}

# client shared|static COMPILER ARGUMENT...
client() {
	local flags
	installed
	flags=$(pkg-config --cflags --libs "$library")
	[[ $1 == shared ]] || flags=$(pkg-config --static --cflags --libs "$library" | sed "s/-l${library#lib}/-l:$library.a/")
	# shellcheck disable=SC2086
	"${@:2}" -Wall -Wextra -Wpedantic -Werror ${SANITIZE:+-fsanitize=$SANITIZE} $flags
	objdump -p client >headers
	if [[ $1 == shared ]]; then
		expect_match headers "NEEDED +$library\.so\.0$"
	else
		expect_no_match headers "$library"
	fi
}

# A sanitizer's runtime must be that of the compiler which built the library.
c_compiler=${CC:-cc}
cxx_compiler=(g++)
# shellcheck disable=SC2034
[[ $c_compiler != *clang* ]] || cxx_compiler=("$c_compiler" --driver-mode=g++)
export LD_LIBRARY_PATH=$libdir
