// The checks that see only traces, against the CPU engine's own, which see everything.
#include "cuda_backend/engine/findings/trace_checks.h"

#include <random>
#include <sstream>

#include "core/file/recording_reader.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace engine;

using testing::HasSubstr;
using testing::IsEmpty;

using Change = std::function<void(std::vector<BlockTrace>&)>;

/// Kinds, severities and lines.
std::multiset<std::string> gist_of(const std::vector<Finding>& findings) {
  std::multiset<std::string> gist;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::Advice) continue;
    gist.insert(finding.kind.name() + (finding.severity == Severity::Error ? " error" : " warning") +
                testing::PrintToString(finding.lines));
  }
  return gist;
}

/// Each warp's clock runs ahead or behind, and the blocks come last first.
void disturb(std::vector<BlockTrace>& traces) {
  std::mt19937 random(traces.size());  // NOLINT(bugprone-random-generator-seed)
  std::ranges::reverse(traces);
  for (BlockTrace& trace : traces) {
    for (WarpTrace& warp : trace.warps) {
      const std::uint64_t lead = random() % 100'000;
      for (TraceEvent& event : warp.events) {
        event = {event.clock() + lead,  event.site(),        event.mask(),        event.detail(),
                 event.first_address(), event.first_value(), event.value_words(), event.space()};
      }
    }
  }
}

class FromTraces : public OnEngine {
 protected:
  /// Leaves the checks in `checks`.
  std::vector<Finding> check(const Launch& each, const Change& change = {}) {
    plan.kernel = std::make_unique<Kernel>(recording.kernel_of(each));
    plan.origins.resize(plan.kernel->sites.size());
    traces.clear();
    for (const auto& [block, trace] : each.traces) traces.push_back(trace);
    if (change) change(traces);
    checks.emplace(plan, each.begin.grid, each.begin.block, each.begin.cluster);
    return check_also(traces, each.arrays);
  }

  std::vector<Finding> check_also(std::span<const BlockTrace> more, std::span<const Array> arrays) {
    checks->add(more);
    return checks->take_findings(arrays);
  }

  void run_bug(const char* source, std::vector<std::string> arguments) {
    options.program_arguments = std::move(arguments);
    run(program(source));
  }

  void expect_agreement(const char* source, const std::string& name) {
    for (const auto& arguments : {std::vector{name}, {name, "twin"}}) {
      SCOPED_TRACE(testing::PrintToString(arguments));
      run_bug(source, arguments);
      EXPECT_EQ(gist_of(check(launch(1))), gist_of(launch(1).findings));
      EXPECT_EQ(gist_of(check(launch(1), disturb)), gist_of(launch(1).findings));
      EXPECT_THAT(check_also(traces, launch(1).arrays), IsEmpty()) << "nothing is said twice";
    }
  }

  /// However early one warp's trace ends.
  void expect_silence_under_any_cap() {
    for (std::size_t warp = 0; warp < launch(1).traces.at(0).warps.size(); ++warp) {
      for (std::size_t cap = 0; cap < std::min<std::size_t>(launch(1).traces.at(0).warps[warp].events.size(), 24);
           ++cap) {
        const Change cut = [&](std::vector<BlockTrace>& all) {
          all[0].warps[warp].events.resize(cap);
          all[0].warps[warp].capped = true;
        };
        EXPECT_THAT(gist_of(check(launch(1), cut)), IsEmpty()) << "warp " << warp << " after " << cap;
        EXPECT_THAT(checks->coverage().value(), HasSubstr("capped"));
      }
    }
  }

  /// Returns how many faulty kernels the program has.
  int expect_agreement_on_all(const char* source) {
    run_bug(source, {"list"});
    std::istringstream names(printed());
    int count = 0;
    for (std::string name; names >> name; ++count) {
      SCOPED_TRACE(name);
      expect_agreement(source, name);
      expect_silence_under_any_cap();
    }
    return count;
  }

  KernelPlan plan;
  std::vector<BlockTrace> traces;
  std::optional<TraceChecks> checks;
};

TEST_F(FromTraces, TheBugsAreThoseThatTheEngineFinds) { EXPECT_GE(expect_agreement_on_all("sync_bugs.cu"), 30); }

TEST_F(FromTraces, SoAreThoseOfCopiesAndClusters) {
  for (const char* source : {"copy_bugs.cu", "bulk_bugs.cu", "cluster_bugs.cu"})
    EXPECT_GE(expect_agreement_on_all(source), 8);
}

TEST_F(FromTraces, CorrectPipelinesAndClustersRaiseNothing) {
  for (const char* name :
       {"barrier_forms", "bulk_copies", "cluster_copies", "cluster_histogram", "cluster_places", "copy_barriers",
        "copy_groups", "copy_pipelines", "matrix_mma_swizzle", "matrix_wgmma_layouts", "matrix_wmma_shared",
        "tensor_forms", "tensor_swizzles", "warp_roles"}) {
    SCOPED_TRACE(name);
    run_cleanly(program(std::string("modern/") + name + ".cu"));
    for (const Launch& each : recording.launches()) {
      for (const Change& change : {Change(), Change(disturb)}) {
        for (const Finding& finding : check(each, change)) ADD_FAILURE() << finding.message;
      }
    }
  }
}

TEST_F(FromTraces, SharedMemoryThatNothingWroteIsFound) {
  for (const char* name : {"shared_partly_filled", "bins_never_cleared"}) {
    expect_agreement("memory_bugs.cu", name);
    expect_silence_under_any_cap();
  }
}

TEST_F(FromTraces, AMaskThatNamesLanesAtABarrierIsFound) {
  options.program_arguments = {"mask"};
  run(std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu/programs/situations.cu");
  const std::vector<Finding> found = check(launch(1));
  ASSERT_EQ(found.size(), 1);
  EXPECT_THAT(found[0].message, HasSubstr("for lanes 0xffff0000"));
}

TEST_F(FromTraces, BlocksOfDifferentPassesAreNotComparedAndCoverageSaysWhatWas) {
  run_bug("sync_bugs.cu", {"shift_in_place"});
  ASSERT_EQ(check(launch(1)).size(), 1);
  EXPECT_EQ(checks->coverage(), std::nullopt);
  EXPECT_THAT(check(launch(1), [](std::vector<BlockTrace>& all) { all.pop_back(); }), IsEmpty());
  EXPECT_THAT(checks->coverage().value(), HasSubstr("in 1 of 2 blocks: 0."));
  EXPECT_THAT(check_also({&launch(1).traces.at(1), 1}, launch(1).arrays), IsEmpty());
  EXPECT_TRUE(checks->coverage().has_value());
}

TEST_F(FromTraces, ThoseOfARealGpuAndOfEveryKindOfBarrierAndCollectiveRaiseNothing) {
  const std::filesystem::path here = std::filesystem::path(WG_SOURCE_DIR) / "tests/cpu";
  const auto expect_no_error = [&] {
    for (const Launch& each : recording.launches()) {
      // The GPU engine traces no kernel that calls malloc.
      if (std::ranges::count(each.arrays, "device heap", &Array::name) > 0) continue;
      for (const Finding& finding : check(each)) EXPECT_NE(finding.severity, Severity::Error) << finding.message;
    }
  };
  for (const auto& file : std::filesystem::directory_iterator(here / "recordings")) {
    SCOPED_TRACE(file.path());
    recording = {};
    read_recording(file.path(), [&](Event event) { recording.apply(std::move(event)); });
    expect_no_error();
  }
  for (const char* name : {"warp_forms.cu", "control.cu"}) {
    run(here / "programs" / name);
    expect_no_error();
  }
}

}  // namespace
}  // namespace wg::test
