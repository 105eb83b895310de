#include "core/text/regex.h"

#include <iterator>
#include <regex>

namespace wg {
namespace {

Regex::Groups groups_of(const std::cmatch& match) { return {match.begin(), match.end()}; }

}  // namespace

struct Regex::Compiled {
  std::regex regex;
};

Regex::Regex(std::string_view pattern, Case letters)
    : compiled_(std::make_shared<Compiled>(std::regex(
          pattern.data(), pattern.size(), letters == Case::Ignored ? std::regex::icase : std::regex::ECMAScript))) {}

std::optional<Regex::Groups> Regex::match(std::string_view text) const {
  std::cmatch match;
  if (!std::regex_match(text.data(), text.data() + text.size(), match, compiled_->regex)) return std::nullopt;
  return groups_of(match);
}

std::optional<Regex::Groups> Regex::find(std::string_view text) const {
  std::cmatch match;
  if (!std::regex_search(text.data(), text.data() + text.size(), match, compiled_->regex)) return std::nullopt;
  return groups_of(match);
}

std::vector<Regex::Groups> Regex::find_all(std::string_view text) const {
  std::vector<Groups> all;
  for (std::cregex_iterator match(text.data(), text.data() + text.size(), compiled_->regex), end; match != end; ++match)
    all.push_back(groups_of(*match));
  return all;
}

std::string Regex::replace_all(std::string_view text, const std::string& replacement) const {
  std::string replaced;
  std::regex_replace(std::back_inserter(replaced), text.data(), text.data() + text.size(), compiled_->regex,
                     replacement);
  return replaced;
}

}  // namespace wg
