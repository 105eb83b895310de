// Shortens the names of library kernels, which can run to thousands of characters.
#pragma once

#include <string>
#include <string_view>

namespace wg {

/// A short name as it is. A long one loses its namespaces and template arguments: "DeviceScanKernel<…>".
[[nodiscard]] inline std::string short_kernel_name(std::string_view name) {
  constexpr std::size_t kMaxBytes = 32;
  if (name.size() <= kMaxBytes) return std::string(name);
  const std::size_t arguments = name.find('<');
  std::string_view bare = name.substr(0, arguments);
  if (const std::size_t scope = bare.rfind("::"); scope != std::string_view::npos) bare.remove_prefix(scope + 2);
  return std::string(bare) + (arguments == std::string_view::npos ? "" : "<…>");
}

}  // namespace wg
