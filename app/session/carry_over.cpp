#include "app/session/carry_over.h"

#include <cstring>
#include <functional>
#include <string_view>
#include <utility>

#include "app/session/address_moves.h"
#include "core/trace/event_checks.h"
#include "core/trace/retell.h"

namespace wg::app {
namespace {

/// Does nothing unless the second run has one and the first has none.
void carry_twin(Recording& first_run, const Launch& original, const Recording& second_run, const Launch& repeated) {
  const Twin* twin = second_run.twin_of(repeated);
  if (twin == nullptr || first_run.twin_of(original) != nullptr) return;
  if (second_run.files().size() > first_run.files().size()) first_run.apply(Sources{.files = second_run.files()});
  Twin copy = *twin;
  // A kernel's id belongs to its run.
  copy.kernel = original.begin.kernel;
  first_run.apply(std::move(copy));
}

/// Where pointers lie within one cell of the array.
std::vector<std::uint32_t> pointer_offsets(const Array& array) {
  std::vector<std::uint32_t> offsets;
  if (array.fields.empty() && array.type.ends_with('*')) offsets.push_back(0);
  for (const Field& field : array.fields) {
    if (field.type.ends_with('*')) offsets.push_back(field.offset);
  }
  return offsets;
}

void move_pointers(Cells& cells, const Array& array, const AddressMoves& moves) {
  const std::vector<std::uint32_t> offsets = pointer_offsets(array);
  if (offsets.empty() || array.element_bytes == 0 || cells.window.cell_bytes % array.element_bytes != 0) return;
  for (Layer* layer : {cells.before.get(), cells.after.get()}) {
    std::vector<std::uint8_t>& bytes = layer->bytes;
    // The second of two equal layers has none of its own.
    if (bytes.empty()) {
      layer->hash = cells.before->hash;
      continue;
    }
    for (std::size_t element = 0; element < bytes.size(); element += array.element_bytes) {
      for (const std::uint32_t offset : offsets) {
        std::uint64_t pointer = 0;
        if (element + offset + sizeof pointer > bytes.size()) continue;
        std::memcpy(&pointer, &bytes[element + offset], sizeof pointer);
        pointer = moves.of_pointer(pointer);
        std::memcpy(&bytes[element + offset], &pointer, sizeof pointer);
      }
    }
    layer->hash = std::hash<std::string>()(std::string(bytes.begin(), bytes.end()));
  }
}

}  // namespace

void carry_traces(Recording& first_run, const Launch& original, const Recording& second_run, const Launch& repeated) {
  for (const auto& [block, trace] : repeated.traces) {
    if (original.traces.contains(block)) continue;
    BlockTrace moved = trace;
    AddressMoves(repeated.arrays, original.arrays).move(moved, second_run.kernel_of(repeated).sites, nullptr);
    first_run.apply(std::move(moved));
  }
}

void carry_steps(Recording& first_run, const Launch& original, const Recording& second_run, const Launch& repeated) {
  carry_twin(first_run, original, second_run, repeated);
  Steps steps{.launch = original.begin.launch, .remark = original.steps.remark.empty() ? repeated.steps.remark : ""};
  for (const auto& [block, trace] : repeated.steps.blocks) {
    if (!original.steps.blocks.contains(block)) steps.blocks.push_back(trace);
  }
  if (steps.blocks.empty() && steps.remark.empty()) return;
  const Twin& twin = *second_run.twin_of(repeated);
  const Twin& known = *first_run.twin_of(original);
  require(steps.blocks.empty() || (twin.sites == known.sites && twin.variables == known.variables),
          "its kernel has another twin");
  const AddressMoves moves(repeated.arrays, original.arrays);
  steps.arrays = repeated.steps.arrays;
  moves.move(steps.arrays);
  for (BlockTrace& trace : steps.blocks) moves.move(trace, twin.sites, &twin);
  first_run.apply(std::move(steps));
}

void carry_cells(Recording& first_run, const Launch& original, std::uint32_t array, const Launch& repeated,
                 const KeptCells& cells) {
  Cells event = event_of(cells, original.begin.launch);
  event.array = array;
  move_pointers(event, original.arrays[array], AddressMoves(repeated.arrays, original.arrays));
  first_run.apply(std::move(event));
}

void carry_trial(Recording& first_run, const Recording& second_run, const Launch& trial) {
  const std::size_t own = trial.begin.trial->of_launch - 1;
  const AddressMoves moves(second_run.launches()[own].arrays, first_run.launches()[own].arrays);
  Launch bare = trial;
  bare.traces.clear();
  bare.cells.clear();
  bare.steps = {};
  bare.begin.kernel = first_run.launches()[own].begin.kernel;
  moves.move(bare.arrays);
  for (Finding& finding : bare.findings) {
    for (Moment& at : finding.moments) {
      if (at.space() != Space::Global) continue;
      at = Moment(at.block(), moves.of_access(at.address()), at.thread(), at.site(), at.after_barriers(), at.space());
    }
  }
  for (Event& event : events_of(bare)) first_run.apply(std::move(event));
  const Launch& added = first_run.trials().at(trial.begin.launch);
  carry_traces(first_run, added, second_run, trial);
  carry_steps(first_run, added, second_run, trial);
  for (const KeptCells& cells : trial.cells) carry_cells(first_run, added, cells.array, trial, cells);
}

}  // namespace wg::app
