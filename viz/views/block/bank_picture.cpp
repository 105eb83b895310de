#include <fmt/format.h>

#include <map>
#include <set>

#include "core/explain/wording.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::uint64_t kRowBytes = kBanks * kBankBytes;
constexpr std::uint64_t kMaxRows = 36;
constexpr float kMaxRowHeight = 52;
/// The share of the event's time in which the wavefronts are served.
constexpr float kServePhase = 0.9F;

struct BankWord {
  std::size_t wavefront = 0;  ///< The last that needs it.
  LaneMask lanes = 0;
};

struct Rows {
  std::vector<std::uint64_t> numbers;  ///< Addresses over 128.
  bool whole_array = false;
};

std::size_t wavefront_of(const EventDetail& event, std::uint32_t lane) {
  const auto found = std::ranges::find_if(event.wavefronts, [&](LaneMask lanes) { return has_lane(lanes, lane); });
  return found == event.wavefronts.end() ? 0 : static_cast<std::size_t>(found - event.wavefronts.begin());
}

/// By the first word of each access.
std::map<std::uint64_t, BankWord> bank_words_of(const EventDetail& event) {
  std::map<std::uint64_t, BankWord> words;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(event.request.mask, lane)) continue;
    BankWord& word = words[event.request.addresses[lane] / kBankBytes];
    word.wavefront = std::max(word.wavefront, wavefront_of(event, lane));
    word.lanes |= 1U << lane;
  }
  return words;
}

/// All of the array where it fits, else only the rows that the request touches.
Rows rows_to_show(const std::map<std::uint64_t, BankWord>& words, const Array* array) {
  std::set<std::uint64_t> rows;
  for (const auto& [word, use] : words) rows.insert(word / kBanks);
  const bool whole = array != nullptr && array->bytes / kRowBytes < kMaxRows;
  for (std::uint64_t at = 0; whole && at < array->base % kRowBytes + array->bytes; at += kRowBytes) {
    rows.insert((array->base + at) / kRowBytes);
  }
  return {{rows.begin(), rows.end()}, whole};
}

class BankPicture {
 public:
  explicit BankPicture(const EventStage& stage)
      : stage_(stage),
        canvas_(stage.frame.canvas),
        theme_(stage.frame.theme),
        event_(stage.event),
        array_(event_.array ? &stage.frame.launch().arrays[*event_.array] : nullptr),
        words_(bank_words_of(event_)),
        rows_(rows_to_show(words_, array_)),
        served_(static_cast<std::size_t>(stage.frame.navigator.phase() / kServePhase *
                                         static_cast<float>(event_.wavefronts.size()))) {}

  void draw() {
    Rect area = stage_.area;
    const Rect numbers = area.cut_top(font::kTitle.size);
    const auto rows = static_cast<float>(rows_.numbers.size());
    const float room = area.h - size::kHeading - size::kTextRow - size::kTight;
    const float pitch =
        std::max(1.0F, std::floor(std::min(room / rows, kMaxRowHeight) / canvas_.pixel())) * canvas_.pixel();
    draw_words(area.cut_top(pitch * rows));
    draw_links(numbers);
    area.cut_top(size::kTight);
    const std::string name = array_ != nullptr ? array_label(*array_) : "it";
    heading(
        canvas_, area, "Shared memory",
        fmt::format("{} {}; each column is a 4-byte bank", rows_.whole_array ? "all of" : "the touched rows of", name));
    if (!event_.wavefronts.empty()) draw_wavefronts(area.cut_top(size::kTextRow));
  }

 private:
  /// As many wavefronts as the ideal are needed anyway; the rest are the conflict.
  [[nodiscard]] Color color_of(std::size_t wavefront) const {
    return wavefront < event_.cost.ideal || event_.wavefronts.empty() ? theme_.shared : theme_.waste;
  }
  [[nodiscard]] bool is_serving(std::size_t wavefront) const {
    return wavefront == served_ && event_.wavefronts.size() > 1;
  }

  [[nodiscard]] std::uint32_t banks_per_access() const { return std::max(1U, event_.request.bytes / kBankBytes); }

  void fill_by_state(Rect cell, std::size_t wavefront) {
    if (wavefront > served_) {
      canvas_.fill(cell, theme_.half(color_of(wavefront)), size::kHair);
    } else {
      canvas_.fill(cell, is_serving(wavefront) ? theme_.selection : color_of(wavefront), size::kHair);
    }
  }

  void draw_words(Rect grid) {
    const float gap = grid.h / static_cast<float>(rows_.numbers.size()) > size::kPad ? size::kLine : canvas_.pixel();
    grid.cut_bottom(gap);
    std::optional<Rect> selected;
    for (std::size_t row = 0; row < rows_.numbers.size(); ++row) {
      for (std::uint32_t bank = 0; bank < kBanks; ++bank) {
        Rect cell = grid.column(bank, kBanks, size::kLine).row(row, rows_.numbers.size(), gap);
        const std::uint64_t word = rows_.numbers[row] * kBanks + bank;
        if (canvas_.pointer(cell).hovered) {
          canvas_.set_tooltip(fmt::format(
              "{} in bank {}", stage_.frame.navigator.block()->element(Space::Shared, word * kBankBytes), bank));
        }
        const auto use = words_.find(word);
        if (use == words_.end()) {
          const bool inside = array_ != nullptr && word * kBankBytes - array_->base < array_->bytes;
          canvas_.fill(cell, inside ? theme_.dim(theme_.shared) : theme_.panel, size::kHair);
          continue;
        }
        bank = std::min(bank + banks_per_access(), kBanks) - 1;
        cell.w = grid.column(bank, kBanks, size::kLine).right() - cell.x;
        fill_by_state(cell, use->second.wavefront);
        const LaneMask lanes = use->second.lanes;
        const bool alone = std::has_single_bit(lanes);
        cell_label(canvas_, cell,
                   alone ? std::to_string(std::countr_zero(lanes)) : fmt::format("×{}", std::popcount(lanes)),
                   theme_.on_color);
        if (has_lane(lanes, stage_.frame.selection().lane) && !selected) selected = cell;
      }
    }
    if (selected) canvas_.outline(selected->inset(-size::kLine), theme_.selection, size::kCellRadius, 2);
  }

  void draw_links(Rect numbers) {
    std::array<std::optional<Color>, kBanks> bank_colors;
    for (const auto& [word, use] : words_) {
      for (std::uint32_t i = 0; i < banks_per_access(); ++i) {
        std::optional<Color>& color = bank_colors[(word + i) % kBanks];
        if (color != theme_.waste) color = color_of(use.wavefront);
      }
    }
    for (std::uint32_t bank = 0; bank < kBanks; ++bank) {
      canvas_.text(numbers.column(bank, kBanks, size::kLine), std::to_string(bank), font::kTiny,
                   bank_colors[bank].value_or(theme_.faint), Align::Center);
    }
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(event_.request.mask, lane)) continue;
      const std::size_t wavefront = wavefront_of(event_, lane);
      const Point bank =
          numbers.column(event_.request.addresses[lane] / kBankBytes % kBanks, kBanks, size::kLine).top_center();
      const Color color = color_of(wavefront);
      stage_.link(lane, bank, wavefront > served_ ? color.faded(0.35F) : color, wavefront == served_);
    }
  }

  void draw_wavefronts(Rect row) {
    const std::size_t count = event_.wavefronts.size();
    const std::string label = served_ < count ? fmt::format("Wavefront {} of {}", served_ + 1, count)
                                              : counted(count, "wavefront") + " served";
    canvas_.text(row.cut_left(canvas_.text_width("32 wavefronts served", font::kSmall) + size::kPad), label,
                 font::kSmall, theme_.text);
    for (std::size_t i = 0; i < count; ++i) {
      fill_by_state(row.inset(0, size::kTight).column(i, std::max<std::size_t>(count, kWarpSize), size::kLine), i);
    }
  }

  const EventStage& stage_;
  Canvas& canvas_;
  const Theme& theme_;
  const EventDetail& event_;
  const Array* array_;
  std::map<std::uint64_t, BankWord> words_;
  Rows rows_;
  std::size_t served_;  ///< Wavefronts that are complete.
};

}  // namespace

void draw_bank_picture(const EventStage& stage) {
  if (stage.event.request.mask != 0) BankPicture(stage).draw();
}

}  // namespace wg::viz
