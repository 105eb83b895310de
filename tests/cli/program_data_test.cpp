// `variables`, `array`, and the options of other commands that concern a program's data.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/arguments.h"
#include "core/system/process.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kValuesProgram = WG_SOURCE_DIR "/tests/cli/programs/values.cu";

std::pair<bool, UnaskedSteps> data_wanted_by(std::vector<std::string> words) {
  std::ostringstream out;
  const Configure settings = cli::parse_arguments(std::move(words), out).value().session.engine_settings;
  return {settings.keep_arrays, settings.steps};
}

TEST(Arguments, OnlyCommandsThatUseDataPayForIt) {
  const std::pair all{true, UnaskedSteps::Always};
  const std::pair none{false, UnaskedSteps::Never};
  EXPECT_EQ(data_wanted_by({"record", "a.cu", "-o", "a.wgr"}), all);
  EXPECT_EQ(data_wanted_by({"render", "a.cu", "--view", "gpu,map", "-o", "a.gif"}), all);
  EXPECT_EQ(data_wanted_by({"render", "a.cu", "--view", "arrays", "-o", "a.png"}), all);
  EXPECT_EQ(data_wanted_by({"record", "a.cu", "--no-data", "-o", "a.wgr"}), none);
  EXPECT_EQ(data_wanted_by({"render", "a.cu", "-o", "a.png"}), none);
  for (const char* command : {"report", "trace", "sweep"}) EXPECT_EQ(data_wanted_by({command, "a.cu"}), none);
}

class ProgramData : public InFolder {
 protected:
  ToolResult run(std::vector<std::string> words) {
    if (words[1].ends_with(".cu")) words.insert(words.begin() + 2, {"--engine", "cpu"});
    return run_to_end({.executable = WG_PROGRAM, .arguments = std::move(words), .working_folder = path("")});
  }

  json output_of(std::vector<std::string> words) {
    const ToolResult result = run(std::move(words));
    EXPECT_EQ(result.status.code, 0) << result.err;
    return json::parse(result.out);
  }

  void expect_refusal(std::vector<std::string> words, const std::string& cause) {
    const ToolResult result = run(std::move(words));
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(result.out, "");
  }

  void record() {
    const ToolResult result = run({"record", kValuesProgram, "-o", "r.wgr"});
    ASSERT_EQ(result.status.code, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("r.wgr holds the program's data"));
  }

  static json step_at(const json& variables, int line) {
    for (const json& step : variables.at("steps")) {
      if (step.at("line") == line) return step;
    }
    return {};
  }
};

TEST_F(ProgramData, VariablesAreTheSameFromSourceOverALinkAndFromARecording) {
  record();
  const json recorded = output_of({"variables", "r.wgr", "--block", "1,1", "--thread", "2,0"});
  EXPECT_EQ(step_at(recorded, 12)["variables"], (json{{"width", 7}, {"height", 5}, {"col", 6}}));
  EXPECT_EQ(step_at(recorded, 14)["variables"], (json{{"width", 7}, {"height", 5}, {"col", 6}, {"row", 4}}));
  EXPECT_EQ(recorded["capped"], false);
  EXPECT_EQ(output_of({"variables", kValuesProgram, "--block", "1,1", "--thread", "2,0", "--launcher", "env"}),
            recorded);

  const json step = step_at(output_of({"variables", "r.wgr", "--launch", "2", "--thread", "1"}), 23);
  EXPECT_EQ(step["variables"].dump(), R"({"endless":"-inf","is_first":false,"most":18446744073709551614,"zero":0.0})");
  EXPECT_EQ(step["pointers"]["mine"], (json{{"array", "tile"}, {"offset", 4}}));
  EXPECT_EQ(step["pointers"]["high"], (json{{"array", "low / high"}, {"offset", 12}}));
  EXPECT_EQ(step["pointers"]["none"], "nullptr");

  expect_refusal({"variables", "r.wgr", "--thread", "4"}, "no thread 4,0,0: its blocks are 4 × 4");
  expect_refusal({"variables", "r.wgr", "--block", "2"}, "no block 2,0,0");
  expect_refusal({"variables", "r.wgr", "--launch", "4"}, "There is no launch 4");
  expect_refusal({"variables", "r.wgr", "--launch", "3", "--block", "77"}, "record with --trace 77,0,0");
  expect_refusal({"variables", "r.wgr", "--json", "r.wgr"}, "it is an input");
  EXPECT_EQ(step_at(output_of({"variables", kValuesProgram, "--launch", "3", "--block", "77"}), 32)["variables"]["i"],
            77 * 64);
}

TEST_F(ProgramData, AnArrayComesWholeInEachOfItsForms) {
  record();
  const json image = output_of({"array", "r.wgr", "--name", "image"});
  EXPECT_EQ(image["shape"], (json{5, 7}));
  EXPECT_EQ(image["before"], json(std::vector<json>(35)));
  EXPECT_EQ((json{image["after"][34], image["writer_block"][34], image["writer_thread"][34]}), (json{46, 3, 2}));
  const auto second = [&](const char* name) { return output_of({"array", "r.wgr", "--launch", "2", "--name", name}); };
  EXPECT_EQ(second("dots")["after"][1], (json{{"across", double{0.1F}}, {"down", -7}}));
  const json high = second("high");
  EXPECT_EQ(high["after"].dump(), R"(["-inf","-inf",null,"nan","nan"])");
  EXPECT_EQ(high["origin"], 3);
  EXPECT_EQ(second("totals")["after"].dump(), "[0,9223372036854775807,0]");
  EXPECT_EQ(second("flags")["before"].dump(), "[true,false]");

  expect_refusal({"array", "r.wgr", "--name", "picture"}, "no array picture. It has: image.");
  expect_refusal({"array", "r.wgr", "--launch", "2", "--name", "tile"}, "tile is in shared memory");
  expect_refusal({"array", "r.wgr"}, "--name");
  expect_refusal({"array", "r.wgr", "--launch", "3", "--name", "data", "--json", "a.json"}, "only an overview");
  EXPECT_FALSE(std::filesystem::exists(path("a.json")));
  EXPECT_EQ(
      run({"array", kValuesProgram, "--launch", "3", "--name", "data", "--json", "a.json", "--launcher", "env"}).out,
      "done\n");
  // The last element is left unwritten, and the one before it is 3 * 499998, from thread 30 of block 12.
  const std::string data = read_file(path("a.json"));
  for (const char* part : {"\"shape\":[500000]", ",1499991,1499994,null],", ",12,12,null],", ",29,30,null]}"})
    EXPECT_NE(data.find(part), std::string::npos) << part;
  EXPECT_GT(std::ranges::count(data, ','), 4 * 499999);
}

TEST_F(ProgramData, AFileWithNoMainHasThemToo) {
  put("k.cu",
      "__global__ void twice(int* out, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n) out[i] = 2 * i;\n}\n");
  EXPECT_EQ(step_at(output_of({"variables", "k.cu", "--thread", "9"}), 2)["variables"]["i"], 9);
  EXPECT_EQ(output_of({"array", "k.cu", "--name", "out"})["after"][9], 18);
}

TEST_F(ProgramData, ARecordingCanDoWithoutAndAPictureSaysWhatItLacks) {
  record();
  EXPECT_EQ(run({"record", "r.wgr", "--no-data", "-o", "bare.wgr"}).err, "");
  expect_refusal({"array", "bare.wgr", "--name", "image"}, "made with --no-data");
  expect_refusal({"variables", "bare.wgr"}, "made with --no-data");
  expect_refusal({"render", "r.wgr", "--zoom", "warp", "-o", "a.png"}, "--zoom needs --view map");
  expect_refusal({"render", "r.wgr", "--view", "map", "--zoom", "5", "-o", "a.png"}, "from 0 to 4");
  expect_refusal({"render", "r.wgr", "--view", "map", "--colour", "red", "-o", "a.png"},
                 "value, block, warp, sm, reads");
  expect_refusal({"render", "r.wgr", "--view", "map", "--step", "1", "-o", "a.gif"}, "--step needs a .png");
  expect_refusal({"render", "r.wgr", "--view", "map", "--picture", "tree", "-o", "a.png"}, "It has: grid");
  expect_refusal({"render", "r.wgr", "--view", "map", "--step", "99", "-o", "a.png"}, "There is no step 99");
  expect_refusal({"render", "r.wgr", "--thread", "0,4", "-o", "a.png"}, "no thread 0,4,0");
}

TEST_F(ProgramData, ASweepTriesTheConstantThatSetsTheBlockUnlessShapesAreExpected) {
  put("tiled.cu", R"(#define TILE 8
__global__ void flip(int* data) {
  __shared__ int tile[TILE][TILE];
  int* mine = &data[(blockIdx.y * TILE + threadIdx.y) * 32 + blockIdx.x * TILE + threadIdx.x];
  tile[threadIdx.x][threadIdx.y] = 7;
  __syncthreads();
  *mine = tile[threadIdx.y][threadIdx.x];
}
int main() {
  int* data;
  cudaMalloc(&data, 4096);
  flip<<<dim3(32 / TILE, 32 / TILE), dim3(TILE, TILE)>>>(data);
})");
  const ToolResult table = run({"sweep", "tiled.cu"});
  EXPECT_THAT(table.err, HasSubstr("TILE on line 1 sets the block"));
  EXPECT_THAT(table.out, AllOf(HasSubstr("TILE"), HasSubstr("32x32"), Not(HasSubstr("failed"))));
  const ToolResult shapes = run({"sweep", "tiled.cu", "--json", "-"});
  EXPECT_EQ(json::parse(shapes.out)["shapes"][0]["constant"], nullptr);
  EXPECT_THAT(shapes.err, HasSubstr("add --constant TILE=4,8,16,32"));
}

TEST_F(ProgramData, ASweepWithNoGpuRanksItsShapesByTheirTracedEstimates) {
  const std::string program = WG_SOURCE_DIR "/assets/examples/matmul.cu";
  const json shapes = output_of({"sweep", program, "--blocks", "2x64,32x8", "--json", "-", "--", "256"})["shapes"];
  for (const json& shape : shapes) EXPECT_EQ(shape["estimate"]["complete"], true);
  EXPECT_GT(shapes[0]["estimate"]["time_us"], 3 * shapes[1]["estimate"]["time_us"].get<double>());
  EXPECT_EQ(shapes[0]["likely_best"], false);
  EXPECT_EQ(shapes[1]["likely_best"], true);
}

TEST_F(ProgramData, AReportListsCopiesAndTheFindingsOfTheRun) {
  const std::string program = WG_SOURCE_DIR "/assets/lessons/programs/two_memories.cu";
  const json report = output_of({"report", program, "--json", "-"});
  ASSERT_EQ(report["copies"].size(), 2);
  EXPECT_EQ(report["copies"][1]["line"], 17);
  EXPECT_EQ(report["copies"][1]["from"], "d");
  EXPECT_EQ(report["copies"][1]["bytes"], 32);
  EXPECT_EQ(report["timeline"]["source"], "estimated");
  EXPECT_THAT(run({"report", program}).out, HasSubstr("two_memories.cu:12: 1 copy to the GPU: h to d, 32 B, pageable"));

  const json& launch = report["launches"][0];
  EXPECT_EQ(launch["traffic"]["l2_read_sectors"], 1);
  EXPECT_EQ(launch["traffic"]["arrays"][0]["dram_read_bytes"], 64);
  EXPECT_EQ(launch["estimate"]["bound_by"], "launch");
  EXPECT_TRUE(launch["time_us"].is_null());

  const ToolResult crash = run({"report", program, "--json", "-", "--", "wrong"});
  EXPECT_EQ(crash.status.code, 1);
  EXPECT_EQ(json::parse(crash.out)["findings"][0]["kind"], "host_access");
  EXPECT_THAT(run({"report", program, "--measure"}).err, HasSubstr("estimated, not measured. That takes a GPU."));
}

}  // namespace
}  // namespace wg::test
