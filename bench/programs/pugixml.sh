# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# pugixml, in C++. Its parser, writer and XPath engine share small helpers and allocators.
package=pugixml
drivers=("$recipes/xmlquery.cpp")
train="BUILD/program 25 train.xml '//record[price > 500]/user' 'sum(//price)' \
	'count(//tag[starts-with(., \"ka\")])' '/*/record[@id mod 3 = 0 and contains(note, \"mi\")]' \
	'count(//tags/tag[last()] | //city)'"
timed="BUILD/program 3 timed.xml '//tag[. = ../../city or string-length() > 7]/ancestor::record/note' \
	'count(//record[not(price < 100)][position() < 9000]/@id)' '//user[substring(., 2, 1) = \"o\"]/..'"

prepare() {
	awk -v format=xml -v seed=1 -v count=30000 -f "$recipes/records.awk" >train.xml
	awk -v format=xml -v seed=2 -v count=25000 -f "$recipes/records.awk" >timed.xml
}

build() {
	"$cxx" "${flags[@]}" -c "$src/src/pugixml.cpp"
	"$cxx" "${flags[@]}" -I"$src/src" -o program "${drivers[@]}" pugixml.o
}

check() {
	local tests=$PWD/tests
	[[ -d ../test-objects ]] || (
		mkdir -p ../test-objects.new
		cd ../test-objects.new || exit
		"$cxx" -w -c "$src"/tests/{allocator,main,writer_string,test*}.cpp
		mv ../test-objects.new ../test-objects
	)
	"$cxx" -o "$tests" ../test-objects/*.o pugixml.o
	# The tests find their data from the directory of the command's name.
	cd "$src" && (exec -a ./tests-of-pugixml "$tests")
}
