// usage: client GRAPH <PATHS. Prints the weight of each path, once eight threads agree on it, by
// text and by frames, from the file and from memory. A path is NAME[:[+-]NUMBER] joined by ';'.
#include <csg.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

static int ask_frames(csg_query *query, const std::string &path, csg_answer *answer)
{
	std::istringstream text(path);
	std::vector<std::string> names;
	std::vector<csg_frame> frames;

	for (std::string name; std::getline(text, name, ';');)
		names.push_back(name);
	for (std::string &name : names) {
		size_t colon = name.find(':');
		csg_frame frame = { name.c_str(), nullptr, CSG_ANY_LINE, 0 };

		if (colon != std::string::npos) {
			frame.place = name[colon + 1] < '0' ? CSG_OFFSET : CSG_LINE;
			frame.line = std::stoi(name.substr(colon + 1));
			name[colon] = '\0';
		}
		frames.push_back(frame);
	}
	return csg_query_frames(query, frames.data(), frames.size(), answer, nullptr);
}

static std::string weigh(const csg_graph *graph, const std::vector<std::string> &paths,
			 bool as_text)
{
	csg_query *query = csg_query_new(graph, nullptr, 0, nullptr);
	std::string weights;

	for (const std::string &path : paths) {
		csg_answer answer;
		int rc = as_text ? csg_query_path(query, path.c_str(), &answer, nullptr)
				 : ask_frames(query, path, &answer);

		weights += (rc < 0 ? "error" : std::to_string(answer.weight)) + "\n";
	}
	csg_query_free(query);
	return weights;
}

int main(int, char **argv)
{
	std::ifstream file(argv[1], std::ios::binary);
	std::string bytes(std::istreambuf_iterator<char>(file), {});
	csg_graph *graphs[] = { csg_open(argv[1], nullptr),
				csg_open_memory(bytes.data(), bytes.size(), nullptr) };
	std::vector<std::string> paths, results(8);
	std::vector<std::thread> threads;

	if (!graphs[0] || !graphs[1])
		return 2;
	for (std::string line; std::getline(std::cin, line);)
		paths.push_back(line);
	for (size_t i = 0; i < results.size(); i++)
		threads.emplace_back([&, i] { results[i] = weigh(graphs[i % 2], paths, i & 2); });
	for (std::thread &thread : threads)
		thread.join();
	csg_close(graphs[0]);
	csg_close(graphs[1]);
	std::cout << results[0];
	return results != std::vector<std::string>(results.size(), results[0]);
}
