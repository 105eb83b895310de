#include "app/cli/option_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/source/expression.h"

namespace wg::app::cli {
namespace {

constexpr std::uint32_t kMinPictureSide = 320;
constexpr std::uint32_t kMaxPictureSide = 8192;

/// Empty unless the text is whole numbers with `separator` between them.
std::vector<std::uint32_t> parse_numbers(std::string_view text, char separator) {
  std::vector<std::uint32_t> numbers;
  while (true) {
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), numbers.emplace_back());
    text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
    if (error != std::errc() || (!text.empty() && text.front() != separator)) return {};
    if (text.empty()) return numbers;
    text.remove_prefix(1);
  }
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

Dim3 parse_position(const char* option, const char* of_what, const std::string& text) {
  std::vector<std::uint32_t> numbers = parse_numbers(text, ',');
  if (numbers.empty() || numbers.size() > 3) {
    throw UsageError(fmt::format("{} needs a {} as X,Y,Z, such as 3,1,0, not {}.", option, of_what, text));
  }
  numbers.resize(3);
  return {numbers[0], numbers[1], numbers[2]};
}

}  // namespace

Dim3 parse_block(const char* option, const std::string& text) { return parse_position(option, "block", text); }

Dim3 parse_thread(const char* option, const std::string& text) { return parse_position(option, "thread", text); }

std::size_t parse_word(const char* option, std::string_view text, std::span<const char* const> words) {
  if (const auto found = std::ranges::find(words, text); found != words.end()) return found - words.begin();
  throw UsageError(fmt::format("{} needs one of {}, not '{}'.", option, fmt::join(words, ", "), text));
}

double parse_zoom(std::string_view text) {
  constexpr std::array kLevels{"grid", "block", "warp", "thread", "bytes"};
  if (text.find_first_of("0123456789") != std::string_view::npos)
    return parse_amount("--zoom", text, kLevels.size() - 1);
  return static_cast<double>(parse_word("--zoom", text, kLevels));
}

Dim3 parse_shape(const char* option, std::string_view text) {
  std::vector<std::uint32_t> sides = parse_numbers(text, 'x');
  if (sides.empty() || sides.size() > 3 || std::ranges::min(sides) == 0) {
    throw UsageError(fmt::format("{} needs a shape such as 64, 16x16 or 8x8x4, not '{}'.", option, text));
  }
  sides.resize(3, 1);
  return {sides[0], sides[1], sides[2]};
}

void parse_shapes(const char* option, const std::string& text, std::vector<Dim3>& shapes) {
  for (const std::string& shape : split_at_commas(text)) shapes.push_back(parse_shape(option, shape));
}

void parse_list(const char* option, const std::string& text, std::vector<std::uint32_t>& list) {
  const std::vector<std::uint32_t> numbers = parse_numbers(text, ',');
  if (numbers.empty())
    throw UsageError(fmt::format("{} needs whole numbers with commas between, not '{}'.", option, text));
  list.insert(list.end(), numbers.begin(), numbers.end());
}

void parse_size(const std::string& text, PictureOptions& picture) {
  const std::vector<std::uint32_t> sides = parse_numbers(text, 'x');
  if (sides.size() != 2 || std::ranges::min(sides) < kMinPictureSide || std::ranges::max(sides) > kMaxPictureSide) {
    throw UsageError(fmt::format("--size needs WIDTHxHEIGHT, each from {} to {}, such as 1920x1080, not {}.",
                                 kMinPictureSide, kMaxPictureSide, text));
  }
  picture.width = static_cast<int>(sides[0]);
  picture.height = static_cast<int>(sides[1]);
}

void parse_views(const std::string& text, const viz::ViewCatalog& views, PictureOptions& picture) {
  for (const std::string& name : split_at_commas(text)) {
    const viz::ViewInfo* view = views.find(name);
    if (view == nullptr)
      throw UsageError(fmt::format("--view needs one of {}, not '{}'.", fmt::join(views.words(), ", "), name));
    if (picture.view) {
      picture.later_views.push_back(view->id);
    } else {
      picture.view = view->id;
    }
  }
}

double parse_amount(const char* option, std::string_view text, double most, bool zero_is_allowed) {
  double number = -1;
  const bool is_whole = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  if (is_whole && number <= most && (number > 0 || (number == 0 && zero_is_allowed))) return number;
  throw UsageError(fmt::format("{} needs a number {} {}, not '{}'.", option,
                               zero_is_allowed ? "from 0 to" : "above 0 and up to", most, text));
}

void parse_constant(const std::string& text, SweepOptions& sweep) {
  const auto refusal = [&] {
    return UsageError(
        fmt::format("--constant needs NAME[@LINE] or NAME[@LINE]=V1,V2,... with whole numbers, not '{}'.", text));
  };
  const std::string name = text.substr(0, text.find('='));
  sweep.constant = name.substr(0, name.find('@'));
  if (sweep.constant.empty()) throw refusal();
  if (sweep.constant != name) {
    const char* last = name.data() + name.size();
    const char* stop = std::from_chars(name.data() + sweep.constant.size() + 1, last, sweep.constant_line).ptr;
    if (stop != last || sweep.constant_line == 0) throw refusal();
  }
  if (name == text) return;
  for (const std::string& word : split_at_commas(text.substr(name.size() + 1))) {
    const std::optional<std::int64_t> value = evaluate(words_of(word));
    if (!value) throw refusal();
    sweep.values.push_back(*value);
  }
}

}  // namespace wg::app::cli
