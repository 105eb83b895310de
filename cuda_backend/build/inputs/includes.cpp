#include "cuda_backend/build/inputs/includes.h"

#include <set>
#include "core/text/regex.h"

namespace wg::build {

std::vector<Include> includes_in(const std::string& text) {
  static const Regex kInclude(R"re(#[ \t]{0,20}include[ \t]{0,20}(["<])([^">\n]{1,200}))re");
  std::vector<Include> includes;
  for (const Regex::Groups& match : kInclude.find_all(text)) includes.push_back({match[2], match[1] == "\""});
  return includes;
}

std::vector<Include> includes_through_macros(const std::string& text) {
  static const Regex kUse(R"re(#[ \t]{0,20}include[ \t]{1,20}(\w{1,200}))re");
  static const Regex kDefinition(R"re(#[ \t]{0,20}define[ \t]{1,20}(\w{1,200})[ \t]{1,80}(["<])([^">\n]{1,200}))re");
  std::set<std::string> macros;
  for (const Regex::Groups& match : kUse.find_all(text)) macros.insert(match[1]);
  if (macros.empty()) return {};
  std::vector<Include> includes;
  for (const Regex::Groups& match : kDefinition.find_all(text)) {
    if (macros.contains(match[1])) includes.push_back({match[3], match[2] == "\""});
  }
  return includes;
}

}  // namespace wg::build
