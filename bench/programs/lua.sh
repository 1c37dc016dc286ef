# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# Lua as one unit, in which its internal functions are static. The package has no tests.
package=lua5.4
ages=true
train="BUILD/program '$recipes/lua-train.lua' 12"
timed="BUILD/program '$recipes/lua-timed.lua'"

prepare() {
	{
		printf '#define %s\n' LUA_CORE LUA_LIB ltable_c lvm_c
		printf '#include "%s"\n' lprefix.h luaconf.h
		printf '#undef %s\n' LUAI_FUNC LUAI_DDEC LUAI_DDEF
		printf '#define %s\n' 'LUAI_FUNC static' 'LUAI_DDEC(declaration)' 'LUAI_DDEF static'
		# Static tables have no declarations, so their files come first.
		(cd "$src/src" && printf '%s\n' lctype.c lopcodes.c ltm.c ./*.c) |
			awk '{ sub(/^\.\//, "") } $0 != "luac.c" && !seen[$0]++ { print "#include \"" $0 "\"" }'
	} >lua-all.c
}

build() {
	"$cc" "${flags[@]}" -DLUA_USE_POSIX -I"$src/src" -o program ../lua-all.c -lm
}
