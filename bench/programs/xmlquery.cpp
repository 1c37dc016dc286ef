// xmlquery: load a document again and again, and print what XPath expressions find in it.
#include <cstdio>
#include <cstdlib>

#include "pugixml.hpp"

static void print_matches(const pugi::xml_document &document, const pugi::xpath_query &query)
{
	pugi::xml_writer_file out(stdout);

	if (query.return_type() != pugi::xpath_type_node_set) {
		std::puts(query.evaluate_string(document).c_str());
		return;
	}
	for (const pugi::xpath_node &match : query.evaluate_node_set(document))
		match.node().print(out);
}

int main(int argc, char **argv)
{
	if (argc < 4) {
		std::fputs("usage: xmlquery TIMES FILE XPATH...\n", stderr);
		return 2;
	}
	for (long left = std::strtol(argv[1], nullptr, 10); left > 0; left--) {
		pugi::xml_document document;
		pugi::xml_parse_result loaded = document.load_file(argv[2]);

		if (!loaded) {
			std::fprintf(stderr, "xmlquery: %s: %s\n", argv[2], loaded.description());
			return 2;
		}
		for (int i = 3; i < argc; i++)
			print_matches(document, pugi::xpath_query(argv[i]));
	}
	return 0;
}
