#include "cuda_backend/cpu/execute/device_printf.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

#include "cuda_backend/cpu/rounding.h"

namespace wg::engine::cpu {
namespace {

/// Of one conversion, whatever its width.
constexpr int kMaxLength = 1 << 20;
constexpr std::string_view kFlagsAndWidth = "-+ #0123456789.*";

class Formatter {
 public:
  Formatter(std::string& output, std::span<const std::byte> arguments, const ReadMemory& read)
      : output_(output), arguments_(arguments), read_(read) {}

  [[nodiscard]] int arguments_taken() const { return taken_; }

  /// `conversion` runs from the % to its letter. The host's printf sees only conversions that were put together here.
  bool print(std::string_view conversion) {
    const std::size_t size_start = conversion.find_first_not_of(kFlagsAndWidth, 1);
    const std::string_view size = conversion.substr(size_start, conversion.size() - 1 - size_start);
    const char letter = conversion.back();
    std::string prefix;
    for (const char symbol : conversion.substr(0, size_start)) {
      if (symbol != '*') {
        prefix += symbol;
      } else if (const std::optional<int> number = take<int>(); !number) {
        return false;
      } else if (*number < 0 && prefix.ends_with('.')) {
        prefix.pop_back();
      } else {
        prefix += std::to_string(std::clamp(*number, -kMaxLength, kMaxLength));
      }
    }
    const auto is_one_of = [letter](std::string_view letters) { return letters.find(letter) != letters.npos; };
    if (is_one_of("diouxX") && (size == "l" || size == "ll" || size == "z" || size == "j" || size == "t"))
      return append(prefix + "ll" + letter, take<long long>());
    if (is_one_of("diouxX") && (size.empty() || size == "h" || size == "hh"))
      return append(prefix.append(size) + letter, take<int>());
    if (is_one_of("aAeEfFgG")) return append(prefix + letter, take<double>());
    if (letter == 'c') return append(prefix + letter, take<int>());
    if (letter == 'p') return append(prefix + letter, take<void*>());
    const std::optional<std::uint64_t> address = letter == 's' ? take<std::uint64_t>() : std::nullopt;
    return address && append(prefix + letter,
                             std::optional(std::string(*address == 0 ? "(null)" : text_at(*address, read_)).c_str()));
  }

 private:
  template <class T>
  std::optional<T> take() {
    const std::size_t start = rounded_up(used_, sizeof(T));
    if (start + sizeof(T) > arguments_.size()) return std::nullopt;
    T value;
    std::memcpy(static_cast<void*>(&value), &arguments_[start], sizeof(T));
    used_ = start + sizeof(T);
    ++taken_;
    return value;
  }

  template <class T>
  bool append(const std::string& conversion, std::optional<T> value) {
    const int length = value ? std::min(std::snprintf(nullptr, 0, conversion.c_str(), *value), kMaxLength) : -1;
    if (length < 0) return false;
    const std::size_t start = output_.size();
    output_.resize(start + length);
    std::snprintf(&output_[start], length + 1, conversion.c_str(), *value);
    return true;
  }

  std::string& output_;
  std::span<const std::byte> arguments_;
  const ReadMemory& read_;
  std::size_t used_ = 0;
  int taken_ = 0;
};

}  // namespace

std::string_view text_at(std::uint64_t address, const ReadMemory& read) {
  const std::span<const std::byte> bytes = read(address);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.substr(0, text.find('\0'));
}

int device_printf(std::string& output, std::uint64_t format, std::uint64_t arguments, const ReadMemory& read) {
  if (format == 0) return -1;
  Formatter formatter(output, read(arguments), read);
  std::string_view rest = text_at(format, read);
  while (true) {
    const std::size_t start = rest.find('%');
    const std::size_t flags_end = start == rest.npos ? start : rest.find_first_not_of(kFlagsAndWidth, start + 1);
    const std::size_t last = rest.find_first_not_of("hljztL", flags_end);
    if (last == rest.npos) break;
    const std::string_view conversion = rest.substr(start, last + 1 - start);
    output += rest.substr(0, start);
    if (conversion == "%%") {
      output += '%';
    } else if (!formatter.print(conversion)) {
      output += conversion;
    }
    rest.remove_prefix(last + 1);
  }
  output += rest;
  return formatter.arguments_taken();
}

}  // namespace wg::engine::cpu
