// Judges a trial's output against that of the program's own launch.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/engine/link/launch_reporter.h"
#include "cuda_backend/probes/differences.h"

namespace wg::engine {

/// Memory as the program's own launch left it, and as a trial did. Reads are compared in the same way: there
/// "written" stands for "read", and values do not count.
class Outputs {
 public:
  using Visit = std::function<void(std::uint64_t index, probes::Element expected, probes::Element actual)>;

  virtual ~Outputs() = default;

  /// What either of them wrote to.
  [[nodiscard]] virtual std::vector<Allocation> written() const = 0;
  /// Goes through the elements [first, end) in order. It may skip those that neither wrote.
  virtual void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first,
                     std::uint64_t end, const Visit& visit) const = 0;
  /// One for each part of the layout.
  [[nodiscard]] virtual std::vector<probes::DifferenceSums> sums(const Allocation& array,
                                                                 const probes::ElementLayout& layout) const;
};

/// Whether the threads pass values to each other, and so can add them in an order that depends on the shape.
[[nodiscard]] bool can_reorder(const Kernel& kernel);

[[nodiscard]] inline Verdict failed_verdict(std::string message) {
  return {.result = Result::Failed, .message = std::move(message)};
}

/// The input that the program's own launch reads and a trial never does.
class UnreadInput {
 public:
  /// The arrays at `written_bases` are no input. The rest are as for a Judgement.
  UnreadInput(const Outputs& reads, const Kernel& kernel, std::span<const Array> arrays,
              const std::set<std::uint64_t>& written_bases, std::string_view subject);

  /// Whether it makes a trial wrong whose output is the same, or close. A search may rightly stop early.
  [[nodiscard]] bool counts_against(Result output) const {
    return !message_.empty() && (output != Result::Same || !only_searches_);
  }
  /// Whether the launch folds its input into so few elements that equal bits may hide some of it.
  [[nodiscard]] bool is_folded_into(std::uint64_t written_elements) const;
  [[nodiscard]] const std::string& message() const { return message_; }
  [[nodiscard]] const std::vector<ArrayDifference>& arrays() const { return arrays_; }

 private:
  std::string message_;
  std::vector<ArrayDifference> arrays_;
  std::uint64_t read_elements_ = 0;
  bool reads_own_output_ = false;
  bool only_searches_;
};

/// Of a trial that the checks have seen and have nothing against.
class Judgement {
 public:
  /// `arrays` are the trial's, and `subject` says what was tried, as "shape" does. `kernel` must outlive this.
  Judgement(const Outputs& outputs, const Kernel& kernel, const LaunchSummary& own, std::span<const Array> arrays,
            std::string subject);

  /// Whether the output could hide that the trial leaves input out, as a sum hides a few terms.
  [[nodiscard]] bool depends_on_reads() const;
  void weigh_reads(const Outputs& reads, std::span<const Array> arrays);
  /// Each is as LooseEnds::count(), if it is known.
  void weigh_loose_ends(std::optional<std::size_t> own, std::optional<std::size_t> trial, Dim3 own_grid);

  /// Its launch is the caller's to fill in.
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  const Kernel* kernel_;
  std::string subject_;
  Verdict verdict_;
  std::uint64_t most_lanes_;
  std::uint64_t written_elements_ = 0;
  std::set<std::uint64_t> written_bases_;
};

}  // namespace wg::engine
