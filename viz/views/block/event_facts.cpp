#include "viz/views/block/event_facts.h"

#include <fmt/format.h>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"
#include "core/trace/site_traits.h"
#include "viz/views/arrays/element_facts.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kFactHeight = 31;

void code_fact(const Frame& frame, Rect& column, std::string_view label, std::string_view value) {
  fact(frame.canvas, column.cut_top(kFactHeight), label, value, font::kCode, frame.theme.text);
}

/// Those of matrices and bulk copies take several rows.
void opcode_fact(const Frame& frame, Rect& column, std::string_view opcode) {
  const float room = column.w - frame.canvas.text_width("PTX", font::kSmall) - size::kGap;
  for (std::string_view label = "PTX"; !opcode.empty(); label = {}) {
    std::string_view part = opcode;
    while (frame.canvas.text_width(part, font::kCode) > room && part.find_last_of(".:") - 1 < part.size())
      part = part.substr(0, part.find_last_of(".:"));
    code_fact(frame, column, label, part);
    opcode.remove_prefix(part.size());
  }
}

void draw_values(const Frame& frame, Rect& column, const EventDetail& event, const Array* array) {
  const std::span<const std::uint32_t> words = value_of(*event.warp, *event.event, frame.selection().lane);
  if (words.empty()) return;
  if (!traits_of(*event.site).exchanges_values) {
    code_fact(frame, column, "value", value_text(*event.site, array, words));
    return;
  }
  code_fact(frame, column, "passes", value_text(*event.site, array, words.first(words.size() / 2)));
  if (!returns_old_value(*event.site)) return;
  code_fact(frame, column, "gets back", value_text(*event.site, array, words.last(words.size() / 2)));
}

void draw_access(const Frame& frame, Rect& column, const EventDetail& event) {
  const TracedBlock& block = *frame.navigator.block();
  const Space space = event.event->space();
  const std::uint64_t address = address_of(*event.warp, *event.event, frame.selection().lane);
  const std::optional<std::size_t> index = array_at(frame.launch().arrays, space, address);
  const Array* array = index ? &frame.launch().arrays[*index] : nullptr;
  const bool bad = has_lane(event.event->detail(), frame.selection().lane);
  // A lane that ran off the end still meant the array that its neighbours reached.
  const std::string element = array == nullptr && event.array
                                  ? element_text(block.arrays()[*event.array], address, event.site->bytes)
                                  : block.element(space, address, event.site->bytes);
  if (bad) {
    fact(frame.canvas, column.cut_top(kFactHeight), "was kept from", element, font::kCode, frame.theme.error);
    return;
  }
  if (space == Space::Cluster) {
    code_fact(frame, column, access_verb(event.site->kind), element);
  } else if (link_fact(frame.canvas, column.cut_top(kFactHeight), access_verb(event.site->kind), element, font::kCode,
                       frame.theme.of(space))) {
    show_element(frame, {event.id, frame.selection().lane, address});
  }
  if (array != nullptr) code_fact(frame, column, "at byte", grouped(address - array->base));
  if (has_banks(space)) code_fact(frame, column, "in bank", std::to_string(address / kBankBytes % kBanks));
  draw_values(frame, column, event, array);
  const Provenance& provenance = frame.navigator.provenance();
  if (const auto& store = provenance.store) {
    const std::string writer =
        "thread " + position_text(frame.launch().begin.block, store->thread()) +
        (block.site(store->id).file < 0 ? "" : fmt::format(", line {}", block.site(store->id).line));
    if (link_fact(frame.canvas, column.cut_top(kFactHeight), "written by", writer, font::kSmall, frame.theme.text))
      frame.ask(action::GoToEvent{store->id, store->lane});
  }
  if (const auto& origin = provenance.origin) {
    const Space from = block.event(origin->id).space();
    if (link_fact(frame.canvas, column.cut_top(kFactHeight), "copied from", block.element(from, origin->address),
                  font::kCode, frame.theme.of(from)))
      show_element(frame, *origin);
  }
}

void draw_lane(const Frame& frame, Rect& column, const EventDetail& event) {
  const std::uint32_t lane = frame.selection().lane;
  const bool active = has_lane(event.event->mask(), lane);
  heading(frame.canvas, column, fmt::format("Lane {}", lane),
          active                ? ""
          : event.site->by_rows ? "gives no row"
                                : "takes no part");
  code_fact(frame, column, "threadIdx", position_text(frame.launch().begin.block, frame.selection().thread()));
  if (!active) return;
  if (is_access(event.site->kind)) {
    draw_access(frame, column, event);
  } else if (event.site->kind == SiteKind::Shuffle) {
    code_fact(frame, column, "takes from", fmt::format("lane {}", address_of(*event.warp, *event.event, lane)));
    draw_values(frame, column, event, nullptr);
  } else if (event.site->kind == SiteKind::Branch) {
    code_fact(frame, column, event.branch.jumps_if ? "finds it" : "goes",
              has_lane(event.event->detail(), lane) ? event.branch.jumping : event.branch.staying);
  }
}

}  // namespace

void draw_story(const Frame& frame, Rect& column, const EventDetail& event) {
  Canvas& canvas = frame.canvas;
  const Story& story = event.story;
  const Color color = story.tone == Tone::Good ? frame.theme.of(event.event->space()) : frame.theme.of(story.tone);
  canvas.text(column.cut_top(font::kHero.size + size::kGap), story.headline, font::kHero,
              story.tone == Tone::Neutral ? frame.theme.text : color);
  canvas.paragraph(column, story.verdict, Font{Face::Regular, font::kTitle.size}, frame.theme.muted);
  for (const std::string& sentence : story.sentences) {
    column.cut_top(size::kGap + size::kTight);
    canvas.paragraph(column, sentence, font::kBody, frame.theme.text);
  }
}

void draw_event_facts(const Frame& frame, Rect& column) {
  const EventDetail* event = frame.navigator.event();
  if (event == nullptr) return;
  const bool access = is_access(event->site->kind);
  // That a racing request is cheap is beside the point.
  if (!frame.navigator.draws_finding() || event->story.tone == Tone::Error) {
    heading(frame.canvas, column, access ? "This request" : "This step",
            frame.device().simulated ? "simulated"
            : access                 ? "from traced addresses"
                                     : "from the trace");
    draw_story(frame, column, *event);
    column.cut_top(size::kPad);
  }
  draw_lane(frame, column, *event);
  column.cut_top(size::kPad);
  heading(frame.canvas, column, "Instruction",
          event->site->file >= 0 ? fmt::format("line {}", event->site->line) : "outside your files");
  opcode_fact(frame, column, event->site->opcode);
  if (event->site->predicated) code_fact(frame, column, "machine", "guards, no jump");
  if (event->site->predicated && frame.navigator.live()) offer_debug(frame, column.cut_top(size::kControl));
  if (!event->site->machine_opcode.empty()) code_fact(frame, column, "machine", event->site->machine_opcode);
  column.cut_top(size::kPad);
}

}  // namespace wg::viz
