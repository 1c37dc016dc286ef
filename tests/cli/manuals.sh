#!/bin/bash
# What the programs say of themselves, against their manual pages and the README.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

ROOT=$TESTS/..

programs() {
	basename -a "$ROOT"/cmd/*/
}

verbs() {
	csgquery --help | sed -nE 's/^  ([a-z]+) .*/\1/p'
}

# All programs take --help, --version and --, so neither text need list them.
own_options() {
	grep -vxE -- '--(help|version)?' | sort -u
}

# Those in the usage lines, and those that start a line or follow one that does.
options_in_help() {
	{
		"$1" --help
		[[ $1 != csgquery ]] || verbs | xargs -I VERB csgquery VERB --help
	} | sed -nE "/^([Uu]sage:|      ) $1 /p; s/^ {2,6}(-([^ ]| [^ ])*).*/\1/p" |
		grep -oP '(?<![\w-])--?[a-zA-Z][\w-]*' | own_options
}

# Those in the synopsis, and in the heads of lists.
options_in_manual() {
	awk '/^\.Sh/ { section = $2 }
	section == "SYNOPSIS" || /^\.It (Op )?Fl/ {
		sub(/^\./, "")
		for (i = 1; i < NF; i++)
			if ($i == "Fl" || ($i ~ /^[,|]$/ && $(i + 1) ~ /^-/))
				print "-" $(i + 1)
	}' "$ROOT/man/$1.1" | own_options
}

test_help_and_manual_list_the_same_options() {
	local program
	for program in $(programs); do
		options_in_help "$program" | sed "s/^/$program /" >>in_help
		options_in_manual "$program" | sed "s/^/$program /" >>in_manual
	done
	expect in_manual <in_help
}

test_the_manual_of_csgquery_has_each_verb() {
	local verb
	verbs >listed
	expect_match listed '^path$'
	for verb in $(<listed); do
		expect_match "$ROOT/man/csgquery.1" "^\.Ss (.* )?$verb(,|$| )"
	done
}

test_the_readme_names_each_program_and_page() {
	local name
	for name in $(programs); do
		expect_match "$ROOT/README.md" "^\| \`$name\`"
	done
	for name in "$ROOT"/docs/*.md; do
		expect_match "$ROOT/README.md" "^\| .*\(docs/${name##*/}\)"
	done
}

test_links_lead_to_files_and_headings() {
	local page link target
	for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
		for link in $(grep -oP '\]\(\K[^):]+(?=\))' "$page" || true); do
			target=${page%/*}/${link%#*}
			[[ $link != '#'* ]] || target=$page
			[[ -e $target ]] || fail "$page: no $link"
			[[ $link == *'#'* ]] || continue
			sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$target" >headings
			grep -qxF -- "${link#*#}" headings || fail "$page: no $link"
		done
	done
}

run_tests
