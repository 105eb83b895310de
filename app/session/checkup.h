// What a machine has for building and running programs.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

namespace wg::app {

struct Check {
  std::string subject;
  bool is_found = false;
  /// What was found, or how to get it.
  std::string text;
};

struct Checkup {
  std::vector<Check> checks;
  bool can_run = false;
  std::string conclusion;

  /// Notes what `describe` returns, or the message that it throws. False in the second case.
  bool examine(const char* subject, const std::function<std::string()>& describe) {
    try {
      checks.push_back({subject, true, describe()});
    } catch (const std::exception& problem) {
      checks.push_back({subject, false, problem.what()});
    }
    return checks.back().is_found;
  }
};

}  // namespace wg::app
