#!/bin/bash
# Installing, the packages and the completions. Under `make check` the makes here inherit its
# variables, and so have nothing to build.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

SOURCE=$(dirname "$TESTS")
PREFIX="$SHARED/a prefix"
mapfile -t PROGRAMS < <(find "$SOURCE/cmd" -name main.c -printf '%h\n' | sed 's|.*/||')

installed() {
	[[ -d $PREFIX ]] || make -s -C "$SOURCE" install PREFIX="$PREFIX"
	PATH=$PREFIX/bin:$PATH
}

candidates() {
	"$PREFIX/lib/csgtools/candidates" "$@" | cut -f 1
}

# Every program, and every verb after its program.
commands() {
	printf '%s\n' "${PROGRAMS[@]}"
	sed -nE 's/^\tX\(([a-z]+)\).*/csgquery \1/p' "$SOURCE/cmd/csgquery/main.c"
}

test_uninstall_removes_all_of_ours_and_nothing_else() {
	local settings=(DESTDIR="$PWD/a root" PREFIX=/opt/x LIBDIR=/opt/x/lib64) name
	mkdir -p 'a root/opt/x/bin'
	touch 'a root/opt/x/bin/other'
	(umask 077 && make -s -C "$SOURCE" install "${settings[@]}")
	for name in "${PROGRAMS[@]}"; do
		ls 'a root'/opt/x/{bin/"$name",share/man/man1/"$name".1,share/bash-completion/completions/"$name"}
		expect_match 'a root/opt/x/share/man/man7/csgtools.7' "^\.It Xr $name 1"
	done
	find 'a root/opt/x'/*/* ! -perm -o=r ! -name other >unreadable
	expect_empty unreadable
	run 1 grep -rlI "$PWD" 'a root'
	make -s -C "$SOURCE" uninstall "${settings[@]}"
	expect_equal "$(find 'a root' ! -type d -o -name '*csg*')" 'a root/opt/x/bin/other'
}

test_the_package_does_the_main_job() {
	local sources=("$TESTS"/data/inline/{contexts,unused}.c) cflags round
	command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is not installed"
	make -s -C "$SOURCE" deb DISTDIR="$PWD"
	dpkg-deb -f csgtools_*.deb Depends >depends
	expect_match depends 'libc6 \(>= .*libdw1.*libzstd1'
	expect_equal "$(dpkg-deb -c csgtools_*.deb | awk '{ print $2 }' | sort -u)" root/root
	dpkg-deb -R csgtools_*.deb root
	(cd root && md5sum --quiet -c DEBIAN/md5sums)
	expect_match root/DEBIAN/shlibs '^libcsg 0 csgtools '

	PATH=$PWD/root/usr/bin:$PATH
	read -ra cflags < <(csginline --cflags --cc gcc)
	gcc -O2 "${cflags[@]}" -o base "${sources[@]}"
	csgrecord --route timer -o timer.csg ./base 20000000 >before
	# Where perf_event_open is denied, one run gives too few samples.
	for round in {1..40}; do
		csgrecord -F 10000 -o "run$round.csg" ./base 20000000
		pprof2csg -o base.csg run*.csg
		! csginline --cc gcc -o pgo base.csg base || break
	done
	gcc -O2 @pgo/flags -o advised "${sources[@]}"
	./advised 20000000 | expect before
}

test_the_tarball_holds_all_that_a_build_needs() {
	[[ -e $SOURCE/.git ]] || skip "this is not a git checkout"
	make -s -C "$SOURCE" dist DISTDIR="$PWD"
	tar -xf csgtools-*.tar.gz
	cd "csgtools-$(csgquery --version | sed 's/.* //')"
	env -u MAKEFLAGS make -n install >commands
	expect_match commands 'bin/csginline'
}

test_the_options_offered_are_those_of_the_help() {
	local command option
	installed
	while read -ra command; do
		candidates "${command[@]}" - | sort -u >offered
		{ "${command[@]}" --help && echo ' --help'; } | grep -oE '(^ +|, )--?[a-zA-Z][-a-z]*' |
			tr -d ', ' | sort -u | comm -23 - offered >missing
		expect_empty missing
		while read -r option; do
			"${command[@]}" "$option" --help --help >/dev/null 2>stderr </dev/null || true
			expect_no_match stderr 'unrecognized|invalid option|does not take'
		done <offered
	done < <(commands)
}

# completes SHELL SETUP
completes() {
	command -v zsh >/dev/null || skip "zsh is not installed"
	installed
	touch profile.csg
	{
		commands | sed 's/.*/& --hel|& --help/'
		cat <<-'EOF'
			csgquery cont|csgquery contexts
			csgquery top --foc|csgquery top --focus
			csgquery info --foc|csgquery info --foc
			csgquery top --sort to|csgquery top --sort total
			csgquery export --format=fo|csgquery export --format=folded
			csgquery top pro|csgquery top profile.csg
			csgquery path --exact pro|csgquery path --exact profile.csg
			csginline --goal sp|csginline --goal speed
			csgrecord -o pro|csgrecord -o profile.csg
			csgrecord -- ls --rou|csgrecord -- ls --rou
			pprof2csg --from perf-|pprof2csg --from perf-script
			flamesvg --fontw|flamesvg --fontwidth
			foldstacks --al|foldstacks --all
			benchrun --same|benchrun --same-output
			benchstat -fail|benchstat -fail-if
			benchstat -format m|benchstat -format markdown
		EOF
	} >cases
	cut -d '|' -f 1 cases | timeout 120 zsh "$TESTS/programs/press_tab.zsh" "$@" >completed
	cut -d '|' -f 2 cases | expect completed
}

test_bash_completes() {
	completes bash ". '$PREFIX/share/bash-completion/completions/csgquery'"
}

test_zsh_completes() {
	completes zsh "fpath+=('$PREFIX/share/zsh/site-functions'); autoload compinit; compinit -u -D"
}

run_tests
