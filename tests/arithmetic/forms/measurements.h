// What a GPU computed for each form, and the file that keeps it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tests/arithmetic/forms/cases.h"

namespace wg::test {

struct Measurements {
  std::string gpu;
  /// What cases_of() was asked for.
  std::uint32_t random_cases = 0;
  /// By Form::text, as pack() gives them.
  std::map<std::string, std::string> results;
};

/// A hash of the inputs, then each result of all the cases in turn, with as many bytes as its type has.
[[nodiscard]] std::string pack(const Form& form, std::span<const Values> inputs, std::span<const Values> results);
/// Throws std::runtime_error if other inputs were measured.
[[nodiscard]] std::vector<Values> unpack(const Form& form, std::span<const Values> inputs, std::string_view packed);

/// Both throw std::runtime_error.
void save(const Measurements& measurements, const std::filesystem::path& path);
[[nodiscard]] Measurements load(const std::filesystem::path& path);

}  // namespace wg::test
