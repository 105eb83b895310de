// Marks a launch that was made up, and keeps its kernel from being blamed for that.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cuda_backend/build/guess/address_inputs.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build::guess {

/// What the user has not set.
struct Guesses {
  /// For LaunchBegin::guess. Empty if nothing was guessed.
  std::string sentence;
  /// False too for a block that the kernel states.
  bool has_block = false;
  bool has_grid = false;
  bool has_shared_bytes = false;
  /// Parameters by their numbers: values that were guessed, those of them that are sizes, and arrays' lengths.
  std::set<std::size_t> values;
  std::set<std::size_t> sizes;
  std::set<std::size_t> lengths;
};

class GuessedLaunch {
 public:
  GuessedLaunch() = default;
  GuessedLaunch(Guesses guesses, const KernelPlan& plan, const ptx::Function& kernel);

  [[nodiscard]] const std::string& sentence() const { return guesses_.sentence; }

  /// For each event of the run, in order. Gives the launch its sentence, and makes a warning of each error that another
  /// guess might not have had.
  void amend(Event& event);
  /// The host program fails with its kernel, which is no failure if no error is left.
  void amend(RunEnd& end) const;

 private:
  struct SiteFacts {
    /// With guessed parameters only.
    AddressInputs inputs;
    OriginPlan origin;
  };

  [[nodiscard]] bool may_come_from_guess(const Finding& finding) const;
  [[nodiscard]] bool may_cause_overrun(const Moment& moment) const;
  [[nodiscard]] bool may_cause_race(const Moment& one, const Moment& other) const;

  Guesses guesses_;
  std::vector<SiteFacts> sites_;
  std::vector<Array> arrays_;
  bool has_error_ = false;
  bool has_excused_error_ = false;
  bool has_timed_out_ = false;
};

}  // namespace wg::build::guess
