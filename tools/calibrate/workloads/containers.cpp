// Allocation, hashing and sorting, with many inlined functions. SORT_PERCENT scales the work of `sortNumbers`.
#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

static std::mt19937 generator;

template <class Table>
[[gnu::noinline]] long countWords() {
  Table counts;
  for (int i = 0; i < 3000; i++) counts[std::to_string(generator() % 900)]++;
  return counts.size();
}

[[gnu::noinline]] long sortNumbers() {
  long negativeCount = 0;
  for (int round = 0; round < SORT_PERCENT / 10; round++) {
    std::vector<double> numbers(500);
    std::generate(numbers.begin(), numbers.end(), [] { return std::normal_distribution<>()(generator); });
    std::stable_sort(numbers.begin(), numbers.end());
    negativeCount += numbers.front() < 0;
  }
  return negativeCount;
}

int main() {
  long total = 0;
  for (int round = 0; round < 300; round++)
    total += countWords<std::map<std::string, int>>() + countWords<std::unordered_map<std::string, int>>() + sortNumbers();
  return total == 0;
}
