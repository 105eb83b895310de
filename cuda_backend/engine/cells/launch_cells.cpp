#include "cuda_backend/engine/cells/launch_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cuda_backend/engine/cells/cell_windows.h"
#include "cuda_backend/engine/launch/trace_choice.h"

namespace wg::engine {
namespace {

/// Few, since a recorded sweep has dozens of trials. The window asks for more of one that it shows.
constexpr std::uint64_t kTrialSamples = std::uint64_t{64} * 64;

std::vector<const BlockTrace*> in_order(std::span<const BlockTrace> traces) {
  std::vector<const BlockTrace*> sorted;
  sorted.reserve(traces.size());
  for (const BlockTrace& trace : traces) sorted.push_back(&trace);
  std::ranges::sort(sorted, {}, &BlockTrace::block);
  return sorted;
}

}  // namespace

LaunchCells::LaunchCells(RunCells& run, LaunchReporter& reporter, const PassSubject& subject, const LaunchBegin& begin)
    : run_(run),
      reporter_(reporter),
      subject_(subject),
      begin_(begin),
      has_room_(run.layers.has_room()),
      samples_(run.layers.samples_after(subject.earlier_launches)) {}

LaunchCells::LaunchCells(const LaunchCells& own, LaunchReporter& reporter, const PassSubject& subject)
    : run_(own.run_),
      reporter_(reporter),
      subject_(subject),
      begin_(own.begin_),
      has_room_(true),
      samples_(kTrialSamples) {
  begin_.grid = subject.shape.grid;
  begin_.block = subject.shape.block;
  begin_.dynamic_shared_bytes = subject.shape.dynamic_shared_bytes;
}

void LaunchCells::guess_shapes(LaunchArrays& arrays, const KernelPlan& plan, std::span<const BlockTrace> traces) const {
  run_.shaper.guess(arrays, plan, begin_, in_order(traces));
}

void LaunchCells::expect(PassExecutor& executor) {
  Lookahead* lookahead = executor.lookahead();
  if (!reporter_.settings().keep_arrays || lookahead == nullptr || !has_room_) return;
  LaunchArrays guessed = executor.arrays();
  first_arrays_ = guessed.list().size();
  std::vector<BlockTrace> traces;
  if (subject_.earlier_launches < kCheckedLaunchesPerKernel || !run_.shaper.knows(begin_)) {
    traces = lookahead->scout(blocks_to_trace(reporter_, subject_.shape, subject_.earlier_launches), guessed);
    complete_arrays(guessed, subject_.shape, executor);
  }
  guess_shapes(guessed, *subject_.plan, traces);
  std::vector<Array> arrays = guessed.list();
  for (const Array& array : run_.reached[subject_.plan]) {
    if (array.space == Space::Global && !guessed.index_of(array.base)) arrays.push_back(array);
  }
  lookahead->expect_cells(arrays, overview_requests(arrays));
}

void LaunchCells::send_shapes(LaunchArrays& arrays) {
  if (reporter_.is_trial()) {
    guess_shapes(arrays, *subject_.plan, reporter_.traces());
  } else {
    run_.shaper.shape(arrays, *subject_.plan, begin_, in_order(reporter_.traces()));
    const std::span<const Array> later = std::span(arrays.list()).subspan(first_arrays_);
    run_.reached[subject_.plan].assign(later.begin(), later.end());
  }
  reporter_.send_arrays(arrays);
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
  send_shapes(executor.arrays());
  if (!reporter_.settings().keep_arrays) return;
  const std::vector<Array> arrays = executor.arrays().list();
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
    const Array& array = executor.arrays().list()[requests[i].array];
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
