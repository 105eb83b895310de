// Finds in the user's source what -lineinfo PTX leaves out: the names of parameters and the types of variables.
// It reads declarations as people write them and expands no macros; where it finds nothing, callers use plainer names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/words.h"
#include "core/trace/events.h"

namespace wg::instrument {

struct Declared {
  std::string type;
  std::uint32_t rank = 0;

  /// Sets the array's type, rank and element size.
  void describe(Array& array) const;
};

class SourceNames {
 public:
  /// `files` must outlive this.
  explicit SourceNames(std::span<const SourceFile> files);

  /// The parameters of the function `identifier` that is defined at about that line.
  [[nodiscard]] std::vector<Parameter> parameters(std::int32_t file, std::uint32_t line,
                                                  std::string_view identifier) const;

  /// A __shared__, __device__, __constant__ or __managed__ variable: the first from that line on, else any.
  [[nodiscard]] std::optional<Declared> variable(std::int32_t file, std::uint32_t line, std::string_view name) const;

  /// The name and type of the one array of that many bytes, with numbers for its sizes, that the function from that
  /// line on declares for each thread.
  [[nodiscard]] std::optional<std::pair<std::string, Declared>> local_array(std::int32_t file, std::uint32_t line,
                                                                            std::uint64_t bytes) const;

 private:
  std::vector<std::vector<Word>> files_;
};

}  // namespace wg::instrument
