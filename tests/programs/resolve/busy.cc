// Spends time in templates and inlined calls.
#include <algorithm>
#include <vector>

namespace work
{
template <typename Number> __attribute__((noinline)) Number median(std::vector<Number> &numbers)
{
	std::sort(numbers.begin(), numbers.end());
	return numbers[numbers.size() / 2];
}
} // namespace work

int main()
{
	std::vector<unsigned> numbers(1500000);
	unsigned state = 1;

	for (unsigned &number : numbers)
		number = state = state * 1664525 + 1013904223;
	return work::median(numbers) == 0;
}
