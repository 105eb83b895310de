// Words in the form that the system's calls take for a new process.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace wg {

/// They point into `words`, and a null pointer follows the last.
[[nodiscard]] inline std::vector<char*> null_ended(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace wg
