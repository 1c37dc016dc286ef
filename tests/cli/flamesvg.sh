#!/usr/bin/env bash
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

small() {
	printf '%s\n' 'main;parse;lex 30' 'main;eval;eval;add 40' 'main;eval 9' 'main;Lex 20' 'main;x 1'
}

# frames ARGUMENT...: leaves "X Y WIDTH TOOLTIP" for each frame in the file frames.
frames() {
	run 0 flamesvg --width 1020 "$@"
	sed -nE 's/.*<title>(.*)<.title><rect x="([^"]*)" y="([^"]*)" width="([^"]*)".*/\2 \3 \4 \1/p' \
		stdout >frames
}

color_of() {
	sed -nE "s/.*<title>$1 \(.*fill=\"#(......)\".*/\1/p" stdout
}

# browse SVG: runs the script on standard input in the picture, and leaves its report in results.
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update
		'--host-resolver-rules=MAP * ~NOTFOUND' '--window-size=1300,900' --user-data-dir=profile)
	command -v chromium >/dev/null || skip "chromium is not on PATH"
	((EUID != 0)) || flags+=(--no-sandbox)
	cat "$TESTS/browser/driver.js" - <(echo 'finish();') >steps.js
	sed '$s|^</svg>$|<script href="steps.js"/>&|' "$1" >driven.svg
	run 0 timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/driven.svg"
	expect_no_match stdout parsererror
	sed -n 's/^RESULT //p' stdout | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' >results
}

test_layout_is_sorted_and_to_scale() {
	small | frames
	expect frames <<-EOF
		10 106 1000 all (100 samples, 100.00%)
		10 90 1000 main (100 samples, 100.00%)
		10 74 200 Lex (20 samples, 20.00%)
		210 74 490 eval (49 samples, 49.00%)
		210 58 400 eval (40 samples, 40.00%)
		210 42 400 add (40 samples, 40.00%)
		700 74 300 parse (30 samples, 30.00%)
		700 58 300 lex (30 samples, 30.00%)
		1000 74 10 x (1 samples, 1.00%)
	EOF
	mv stdout first
	small | tac | sed 's/$/\r/' | frames
	cmp first stdout
	small | pprof2csg | frames
	cmp first stdout
}

test_views() {
	printf 'a;b 1\na 2\na;b 3\nc;b 4\n' >in
	frames --inverted --reverse in
	expect frames <<-EOF
		10 42 1000 all (10 samples, 100.00%)
		10 58 200 a (2 samples, 20.00%)
		210 58 800 b (8 samples, 80.00%)
		210 74 400 a (4 samples, 40.00%)
		610 74 400 c (4 samples, 40.00%)
	EOF
	frames --flamechart --minwidth 15% in
	expect frames <<-EOF
		10 74 1000 all (10 samples, 100.00%)
		10 58 600 a (6 samples, 60.00%)
		310 42 300 b (3 samples, 30.00%)
		610 58 400 c (4 samples, 40.00%)
		610 42 400 b (4 samples, 40.00%)
	EOF
	frames --total 20 --factor 1000 --countname calls in
	expect_match frames '^10 74 500 all \(10,000 calls, 50.00%\)'
}

test_differential() {
	printf 'a;up 10 30\na;down 30 10\na;same 10 10\n' >in
	frames in
	expect_match frames ' up \(30 samples, 60.00%; was 10, \+40.00%, self \+40.00%\)'
	expect_equal "$(color_of up) $(color_of down) $(color_of same)" 'f44a40 5580f4 e2e2e2'
	frames --negate in
	expect_equal "$(color_of up) $(color_of down)" '5580f4 f44a40'
	frames --from folded-plain in
	expect_match frames ' up 10 \(30 samples'
	refuses 'in: the lines end in two numbers.*--from folded-plain' pprof2csg in
	refuses 'two numbers' foldstacks --from folded in
	small | refuses 'some inputs have two weights' flamesvg in -
	echo 'a;cut 4' >>in
	refuses 'in:4: one weight where most lines have two' flamesvg in
	printf 'a;worker 1 5\na;b 2\n' | frames
	expect_match frames ' worker 1 \(5 samples'
}

test_fractions() {
	printf 'a;b 0.75\na;b 0.75\na;c 0.5\n' >in
	frames --countname ms in
	expect_match frames ' 750 b \(1.5 ms, 75.00%\)'
	refuses 'in:1: .*only flamesvg takes fractions' foldstacks --skip-bad in
	echo 'a 0.25 0.5' | frames
	expect_match frames ' a \(0.5 samples, 100.00%; was 0.25, \+50.00%'
}

test_units_come_from_the_column() {
	# One sample in f, of 3145728 bytes and 1200000000 nanoseconds.
	printf '%b' '\x0a\x04\x08\x01\x10\x02\x0a\x04\x08\x03\x10\x04' \
		'\x12\x0d\x08\x01\x10\x80\x80\xc0\x01\x10\x80\x98\x9a\xbc\x04' \
		'\x22\x06\x08\x01\x22\x02\x08\x01\x2a\x04\x08\x01\x10\x05' \
		'\x32\x00\x32\x05space\x32\x05bytes\x32\x04time\x32\x0bnanoseconds\x32\x01f' >in.pb
	frames in.pb
	expect_match frames ' f \(1.2s, 100.00%\)'
	frames --column space in.pb
	expect_match frames ' f \(3MiB, 100.00%\)'
	refuses 'nope.*space, time' flamesvg --column nope in.pb
	small | refuses 'choose with --column' flamesvg in.pb -
}

test_colors_follow_names_and_marks() {
	local plain
	echo 'f 1' | frames
	plain=$(color_of f)
	printf 'z;y;f 7\nq 1\n' | frames --hash
	expect_equal "$(color_of f)" "$plain"
	for mark in k:orange j:green i:aqua w:aqua; do
		echo 'f 1' | frames --colors "${mark#*:}"
		plain=$(color_of f)
		echo "f_[${mark%:*}] 1" | frames --color=java
		expect_equal "$(color_of f)" "${plain:?}"
	done
	echo 'g;--;f 1' | frames --colors chain
	expect_equal "$(color_of f)" "$plain"
}

test_bad_and_empty_input() {
	refuses 'the input is empty' flamesvg </dev/null
	echo 'a 0' | refuses 'every stack weighs 0' flamesvg -o out.svg
	[[ ! -e out.svg ]]
	echo '# none' | refuses 'holds no samples' flamesvg --from folded
	echo 'a -1' | refuses 'negative' flamesvg
	printf 'a 1\nb;c\n' | refuses 'stdin:2: ' flamesvg
	printf 'a 1\nb;c\n' | frames --skip-bad
	expect_match frames ' a \(1 samples, 100.00%'
	printf 'a 1\nb 1\n' | frames --minwidth 60%
	expect_match stderr 'narrower than --minwidth'
	refuses 'rrggbb' flamesvg --bgcolors '#"/><a>'
}

test_deep_stack_needs_no_deep_recursion() {
	awk 'BEGIN { for (i = 0; i < 50000; i++) printf "f;"; print "g 1" }' >in
	(ulimit -s 512 && flamesvg -o out.svg in)
	expect_equal "$(grep -c '<title>' out.svg)" 50002
}

test_browser_zooms_and_searches() {
	small | flamesvg --width 1020 >small.svg
	browse small.svg <<-'EOF'
		const first = view();
		point("mouseover", named("parse"));
		report(part("details").textContent, isShown(part("unzoom")));
		search("eval");
		search("^lex");
		point("click", part("ignorecase"));
		report(part("matched").textContent);
		point("click", named("eval"));
		report(view());
		search("add");
		point("click", part("unzoom"));
		report(view() === first);
		point("click", part("search"));
		report(document.querySelectorAll(".match").length);
		point("click", named("x"));
		report(view());
		press("Escape");
		report(view() === first);
	EOF
	expect results <<-EOF
		Function: parse (30 samples, 30.00%) false
		eval -> 2 Matched: 49.00%
		^lex -> 1 Matched: 30.00%
		Matched: 50.00%
		all@10+1000 main@10+1000 eval@10+1000 eval@10+816 add@10+816
		add -> 1 Matched: 40.00%, 81.63% of this view
		true
		0
		all@10+1000 main@10+1000 x@10+1000
		true
	EOF
}

test_browser_shows_markup_as_text() {
	local text=$']]></text></style><script>window.ran=1</script>"\' onload="window.ran=1" &lt (\\'
	local options=() option
	for option in title subtitle notes countname nametype fonttype; do
		options+=("--$option" "$text")
	done
	printf '%s;a\033\377b;operator[ (1) 1\n' "$text" | flamesvg "${options[@]}" --width 2000 >odd.svg
	browse odd.svg <<-'EOF'
		report(window.ran, document.querySelectorAll("script").length);
		report(part("title").textContent);
		report(part("subtitle").textContent);
		report(document.querySelector("desc").textContent);
		report(document.documentElement.dataset.nameType);
		report(getComputedStyle(part("title")).fontFamily.endsWith('", monospace'));
		point("click", groups[3]);
		groups.forEach(g => report(g.children[2].textContent));
		search("operator[");
	EOF
	expect results <<-EOF
		 2
		$text
		$text
		$text
		$text
		true
		all
		$text
		a��b
		operator[ (1)
		operator[ -> 1 Matched: 100.00%, 100.00% of this view
	EOF
}

run_tests
