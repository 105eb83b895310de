#include "cuda_backend/engine/cells/launch_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/analysis/arrays/array_shapes.h"
#include "cuda_backend/engine/cells/cell_windows.h"
#include "cuda_backend/engine/launch/trace_choice.h"

namespace wg::engine {

LaunchCells::LaunchCells(RunCells& run, LaunchReporter& reporter, const PassSubject& subject, const LaunchBegin& own)
    : run_(run),
      reporter_(reporter),
      subject_(subject),
      own_begin_(own),
      has_room_(run.layers.has_room()),
      samples_(run.layers.samples_after(subject.earlier_launches)) {
  run.unset.begin_launch(reporter.launch());
}

LaunchCells::LaunchCells(const LaunchCells& own, LaunchReporter& reporter, const PassSubject& subject)
    : run_(own.run_),
      reporter_(reporter),
      subject_(subject),
      own_begin_(own.own_begin_),
      own_reporter_(&own.reporter_),
      has_room_(true),
      samples_(own.samples_ != 0 ? own.samples_ : run_.layers.samples_after(0)) {}

void LaunchCells::infer_shapes(std::span<Array> arrays, std::span<const BlockTrace> traces) const {
  LaunchBegin begin = own_begin_;
  begin.grid = subject_.shape.grid;
  begin.block = subject_.shape.block;
  begin.dynamic_shared_bytes = subject_.shape.dynamic_shared_bytes;
  ShapeEvidence evidence{.launch = &begin, .sites = subject_.plan->kernel->sites};
  for (const BlockTrace& trace : traces) evidence.traces.push_back(&trace);
  std::ranges::sort(evidence.traces, {}, &BlockTrace::block);
  shape_arrays(arrays, evidence);
}

void LaunchCells::expect(PassExecutor& executor) {
  if (!reporter_.settings().keep_arrays) return;
  std::vector<Array> arrays = executor.arrays().list();
  const bool is_known = carried().apply(arrays, subject_.shape);
  if (is_known) reporter_.give_shapes(arrays);
  if (!executor.runs_once() || !has_room_) return;
  const std::vector<std::uint64_t> blocks =
      is_known ? std::vector<std::uint64_t>() : blocks_to_trace(reporter_, subject_.shape, subject_.earlier_launches);
  if (blocks.empty()) {
    const std::span<const Array> latest = carried().latest();
    const std::span<const Array> reached = latest.subspan(std::min(latest.size(), arrays.size()));
    arrays.insert(arrays.end(), reached.begin(), reached.end());
  } else {
    TracedBlocks scouted = executor.scout(blocks);
    arrays = std::move(scouted.arrays);
    infer_shapes(arrays, scouted.traces);
  }
  executor.expect_cells(arrays, overview_requests(arrays));
}

std::vector<Array> LaunchCells::shaped_arrays(std::vector<Array> arrays) const {
  const std::span<const BlockTrace> traces = reporter_.traces();
  if (own_reporter_ != nullptr) {
    infer_shapes(arrays, traces);
    for (Array& array : arrays) {
      if (const Array* own = has_cells(array) ? own_reporter_->sent_array_like(array) : nullptr)
        take_shape(array, *own);
    }
    return arrays;
  }
  std::vector<Array> as_before = arrays;
  const bool is_known = carried().apply(as_before, subject_.shape);
  if (traces.empty() || (is_known && subject_.earlier_launches >= kCheckedLaunchesPerKernel)) return as_before;
  infer_shapes(arrays, traces);
  carried().remember(arrays, subject_.shape);
  return arrays;
}

std::vector<CellRequest> LaunchCells::overview_requests(std::span<const Array> arrays) const {
  std::vector<CellRequest> requests;
  for (std::uint32_t i = 0; i < arrays.size(); ++i) {
    if (!has_cells(arrays[i]) || (samples_ == 0 && !is_kept_exactly(arrays[i]))) continue;
    if (const std::optional<CellWindow> window = overview_of(arrays[i], subject_.shape.block, samples_))
      requests.push_back({i, *window});
  }
  return requests;
}

void LaunchCells::send_overviews(PassExecutor& executor) {
  if (!reporter_.settings().keep_arrays) return;
  const std::vector<Array> arrays = shaped_arrays(executor.arrays().list());
  reporter_.give_shapes(arrays);
  reporter_.send_arrays(executor.arrays());
  const auto tell_limit = [this](const char* kept, std::uint64_t bytes, const char* lost) {
    reporter_.notice(NoticeKind::Limited,
                     fmt::format("{} have reached their limit of {} MiB for one run, so this launch keeps {}.", kept,
                                 bytes >> 20, lost));
  };
  if (!has_room_) return tell_limit("Arrays", LayerStore::kBytes, "none");
  const auto is_sampled = [](const Array& array) { return has_cells(array) && !is_kept_exactly(array); };
  if (samples_ == 0 && std::ranges::any_of(arrays, is_sampled))
    tell_limit("Overviews of large arrays", LayerStore::kOverviewBytes, "only its small arrays");
  overviews_ = send_windows(executor, overview_requests(arrays), reporter_.is_trial());
  if (!reporter_.is_trial()) note_unset_cells(arrays);
}

void LaunchCells::note_unset_cells(std::span<const Array> arrays) {
  for (const Array& array : arrays) {
    if (array.space == Space::Global) run_.unset.note_unseen(array.base);
  }
  for (const auto& [request, cells] : overviews_) {
    if (arrays[request.array].space == Space::Global)
      run_.unset.note(arrays[request.array].base, request.window, cells);
  }
  if (!subject_.plan->hidden_writes && !reporter_.is_detached()) run_.unset.end_launch(reporter_.launch());
}

void LaunchCells::send_asked(PassExecutor& executor, const CellRequest& request) {
  const std::vector<Array>& arrays = executor.arrays().list();
  if (request.array >= arrays.size() || !can_be_asked_for(arrays[request.array], request.window)) return;
  static_cast<void>(send_windows(executor, {&request, 1}, true));
}

std::vector<SentWindow> LaunchCells::send_windows(PassExecutor& executor, std::span<const CellRequest> requests,
                                                  bool is_asked) {
  std::vector<SentWindow> sent;
  std::vector<CellResult> results;
  if (requests.empty()) return sent;
  if (const std::optional<std::string> cause = failure_of([&] { results = executor.read_cells(requests); })) {
    reporter_.notice(NoticeKind::Limited, fmt::format("The values of its arrays could not be kept: {}.", *cause));
    return sent;
  }
  reporter_.send_arrays(executor.arrays());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Array& array = reporter_.sent_arrays()[requests[i].array];
    run_.unset.refine(array.base, requests[i].window, results.at(i));
    using enum LayerStore::Account;
    reporter_.send(run_.layers.event_of(requests[i], results[i],
                                        is_asked                 ? Asked
                                        : is_kept_exactly(array) ? Exact
                                                                 : Overview));
    sent.push_back({requests[i], std::move(results[i])});
  }
  return sent;
}

}  // namespace wg::engine
