# shellcheck shell=sh disable=SC2154 # csginline puts a line that sets $private before this
# For `go build -toolexec`: compiles with the private compiler, which reads the table below.
[ "${1##*/}" = compile ] || exec "$@"
if [ "${2-}" != -V=full ]; then
	shift
	CSGINLINE_TABLE=$0 exec "$private" "$@"
fi
stock=$("$@") || exit
ours=$("$private" -V=full 2>/dev/null)
if [ "${stock%% buildID=*}" != "${ours%% buildID=*}" ]; then
	echo "csginline: $private is gone, or is not of this release of Go; run csginline again" >&2
	exit 2
fi
# Go keys its build cache by this line. Our name is a hash of the table and of the hook's place.
echo "$stock buildID=${0##*/}"
exit
