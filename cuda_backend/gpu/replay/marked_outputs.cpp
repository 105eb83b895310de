#include "cuda_backend/gpu/replay/marked_outputs.h"

#include <algorithm>

namespace wg::engine::gpu {
namespace {

constexpr std::uint32_t kCompareThreads = 256;

/// A stretch of an array, on the host.
class Downloaded {
 public:
  Downloaded(const Stream& stream, probes::MarkedValues from, std::uint64_t bytes)
      : values_(stream.download(from.values, bytes)),
        marks_(stream.download(from.marks, (from.skew + bytes - 1) / probes::kBytesPerMark + 1)),
        skew_(from.skew) {}

  [[nodiscard]] probes::Element at(std::uint64_t index, std::uint32_t bytes) const {
    return probes::MarkedValues{values_.data(), marks_.data(), skew_}.at(index, bytes);
  }

 private:
  std::vector<unsigned char> values_;
  std::vector<unsigned char> marks_;
  std::uint32_t skew_;
};

}  // namespace

MarkedOutputs::MarkedOutputs(KernelRunner& runner, const MemoryMap& memory, probes::MarkUse use)
    : runner_(&runner),
      memory_(&memory),
      layout_(memory),
      own_marks_(runner.driver(), layout_.bytes),
      trial_marks_(runner.driver(), layout_.bytes),
      keeps_values_(use != probes::MarkUse::Reads) {
  runner.stream().zero(own_marks_.address(), own_marks_.bytes());
}

unsigned char* MarkedOutputs::fresh_marks() const {
  runner_->stream().zero(trial_marks_.address(), trial_marks_.bytes());
  return trial_marks_.at<unsigned char>();
}

void MarkedOutputs::keep_as_own(std::span<const Allocation> written) {
  const Stream& stream = runner_->stream();
  stream.copy(own_marks_.address(), trial_marks_.address(), own_marks_.bytes());
  for (const Allocation& array : written) {
    std::optional<DeviceBuffer>& copy = own_values_[array.base];
    if (keeps_values_) stream.copy(copy.emplace(runner_->driver(), array.bytes).address(), array.base, array.bytes);
  }
}

std::vector<Allocation> MarkedOutputs::written() const {
  std::vector<Allocation> found;
  for (const auto& [base, allocation] : memory_->by_base()) {
    if (own_values_.contains(base) || std::ranges::count(trial_written_, base, &Allocation::base) > 0)
      found.push_back(allocation);
  }
  return found;
}

probes::MarkedValues MarkedOutputs::marked(const Allocation& array, std::uint64_t values, const DeviceBuffer& marks,
                                           std::uint64_t offset) const {
  const std::uint64_t from_word = array.base % probes::kBytesPerMark + offset;
  return {device_pointer<unsigned char>(values + offset),
          marks.at<unsigned char>(layout_.first.at(array.base) + from_word / probes::kBytesPerMark),
          static_cast<std::uint32_t>(from_word % probes::kBytesPerMark)};
}

void MarkedOutputs::visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first,
                          std::uint64_t end, const Visit& visit) const {
  const auto own = own_values_.find(array.base);
  const std::uint64_t values = !keeps_values_             ? array.base
                               : own != own_values_.end() ? own->second->address()
                                                          : runner_->memory().copy_of(array.base);
  const std::uint64_t offset = first * layout.bytes;
  const std::uint64_t bytes = (end - first) * layout.bytes;
  const Downloaded expected(runner_->stream(), marked(array, values, own_marks_, offset), bytes);
  const Downloaded actual(runner_->stream(), marked(array, array.base, trial_marks_, offset), bytes);
  for (std::uint64_t i = 0; i < end - first; ++i)
    visit(first + i, expected.at(i, layout.bytes), actual.at(i, layout.bytes));
}

std::vector<probes::DifferenceSums> MarkedOutputs::sums(const Allocation& array,
                                                        const probes::ElementLayout& layout) const {
  const Stream& stream = runner_->stream();
  const DeviceBuffer parts(runner_->driver(), layout.parts() * sizeof(probes::DifferenceSums));
  stream.zero(parts.address(), parts.bytes());
  // Where the program's own launch wrote nothing the marks tell all, and the saved values may be on the host.
  const auto own = own_values_.find(array.base);
  probes::Comparison job{
      layout,
      marked(array, keeps_values_ && own != own_values_.end() ? own->second->address() : array.base, own_marks_),
      marked(array, array.base, trial_marks_), parts.at<probes::DifferenceSums>()};
  launch_helper(runner_->driver(), runner_->request().function, probes::kCompareSymbol,
                {{static_cast<std::uint32_t>(layout.parts()), 1, 1}, {kCompareThreads, 1, 1}}, &job, stream.get());
  return stream.download(job.parts, layout.parts());
}

}  // namespace wg::engine::gpu
