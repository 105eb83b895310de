#include "app/session/constants/idle_kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/source/kernel_heads.h"

namespace wg::app {

std::optional<std::string> with_idle_kernel(const std::string& text, const Kernel& kernel, const LaunchBegin& launch) {
  const auto has = [](const char* variable, Dim3 shape) {
    return fmt::format("{0}.x == {1} && {0}.y == {2} && {0}.z == {3}", variable, shape.x, shape.y, shape.z);
  };
  const std::string way_out =
      fmt::format(" if ({} && {}) return;", has("gridDim", launch.grid), has("blockDim", launch.block));
  const std::string name = "::" + kernel.name.substr(0, kernel.name.find('<'));
  const std::vector<Word> words = words_of(text);
  std::string changed = text;
  for (const KernelHead& head : kernels_in(words)) {
    if (!name.ends_with("::" + head.identifier)) continue;
    // A default argument may have braces too, but the body's are the first that reach the end.
    std::size_t body = 0;
    while (head.words[body].text != "{" || body + bracketed_length(head.words.subspan(body)) < head.words.size())
      ++body;
    const auto offset = static_cast<std::size_t>(head.words[body].text.data() - text.data());
    changed.insert(offset + 1 + changed.size() - text.size(), way_out);
  }
  return changed != text ? std::optional(changed) : std::nullopt;
}

}  // namespace wg::app
