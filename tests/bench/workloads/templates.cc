// A workload for g++: it is compiled and never run. <regex> instantiates a few thousand functions.
#include <map>
#include <regex>
#include <string>

std::map<std::string, int> count_matches(const std::string &text, const std::string &pattern)
{
	const std::regex expression(pattern);
	std::map<std::string, int> counts;

	for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
		counts[match->str()]++;
	return counts;
}
