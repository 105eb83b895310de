#include <fmt/format.h>

#include <array>
#include <bit>

#include "core/explain/wording.h"
#include "viz/model/block/bank_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

class BankPainter {
 public:
  BankPainter(const EventStage& stage, const BankLayout& layout, const Array* array)
      : stage_(stage),
        layout_(layout),
        canvas_(stage.frame.canvas),
        theme_(stage.frame.theme),
        event_(stage.event),
        array_(array),
        served_(stage.wavefronts_served()) {}

  void paint() const {
    paint_words();
    paint_links();
    const std::string name = array_ != nullptr ? array_label(*array_) : "it";
    Rect caption = layout_.caption;
    heading(canvas_, caption,
            event_.request.space == Space::Cluster ? "Another block's shared memory" : "Shared memory",
            fmt::format("{} {}; each column is a 4-byte bank",
                        layout_.has_whole_array ? "all of" : "the touched rows of", name));
    if (!event_.wavefronts.empty()) paint_wavefronts();
  }

 private:
  /// As many wavefronts as the ideal are needed anyway; the rest are the conflict.
  [[nodiscard]] Color color_of(std::size_t wavefront) const {
    return wavefront < event_.cost.ideal || event_.wavefronts.empty() ? theme_.shared : theme_.waste;
  }
  [[nodiscard]] bool is_serving(std::size_t wavefront) const {
    return wavefront == served_ && event_.wavefronts.size() > 1;
  }

  void fill_by_state(Rect cell, std::size_t wavefront) const {
    if (wavefront > served_) {
      canvas_.fill(cell, theme_.half(color_of(wavefront)), size::kHair);
    } else {
      canvas_.fill(cell, is_serving(wavefront) ? theme_.selection : color_of(wavefront), size::kHair);
    }
  }

  void paint_words() const {
    std::optional<Rect> selected;
    for (const auto& [cell, word, use] : layout_.cells) {
      if (!use) {
        const bool inside = array_ != nullptr && word * kBankBytes - array_->base < array_->bytes;
        canvas_.fill(cell, inside ? theme_.dim(theme_.shared) : theme_.panel, size::kHair);
        continue;
      }
      fill_by_state(cell, use->wavefront);
      const bool alone = std::has_single_bit(use->lanes);
      cell_label(canvas_, cell,
                 alone ? std::to_string(std::countr_zero(use->lanes)) : fmt::format("×{}", std::popcount(use->lanes)),
                 theme_.on_color);
      if (has_lane(use->lanes, stage_.frame.selection().lane) && !selected) selected = cell;
    }
    if (selected) canvas_.outline(selected->inset(-size::kLine), theme_.selection, size::kCellRadius, 2);
  }

  void paint_links() const {
    std::array<std::optional<Color>, kBanks> bank_colors;
    for (const auto& [word, use] : layout_.uses) {
      for (std::uint32_t i = 0; i < layout_.banks_per_access; ++i) {
        std::optional<Color>& color = bank_colors[(word + i) % kBanks];
        if (color != theme_.waste) color = color_of(use.wavefront);
      }
    }
    for (std::uint32_t bank = 0; bank < kBanks; ++bank) {
      canvas_.text(layout_.banks.cell(bank), std::to_string(bank), font::kTiny,
                   bank_colors[bank].value_or(theme_.faint), Align::Center);
    }
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(event_.request.mask, lane)) continue;
      const std::size_t wavefront = wavefront_of(event_, lane);
      const Point bank = layout_.banks.cell(event_.request.addresses[lane] / kBankBytes % kBanks).top_center();
      const Color color = color_of(wavefront);
      stage_.link(lane, bank, wavefront > served_ ? color.faded(0.35F) : color, wavefront == served_);
    }
  }

  void paint_wavefronts() const {
    const std::uint32_t count = layout_.wavefronts.count;
    const std::string label = served_ < count ? fmt::format("Wavefront {} of {}", served_ + 1, count)
                                              : counted(count, "wavefront") + " served";
    canvas_.text(layout_.wavefronts_label, label, font::kSmall, theme_.text);
    for (std::uint32_t i = 0; i < count; ++i) fill_by_state(layout_.wavefronts.cell(i), i);
  }

  const EventStage& stage_;
  const BankLayout& layout_;
  Canvas& canvas_;
  const Theme& theme_;
  const EventDetail& event_;
  const Array* array_;
  std::size_t served_;  ///< Wavefronts that are complete.
};

}  // namespace

void draw_bank_picture(const EventStage& stage) {
  if (stage.event.request.mask == 0) return;
  const Frame& frame = stage.frame;
  const Array* array = stage.event.array ? &frame.launch().arrays[*stage.event.array] : nullptr;
  const BankLayout layout = BankLayout::of(stage.event, array, stage.area, frame.canvas.metrics());
  BankPainter(stage, layout, array).paint();
  answer(frame, respond(layout, *frame.navigator.block(), frame.canvas.mouse()));
}

}  // namespace wg::viz
