// Templates, lambdas and functions with internal linkage, for which GCC writes no linkage name.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace shapes
{
namespace
{
volatile long sink;

struct Counter {
	__attribute__((always_inline)) void bump(long value)
	{
		sink += value;
	}
};
} // namespace

template <typename T> static inline __attribute__((always_inline)) void both_ways(T value)
{
	Counter().bump(value);
	sink *= 3;
}

void (*volatile out_of_line)(unsigned long) = both_ways<unsigned long>;

__attribute__((noinline)) void work(std::vector<int> &values)
{
	std::map<std::string, int> counts;

	std::sort(values.begin(), values.end(), [](int a, int b) { return a % 7 < b % 7; });
	for (int value : values)
		both_ways<unsigned long>(counts[std::to_string(value)]++);
	std::printf("%zu\n", counts.size());
}
} // namespace shapes

int main(int argc, char **)
{
	std::vector<int> values(100, argc);

	shapes::work(values);
}
