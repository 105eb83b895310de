#include "core/export/whole_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/export/json_values.h"

namespace wg {
namespace {

/// What one answer of an engine may take.
constexpr std::uint64_t kWindowBytes = std::uint64_t{24} << 20;
/// Of a cell's state, writer and reads.
constexpr std::uint64_t kCellFactBytes = 13;
constexpr std::size_t kTextPieceBytes = std::size_t{1} << 20;

/// An allocation that several parameters point into is called "a / b".
std::vector<std::string> names_of(const Array& array) {
  constexpr std::string_view kBetween = " / ";
  std::vector<std::string> names;
  for (const auto part : std::views::split(array.name, kBetween)) names.emplace_back(part.begin(), part.end());
  return names;
}

bool outlasts_launch(const Array& array) { return array.space == Space::Global || array.space == Space::Constant; }

std::uint32_t array_named(const Launch& launch, const std::string& name) {
  std::vector<std::string> known;
  std::optional<std::uint32_t> unqualified;
  const Array* passing = nullptr;
  for (std::uint32_t index = 0; index < launch.arrays.size(); ++index) {
    const Array& array = launch.arrays[index];
    if (!outlasts_launch(array)) {
      if (std::ranges::count(names_of(array), name) > 0) passing = &array;
      continue;
    }
    if (array.name == name) return index;
    for (std::string& own : names_of(array)) {
      if (own == name) return index;
      if (own.ends_with("::" + name)) unqualified = index;
      known.push_back(std::move(own));
    }
  }
  if (unqualified) return *unqualified;
  const std::string others =
      known.empty() ? "It has none in global or constant memory." : fmt::format("It has: {}.", fmt::join(known, ", "));
  if (passing == nullptr)
    throw std::runtime_error(fmt::format("Launch {} has no array {}. {}", launch.begin.launch, name, others));
  const bool is_shared = passing->space == Space::Shared;
  throw std::runtime_error(
      fmt::format("{} is in {} memory: each {} has its own, and there is none before or after launch {}. `warpglass "
                  "trace` gives what "
                  "one block loads and stores there. {}",
                  name, is_shared ? "shared" : "local", is_shared ? "block" : "thread", launch.begin.launch,
                  known.empty() ? "" : fmt::format("The launch's other arrays are: {}.", fmt::join(known, ", "))));
}

Json element_json(std::span<const Field> fields, std::span<const std::uint8_t> bytes, std::span<const Array> arrays) {
  const auto one = [&](const Field& field) {
    const std::uint64_t bits = field_bits(field, bytes);
    if (field.type.ends_with('*')) return pointer_json(arrays, bits);
    return field.type == "bool" ? Json(bits != 0) : number_json(component_of(field), bits);
  };
  if (fields.size() == 1 && fields.front().name.empty()) return one(fields.front());
  Json members = Json::object();
  for (const Field& field : fields)
    members[field.name.substr(std::min(field.name.find_first_not_of(". "), field.name.size()))] = one(field);
  return members;
}

/// Numbers skip the library's serialiser, which takes ten times as long to set up as to write one.
void append_json(std::string& text, const Json& value) {
  if (value.is_null()) {
    text += "null";
  } else if (value.is_number_unsigned()) {
    text += fmt::format_int(value.get<std::uint64_t>()).c_str();
  } else if (value.is_number_integer()) {
    text += fmt::format_int(value.get<std::int64_t>()).c_str();
  } else if (value.is_number_float()) {
    const std::size_t start = text.size();
    fmt::format_to(std::back_inserter(text), "{}", value.get<double>());
    if (text.find_first_of(".e", start) == std::string::npos) text += ".0";
  } else {
    text += json_line(value);
  }
}

}  // namespace

WholeArray::WholeArray(const Recording& recording, const Launch& launch, std::string name)
    : recording_(&recording),
      launch_(&launch),
      name_(std::move(name)),
      index_(array_named(launch, name_)),
      arrays_(shaped_arrays(recording.kernel_of(launch), launch)),
      elements_(Geometry::of(arrays_[index_])) {
  const Spot size = elements_.size;
  for (const std::int64_t extent : {size.z, size.y, size.x}) shape_.push_back(static_cast<std::uint64_t>(extent));
  shape_.erase(shape_.begin(), shape_.end() - elements_.rank);
  const std::uint32_t channels = std::exchange(arrays_[index_].channels, 1);
  if (channels > 1) shape_.push_back(channels);
  elements_.size.x *= channels;
  elements_.cell_bytes /= channels;
}

template <class Use>
void WholeArray::for_each_element(Use use) const {
  const std::uint32_t bytes = elements_.cell_bytes;
  // Finer and newer windows first.
  std::vector<const KeptCells*> windows;
  for (const KeptCells& cells : std::views::reverse(launch_->cells)) {
    if (cells.array == index_ && cells.window.cell_bytes % bytes == 0) windows.push_back(&cells);
  }
  std::ranges::stable_sort(windows, {}, [](const KeptCells* cells) { return cells->window.cell_bytes; });
  const auto visit = [&](std::uint64_t byte) {
    for (auto next = windows.begin(); next != windows.end(); ++next) {
      const KeptCells& cells = **next;
      const std::optional<std::uint64_t> index = index_in(cells.window, byte);
      if (!index) continue;
      const std::uint64_t offset = cells.window.cell_bytes == bytes ? 0 : byte - cells.window.byte_of(*index);
      if (offset + bytes > cells.window.cell_bytes) continue;
      CellFacts facts = facts_of(cells, *index, launch_->begin);
      facts.before = facts.before.subspan(offset, bytes);
      facts.after = facts.after.subspan(offset, bytes);
      // The next element is likely to be in the same one.
      if (cells.window.cell_bytes == bytes) std::rotate(windows.begin(), next, next + 1);
      return use(facts);
    }
  };
  for (Spot spot; spot.z < elements_.size.z; ++spot.z) {
    for (spot.y = 0; spot.y < elements_.size.y; ++spot.y) {
      for (spot.x = 0; spot.x < elements_.size.x; ++spot.x) visit(elements_.byte_of(spot));
    }
  }
}

std::uint64_t WholeArray::kept() const {
  std::uint64_t known = 0;
  for_each_element([&known](const CellFacts&) { ++known; });
  return known;
}

std::vector<CellWindow> WholeArray::missing_windows() const {
  const auto is_exact = [this](const KeptCells& cells) {
    return cells.array == index_ && cells.window.cell_bytes == elements_.cell_bytes && cells.window.count() >= count();
  };
  if (count() == 0 || (std::ranges::any_of(launch_->cells, is_exact) && kept() == count())) return {};
  const Spot size = elements_.size;
  const auto most =
      static_cast<std::int64_t>(kWindowBytes / (2 * std::uint64_t{elements_.cell_bytes} + kCellFactBytes));
  const auto fitting = [most](std::int64_t each, std::int64_t all) {
    return std::clamp<std::int64_t>(most / each, 1, all);
  };
  const Spot piece{fitting(1, size.x), fitting(size.x, size.y), fitting(size.x * size.y, size.z)};
  std::vector<CellWindow> windows;
  for (Spot first; first.z < size.z; first.z += piece.z) {
    for (first.y = 0; first.y < size.y; first.y += piece.y) {
      for (first.x = 0; first.x < size.x; first.x += piece.x) {
        const Spot end = first + piece;
        windows.push_back(
            elements_.window(first, {std::min(end.x, size.x), std::min(end.y, size.y), std::min(end.z, size.z)}));
      }
    }
  }
  return windows;
}

std::int64_t WholeArray::origin() const {
  const Array& array = arrays_[index_];
  std::uint64_t byte = array.origin - array.base;
  // Of a further parameter that points into the allocation, its argument tells how many elements lie from there on.
  const std::vector<Parameter>& parameters = recording_->kernel_of(*launch_).parameters;
  const auto place =
      static_cast<std::size_t>(std::ranges::find(parameters, name_, &Parameter::name) - parameters.begin());
  if (name_ != names_of(array).front() && array.name.find(" / ") != std::string::npos && name_ != array.name) {
    const std::string start = array.type + "[";
    const std::string_view text =
        place < launch_->begin.arguments.size() ? launch_->begin.arguments[place] : std::string_view();
    std::uint64_t rest = 0;
    if (!text.starts_with(start) || std::from_chars(text.data() + start.size(), text.end(), rest).ec != std::errc())
      return -1;
    byte = array.bytes - rest * elements_.cell_bytes;
    byte -= (byte - elements_.first_byte) % elements_.cell_bytes;
  }
  const std::optional<Spot> spot = elements_.spot_of(byte);
  return spot ? (spot->z * elements_.size.y + spot->y) * elements_.size.x + spot->x : -1;
}

void WholeArray::write_json(const std::function<void(std::string_view)>& sink) const {
  const Array& array = arrays_[index_];
  const std::vector<Field> fields = fields_of(array);
  bool are_writers_complete = true;
  for_each_element([&](const CellFacts& facts) { are_writers_complete &= !facts.has(cell_state::kUsesUnknown); });
  const std::int64_t first = origin();
  std::string text = open_json({{"launch", launch_->begin.launch},
                                {"kernel", recording_->kernel_of(*launch_).name},
                                {"name", name_},
                                {"names", names_of(array)},
                                {"type", array.type.empty() ? Json() : Json(array.type)},
                                {"simulated", recording_->device()->simulated},
                                {"origin", first < 0 ? Json() : Json(first)},
                                {"bytes_outside_shape", array.bytes - count() * elements_.cell_bytes},
                                {"writers_complete", are_writers_complete},
                                {"shape", shape_}});
  const auto add_list = [&](const char* key, const auto& entry) {
    text += fmt::format("\n\"{}\":[", key);
    bool is_first = true;
    for_each_element([&](const CellFacts& facts) {
      if (!std::exchange(is_first, false)) text += ',';
      append_json(text, entry(facts));
      if (text.size() < kTextPieceBytes) return;
      sink(text);
      text.clear();
    });
    text += "],";
  };
  add_list("before", [&](const CellFacts& facts) {
    return facts.has(cell_state::kSetBefore) ? element_json(fields, facts.before, arrays_) : Json();
  });
  add_list("after", [&](const CellFacts& facts) {
    // A value that has changed was written, even if no probe saw that.
    const bool is_set = facts.is_set_after() || !std::ranges::equal(facts.before, facts.after);
    return is_set ? element_json(fields, facts.after, arrays_) : Json();
  });
  add_list("writer_block", [](const CellFacts& facts) { return facts.writer ? Json(facts.writer->block) : Json(); });
  add_list("writer_thread", [](const CellFacts& facts) { return facts.writer ? Json(facts.writer->thread) : Json(); });
  text.back() = '}';
  sink(text + "\n");
}

}  // namespace wg
