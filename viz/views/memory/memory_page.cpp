#include "viz/views/memory/memory_page.h"

#include <fmt/format.h>

#include <string>

#include "core/analysis/costs/memory_model.h"
#include "core/explain/wording.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/memory/memory_view.h"

namespace wg::viz {

ViewEntry MemoryPage::entry() {
  return {.info = {.id = View::Memory, .name = "Memory", .key = 'M', .help = "Memory view", .axis = &launch_axis()},
          // Its five columns need a lesson's whole width.
          .layout = {.width = ViewWidth::Wide, .room = {1254, 730}, .spans_lesson = true, .is_under_more = true},
          .make = make_page<MemoryPage>};
}

Headline MemoryPage::headline(const Frame& frame) {
  const MemoryModel model = memory_model_of(frame.device(), frame.navigator.kernel(), frame.launch());
  const std::uint32_t registers = frame.launch().begin.registers;
  std::string text = "Each thread has " + (registers != 0 ? counted(registers, "register") : "its own registers");
  if (model.local.bytes != 0) return {fmt::format("{} and {} of local memory", text, bytes_text(model.local.bytes))};
  if (model.shared.bytes != 0)
    return {fmt::format("{}, and each block {} of shared memory", text, bytes_text(model.shared.bytes))};
  if (model.global.bytes != 0)
    text += fmt::format(", and all reach {} of global memory", bytes_text(model.global.bytes));
  return {text};
}

void MemoryPage::draw(const Frame& frame, Rect area) { draw_memory_view(frame, area); }

}  // namespace wg::viz
