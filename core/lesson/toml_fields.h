// Reads a TOML table's keys by type. The text is not trusted.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <cmath>
#include <limits>
#include <set>
#include <span>

#include "core/lesson/lesson.h"

namespace wg {

/// Throws LessonError; messages call the file `name`.
[[nodiscard]] toml::table parse_toml(std::string_view text, std::string_view name);

inline std::span<const char* const> words_for(Fill /*value*/) { return kFillNames; }
inline std::span<const char* const> words_for(ArrayShape /*value*/) { return kArrayShapeWords; }
inline std::span<const char* const> words_for(ArrayColoring /*value*/) { return kArrayColoringWords; }

/// It remembers which keys were read, so that a mistyped one is not ignored.
class TomlFields {
 public:
  /// Messages begin with `file` and a line. With no file, they are phrases.
  TomlFields(const toml::node& node, std::string_view file) : table_(node.as_table()), file_(file) {
    if (table_ == nullptr) fail(node, "a table was expected here");
  }

  [[noreturn]] void fail(const toml::node& at, std::string_view problem) const {
    if (file_.empty()) throw LessonError(std::string(problem));
    throw LessonError(fmt::format("{}:{}: {}.", file_, std::max(1U, at.source().begin.line), problem));
  }
  [[noreturn]] void fail(std::string_view problem) const { fail(*table_, problem); }

  const toml::node* find(const char* key) {
    known_.insert(key);
    return table_->get(key);
  }

  template <typename T>
  void read(const char* key, T& value) {
    if (const toml::node* node = find(key)) convert(*node, key, value);
  }
  template <typename T>
  void require(const char* key, T& value) {
    if (!table_->contains(key)) fail(fmt::format("`{}` is missing", key));
    read(key, value);
  }

  void refuse_others() const {
    for (const auto& [key, node] : *table_) {
      if (!known_.contains(key.str())) fail(node, fmt::format("there is no such key as `{}`", key.str()));
    }
  }

 private:
  void convert(const toml::node& node, const char* key, std::string& value) const {
    if (!node.is_string()) fail(node, fmt::format("`{}` takes text in quotes", key));
    value = node.as_string()->get();
  }
  void convert(const toml::node& node, const char* key, bool& value) const {
    if (!node.is_boolean()) fail(node, fmt::format("`{}` takes true or false", key));
    value = node.as_boolean()->get();
  }
  void convert(const toml::node& node, const char* key, double& value) const {
    value = node.value_or(-1.0);
    if (std::isnan(value) || value < 0 || value > 1) fail(node, fmt::format("`{}` takes a number from 0 to 1", key));
  }
  template <std::unsigned_integral T>
  void convert(const toml::node& node, const char* key, T& value) const {
    const std::int64_t number = node.is_integer() ? node.as_integer()->get() : -1;
    if (number < 0 || static_cast<std::uint64_t>(number) > std::numeric_limits<T>::max())
      fail(node, fmt::format("`{}` takes a whole number from 0 to {}", key, std::numeric_limits<T>::max()));
    value = static_cast<T>(number);
  }
  void convert(const toml::node& node, const char* key, std::int64_t& value) const {
    value = node.is_integer() ? node.as_integer()->get() : INT64_MAX;
    if (!std::in_range<std::int32_t>(value)) fail(node, fmt::format("`{}` takes a whole number of 32 bits", key));
  }
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void convert(const toml::node& node, const char* key, Enum& value) const {
    const std::span<const char* const> words = words_for(value);
    const auto found = std::ranges::find(words, node.value_or(std::string()));
    if (found == words.end()) fail(node, fmt::format("`{}` takes one of \"{}\"", key, fmt::join(words, "\", \"")));
    value = static_cast<Enum>(found - words.begin());
  }
  void convert(const toml::node& node, const char* key, std::array<std::uint32_t, 3>& value) const {
    std::vector<std::uint32_t> numbers;
    convert(node, key, numbers);
    if (numbers.size() != value.size()) fail(node, fmt::format("`{}` takes three numbers", key));
    std::ranges::copy(numbers, value.begin());
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::map<std::string, T>& values) const {
    if (!node.is_table()) fail(node, fmt::format("`{}` takes a table, as in {{ name = value }}", key));
    for (const auto& [name, item] : *node.as_table()) convert_entry(item, key, values[std::string(name.str())]);
  }
  template <typename T>
  void convert_entry(const toml::node& node, const char* key, T& value) const {
    convert(node, key, value);
  }
  /// A number needs no quotes where it is kept as text.
  void convert_entry(const toml::node& node, const char* key, std::string& value) const {
    if (node.is_integer()) {
      value = std::to_string(node.as_integer()->get());
    } else if (node.is_floating_point()) {
      value = fmt::to_string(node.as_floating_point()->get());
    } else {
      convert(node, key, value);
    }
  }
  void convert(const toml::node& node, const char* key, Dim3& value) const {
    std::vector<std::uint32_t> sizes;
    convert(node, key, sizes);
    if (sizes.empty() || sizes.size() > 3) fail(node, fmt::format("`{}` takes one to three sizes", key));
    sizes.resize(3, 1);
    value = {sizes[0], sizes[1], sizes[2]};
  }
  void convert(const toml::node& node, const char* key, std::pair<std::string, std::string>& value) const {
    std::vector<std::string> parts;
    convert(node, key, parts);
    if (parts.size() != 2) fail(node, fmt::format("each of `{}` is a label and a value", key));
    value = {parts[0], parts[1]};
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::optional<T>& value) const {
    convert(node, key, value.emplace());
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::vector<T>& values) const {
    if (!node.is_array()) fail(node, fmt::format("`{}` takes a list in [ ]", key));
    for (const toml::node& item : *node.as_array()) convert(item, key, values.emplace_back());
  }

  const toml::table* table_;
  std::string_view file_;
  std::set<std::string_view> known_;
};

}  // namespace wg
