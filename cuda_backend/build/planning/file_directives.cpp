#include "cuda_backend/build/planning/file_directives.h"

namespace wg::build {
namespace {

std::vector<std::string_view> quoted_paths(std::string_view ptx) {
  constexpr std::string_view kDirective = ".file";
  std::vector<std::string_view> paths;
  for (std::size_t at = ptx.find(kDirective); at != std::string_view::npos; at = ptx.find(kDirective, at + 1)) {
    if (ptx.find_first_not_of(" \t", ptx.rfind('\n', at) + 1) != at) continue;
    const std::string_view line = ptx.substr(at, ptx.find('\n', at) - at);
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    if (open != close) paths.push_back(line.substr(open + 1, close - open - 1));
  }
  return paths;
}

}  // namespace

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (const std::string_view digits = text.substr(i + 1, 3);
               digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
      plain += static_cast<char>(std::stoi(std::string(digits), nullptr, 8));
      i += digits.size();
    } else {
      plain += text[++i];
    }
  }
  return plain;
}

std::vector<std::string> paths_in_ptx(std::string_view ptx) {
  std::vector<std::string> paths;
  for (const std::string_view path : quoted_paths(ptx)) paths.push_back(unescaped(path));
  return paths;
}

std::string without_paths(std::string_view ptx) {
  std::string text;
  const char* copied = ptx.begin();
  for (const std::string_view path : quoted_paths(ptx)) {
    text.append(copied, path.begin());
    copied = path.end();
  }
  return text.append(copied, ptx.end());
}

}  // namespace wg::build
