// What an engine tells of the host's calls makes a timeline.
#include <cstring>

#include "core/explain/timeline_words.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::ElementsAre;

class HostTimeline : public OnEngine {
 protected:
  [[nodiscard]] std::vector<std::string> sentences() const {
    const RunTimeline timeline = timeline_of(recording);
    const CallArrays arrays = call_arrays_of(timeline);
    std::vector<std::string> all;
    all.reserve(timeline.calls.size());
    for (std::size_t index = 0; index < timeline.calls.size(); ++index)
      all.push_back(call_sentence(recording, timeline, arrays, index));
    return all;
  }

  template <class Value>
  [[nodiscard]] Value first_value_of(std::uint32_t call) const {
    Value value{};
    std::memcpy(&value, recording.call_values().at(call).bytes.data(), sizeof value);
    return value;
  }
};

TEST_F(HostTimeline, HasEachCallAtItsLineWithTheValuesThatItCarries) {
  options.engine_settings.keep_arrays = true;
  run_cleanly(std::filesystem::path(WG_SOURCE_DIR) / "assets/lessons/programs/two_memories.cu");
  EXPECT_THAT(sentences(),
              ElementsAre("Line 11: cudaMalloc gives d 32 B of device memory",
                          "Line 12: cudaMemcpy copies 32 B from h to d on the GPU",
                          testing::ContainsRegex("Line 14: .*launches twice"),
                          "Line 17: cudaMemcpy copies 32 B from d back to h on the host", "Line 20: cudaFree frees d"));
  EXPECT_EQ(first_value_of<int>(2), 3);
  EXPECT_EQ(first_value_of<int>(4), 6);
  EXPECT_EQ(timeline_of(recording).overlap_ns(), 0);
}

TEST_F(HostTimeline, KeepsNoValuesWhereNoDataIsWanted) {
  run_cleanly(std::filesystem::path(WG_SOURCE_DIR) / "assets/lessons/programs/two_memories.cu");
  EXPECT_THAT(recording.call_values(), testing::IsEmpty());
}

TEST_F(HostTimeline, OfAPipelineOverlapsAndKeepsEachStreamAndUnitInOrder) {
  options.program_arguments = {"262144", "1"};
  options.engine_settings.keep_arrays = true;
  run_cleanly(program("pipeline.cu"));
  EXPECT_THAT(errors_and_warnings(), testing::IsEmpty());
  const RunTimeline timeline = timeline_of(recording);
  EXPECT_FALSE(timeline.is_measured);
  EXPECT_THAT(time_headline(timeline).text, testing::StartsWith("Copies and kernels overlap: about"));
  std::map<std::uint32_t, double> stream_ends;
  std::map<GpuUnit, double> unit_ends;
  for (const TimedCall& timed : timeline.calls) {
    if (!timed.unit) continue;
    EXPECT_GE(timed.stream.start, std::exchange(stream_ends[timed.call->stream], timed.stream.end));
    EXPECT_GE(timed.stream.start, std::exchange(unit_ends[*timed.unit], timed.stream.end));
    if (timed.unit != GpuUnit::Sms) {
      EXPECT_EQ(first_value_of<float>(timed.call->number), timed.unit == GpuUnit::CopyIn ? 6 : 4);
    }
  }
  EXPECT_EQ(stream_ends.size(), 4);
  EXPECT_EQ(unit_ends.size(), 3);
  EXPECT_EQ(timeline.calls[2].call->label, "all parts");
  EXPECT_EQ(timeline.calls.back().call->kind, HostCallKind::EndRange);
  EXPECT_GE(timeline.calls.back().host.start, timeline.total.end);
}

}  // namespace
}  // namespace wg::test
