#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/arguments.h"
#include "core/system/process.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;
using namespace viz;

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

cli::Arguments parse(std::vector<std::string> words) {
  std::ostringstream out;
  return cli::parse_arguments(std::move(words), out).value();
}

TEST(Arguments, CompilerOptionsAreTakenAsNvccTakesThem) {
  const SessionOptions options = parse({"report", "-Iinc", "a.cu", "-I", "b c", "-DN=4", "-D", "L=[1,2]", "-L.", "-lm",
                                        "b.cpp", "--nvcc", "-rdc=true", "--nvcc=-O3", "--nvcc", "--use_fast_math"})
                                     .session;
  EXPECT_THAT(options.inputs, ElementsAre("a.cu", "b.cpp"));
  EXPECT_THAT(options.build.include_folders, ElementsAre("inc", "b c"));
  EXPECT_THAT(options.build.defines, ElementsAre("N=4", "L=[1,2]"));
  EXPECT_THAT(options.build.library_folders, ElementsAre("."));
  EXPECT_THAT(options.build.libraries, ElementsAre("m"));
  EXPECT_THAT(options.build.nvcc_flags, ElementsAre("-rdc=true", "-O3", "--use_fast_math"));
}

TEST(Arguments, WordsAfterTwoDashesGoToTheProgram) {
  const cli::Arguments arguments =
      parse({"a.cu", "--trace", "3,1", "--trace", "0,0,2", "--", "--help", "--", "report"});
  EXPECT_EQ(arguments.action, cli::Action::Window);
  EXPECT_THAT(arguments.session.program_arguments, ElementsAre("--help", "--", "report"));
  EXPECT_THAT(arguments.session.engine_settings.trace_blocks, ElementsAre(Dim3{3, 1, 0}, Dim3{0, 0, 2}));
}

TEST(Arguments, OnlyTheWindowStopsAtLaunchesAndNoKernelIsStoppedUnasked) {
  EXPECT_EQ(parse({"a.cu"}).session.engine_settings, Configure{.stop_at_launches = true});
  EXPECT_EQ(parse({"report", "a.cu"}).session.engine_settings, Configure{});
  EXPECT_EQ(parse({"report", "a.cu", "--timeout", "2.5"}).session.engine_settings, Configure{.timeout_seconds = 2.5});
}

TEST(Arguments, ASweepTakesAConstantWithWholeNumbers) {
  const cli::SweepOptions sweep = parse({"sweep", "a.cu", "--constant", "TILE=8,1<<4"}).sweep;
  EXPECT_EQ(sweep.constant, "TILE");
  EXPECT_THAT(sweep.values, ElementsAre(8, 16));
  for (const char* bad : {"=8", "TILE=", "TILE=8,", "TILE=1.5", "TILE@", "TILE@0", "TILE@4x=8"})
    EXPECT_THROW(parse({"sweep", "a.cu", "--constant", bad}), cli::UsageError) << bad;
  EXPECT_THROW(parse({"sweep", "a.cu", "--constant", "N", "--blocks", "64"}), cli::UsageError);
}

/// Runs the real program in the test's folder, with no display and a driver that only answers the probe.
class Warpglass : public InFolder {
 protected:
  ToolResult run(std::vector<std::string> words, const char* cuda_version = "13000") {
    return run_to_end({.executable = WG_PROGRAM,
                       .arguments = std::move(words),
                       .working_folder = path(""),
                       .environment = {{"LD_LIBRARY_PATH", WG_FAKE_DRIVER_DIR},
                                       {"FAKE_CUDA_VERSION", cuda_version},
                                       {"XDG_CACHE_HOME", path("cache")},
                                       {"XDG_RUNTIME_DIR", path("")},
                                       {"CPATH", path("on_cpath")},
                                       {"DISPLAY", ""},
                                       {"WAYLAND_DISPLAY", ""}}});
  }

  void expect_refusal(std::vector<std::string> words, const std::string& cause) {
    const ToolResult result = run(std::move(words));
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.err, AllOf(testing::StartsWith("warpglass: "), HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_EQ(result.out, "");
  }

  /// Saves a run of one launch, which has `inside` between its begin and end.
  void save_launch(const std::vector<Event>& inside) {
    std::vector<Event> events = sample_start();
    events.emplace_back(sample_launch(1));
    events.insert(events.end(), inside.begin(), inside.end());
    events.insert(events.end(), {LaunchEnd{.launch = 1}, RunEnd{}});
    save("run.wgr", events);
  }

  [[nodiscard]] json report() const { return json::parse(read_file(path("report.json"))); }
};

TEST_F(Warpglass, ExportsABlocksEventsFromARecordingOrARun) {
  const std::string recording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";
  const std::string source = WG_SOURCE_DIR "/assets/examples/transpose.cu";
  for (const std::string& input : {recording, source}) {
    std::vector<std::string> words{"trace", input, "--launch", "2", "--block", "3,1,0", "--json", "report.json"};
    if (input == source) words.insert(words.end(), {"--engine", "cpu"});
    ASSERT_EQ(run(words).status.code, 0);
    json warps = report()["warps"];
    ASSERT_EQ(warps.size(), 32);
    json load = warps[5]["events"][3];
    EXPECT_EQ(warps[5]["events"][2]["kind"], "barrier");
    EXPECT_EQ((json{load["kind"], load["line"], load["array"], load["bytes"], load["cost"]}),
              (json{"shared_load", 20, "tile", 4, 32}));
    EXPECT_EQ((json{load["offsets"][0], load["offsets"][1], load["offsets"][2]}), (json{20, 148, 276}));
    EXPECT_TRUE(load["values"][7].is_number_float());
    EXPECT_EQ(load["values"][7], warps[7]["events"][0]["values"][5]);
  }
  EXPECT_EQ(json::parse(run({"trace", recording}).out)["kernel"], "naive");
  expect_refusal({"trace", recording, "--block", "9,9"},
                 "no trace of block 9,9,0. It has blocks (0, 0), (1, 0), (3, 1), (32, 32) and (63, 63)");
  expect_refusal({"trace", recording, "--block", "64"}, "no block 64,0,0: its grid is 64 × 64");
  expect_refusal({"trace", recording, "--launch", "4"}, "There is no launch 4");
  expect_refusal({"trace", recording, "--block", "x"}, "--block needs a block as X,Y,Z");
  EXPECT_EQ(run({"render", recording, "--view", "memory", "--block", "3,1", "-o", "memory.png"}).status.code, 0);
}

TEST_F(Warpglass, SweepsARunAndTheRecordingOfOne) {
  const std::string source = WG_SOURCE_DIR "/assets/examples/transpose.cu";
  const ToolResult live = run({"sweep", source, "--engine", "cpu", "--launch", "3", "--blocks", "32x32,16x16,64x64",
                               "--grid", "16x16", "--json", "report.json"});
  ASSERT_EQ(live.status.code, 0) << live.err;
  json shapes = report()["shapes"];
  ASSERT_EQ(shapes.size(), 3);
  EXPECT_EQ((json{shapes[0]["result"], shapes[1]["result"], shapes[2]["result"]}), (json{"same", "differs", "failed"}));
  EXPECT_EQ(
      (json{shapes[1]["block"], shapes[1]["grid"], shapes[1]["occupancy"]["blocks_per_sm"], shapes[1]["time_us"]}),
      json::parse("[[16, 16, 1], [16, 16, 1], 8, null]"));
  EXPECT_EQ(shapes[0]["totals"]["global_store"]["sectors"], 32768);
  EXPECT_THAT(live.out, AllOf(HasSubstr("same, likely best, suggested size, the program's own"),
                              HasSubstr("3072 too many"), HasSubstr("Each is estimated at about")));

  ASSERT_EQ(run({"record", source, "--engine", "cpu", "--sweep", "1,3", "--blocks", "32x32,16x16,64x64", "--grid",
                 "16x16", "-o", "run.wgr"})
                .status.code,
            0);
  EXPECT_EQ(json::parse(run({"sweep", "run.wgr", "--launch", "3", "--json", "-"}).out)["shapes"], shapes);
  expect_refusal({"sweep", "run.wgr", "--launch", "2"}, "Launch 2 has no sweep");
  expect_refusal({"sweep", "run.wgr", "--blocks", "8x8"}, "no trial of launch 1 with block 8x8, grid 64x64");
  expect_refusal({"sweep", "run.wgr", "--blocks", "64,"}, "--blocks needs a shape");
  expect_refusal({"sweep", "run.wgr", "--grid", "0"}, "--grid needs a shape");
  expect_refusal({"sweep", "run.wgr", "--json", "-", "--csv", "-"}, "different files");
  expect_refusal({"record", "run.wgr", "--sweep", "1", "-o", "again.wgr"}, "--sweep needs source files");
}

TEST_F(Warpglass, ASweepOfAStoppedRunNeedsOneOfTheNamedShapes) {
  LaunchBegin trial = sample_launch(kFirstTrial);
  trial.trial = std::make_unique<Trial>(Trial{.of_launch = 1});
  std::vector<Event> events = sample_start();
  events.insert(events.end(), {sample_launch(1), trial, Verdict{.launch = kFirstTrial},
                               LaunchEnd{.launch = kFirstTrial}, RunEnd{.outcome = Outcome::Cancelled}});
  save("run.wgr", events);
  expect_refusal({"sweep", "run.wgr", "--blocks", "100"}, "no trial of launch 1 with block 100");
  EXPECT_THAT(run({"sweep", "run.wgr", "--blocks", "100,64"}).out, HasSubstr("1 shape on"));
}

TEST_F(Warpglass, ASweepsBestShapeIsCorrectAndClearOfTheNoise) {
  const auto save_sweep = [&](double second_us) {
    std::vector<Event> events;
    std::uint32_t number = kFirstTrial;
    for (const auto& [result, us] :
         {std::pair{Result::Differs, 1.0}, {Result::Reordered, 50.0}, {Result::Same, second_us}}) {
      LaunchBegin begin = sample_launch(++number);
      begin.block.x = 32 * (number - kFirstTrial);
      begin.trial = std::make_unique<Trial>(Trial{.of_launch = 1});
      events.insert(events.end(),
                    {std::move(begin), Timing{.launch = number, .median_us = us, .min_us = us, .max_us = us},
                     Verdict{.launch = number, .result = result, .message = "=1+\"2\""}, LaunchEnd{.launch = number}});
    }
    save_launch(events);
  };
  save_sweep(50.5);
  EXPECT_THAT(run({"sweep", "run.wgr"}).out, AllOf(HasSubstr("No winner: 2 correct shapes"), Not(HasSubstr("BEST"))));
  save_sweep(60);
  EXPECT_THAT(run({"sweep", "run.wgr", "--json", "report.json", "--csv", "sweep.csv"}).out,
              HasSubstr("The best correct shape is 64, at 50.0 us."));
  json best = report()["shapes"][1];
  EXPECT_EQ((json{best["result"], best["reordered"], best["fastest"]}), (json{"same", true, true}));
  EXPECT_THAT(
      read_file(path("sweep.csv")),
      AllOf(testing::StartsWith("kernel,block_x,block_y,block_z,grid_x,"), HasSubstr("\"tiled<0>\",64,1,1,2,2,1,"),
            HasSubstr(",50,50,50,\"same\",true,"), HasSubstr(",\"'=1+\"\"2\"\"\",")));
}

TEST_F(Warpglass, ReportsARecordingAsJson) {
  save("run.wgr", sample_run());
  ASSERT_EQ(run({"report", "run.wgr", "--json", "report.json"}).status.code, 0);
  json all = report();
  EXPECT_EQ(all["engine"], "gpu");
  EXPECT_EQ(all["device"], json::parse(R"({"name": "Sample GPU", "simulated": false})"));
  EXPECT_EQ(all["program"]["exit_code"], 0);
  EXPECT_EQ(all["program"]["stdout"], "done\ndone\n");
  ASSERT_EQ(all["launches"].size(), 2);

  json& launch = all["launches"][0];
  EXPECT_EQ(launch["lines"][1]["file"], "tile.cu");
  EXPECT_EQ(launch["lines"][1]["line"], 4);
  EXPECT_EQ(launch["lines"][1]["totals"]["shared"], launch["totals"]["shared"]);
  EXPECT_EQ(launch["lines"][1]["totals"]["global_load"]["sectors"], 0);
  launch.erase("lines");
  EXPECT_EQ(launch["findings"][0]["kind"], "bank_conflict");
  EXPECT_EQ(launch["findings"][0]["severity"], "advice");
  EXPECT_EQ(launch["findings"][1]["kind"], "uncoalesced");
  launch.erase("findings");
  EXPECT_EQ(launch["estimate"]["calibrated"], false);
  EXPECT_TRUE(launch["traffic"]["fp32_flops"].is_null()) << "it has no listing";
  launch.erase("estimate");
  launch.erase("traffic");
  EXPECT_EQ(launch, json::parse(R"({
    "kernel": "tiled<0>", "grid": [2, 2, 1], "block": [64, 1, 1], "registers": 14, "time_us": 9.5,
    "static_shared_bytes": 4096, "dynamic_shared_bytes": 0, "local_bytes": 0, "counted": true,
    "cluster": null, "at_least": false,
    "occupancy": {"blocks_per_sm": 32, "limited_by": ["warps", "shared_memory"]},
    "totals": {"global_load": {"requests": 8, "sectors": 64}, "global_store": {"requests": 0, "sectors": 0},
               "global_atomic": {"requests": 0, "sectors": 0}, "local_load": {"requests": 0, "sectors": 0},
               "local_store": {"requests": 0, "sectors": 0}, "constant_load": {"requests": 0, "addresses": 0},
               "shared": {"requests": 8, "wavefronts": 256, "conflicts": 248},
               "cluster_shared": {"requests": 0}, "bulk_copy": {"requests": 0, "bytes": 0},
               "matrix": {"requests": 0}, "texture": {"requests": 0},
               "branches": {"requests": 0, "divergent": 0}, "barriers": {"requests": 0}, "shuffles": {"requests": 0}},
    "notices": []})"));
}

TEST_F(Warpglass, ReportsCostsAtTheirLines) {
  save("run.wgr", sample_run());
  EXPECT_THAT(
      run({"report", "run.wgr"}).out,
      AllOf(HasSubstr("tile.cu:2: launch 2: tiled<0>, grid 2x2, block 64\n"),
            HasSubstr("tile.cu:3: global load: 8 requests, 64 sectors (8.0 a request), where 32 would do\n"),
            HasSubstr("tile.cu:4: shared load: 8 requests, 256 wavefronts (32.0 a request), 248 bank conflicts")));
}

TEST_F(Warpglass, AnUncountedLaunchDoesNotPassForAnIdleOne) {
  save_launch({Notice{.launch = 1, .kind = NoticeKind::Untouched, .text = "It has no PTX."}});
  EXPECT_THAT(run({"report", "run.wgr", "--json", "report.json"}).out,
              HasSubstr("not counted\n  note: It has no PTX."));
  json launch = report()["launches"][0];
  EXPECT_EQ(launch["counted"], false);
  EXPECT_TRUE(launch.at("time_us").is_null());
  EXPECT_EQ(launch["notices"], json::parse(R"([{"kind": "untouched", "message": "It has no PTX."}])"));
}

TEST_F(Warpglass, OnlyAnErrorFindingFailsTheReport) {
  Finding finding{.launch = 1,
                  .kind = FindingKind::Race,
                  .severity = Severity::Warning,
                  .file = 0,
                  .lines = {4, 3},
                  .message = "{} %s"};
  save_launch({finding});
  EXPECT_EQ(run({"report", "run.wgr"}).status.code, 0);

  finding.severity = Severity::Error;
  save_launch({finding});
  const ToolResult result = run({"report", "run.wgr", "--json", "report.json"});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_THAT(result.out, HasSubstr("tile.cu:4: error: {} %s [race]"));
  EXPECT_EQ(report()["launches"][0]["findings"], json::parse(R"(
    [{"kind": "race", "severity": "error", "file": "tile.cu", "lines": [4, 3], "threads": [], "message": "{} %s"}])"));
}

TEST_F(Warpglass, ACutOffRecordingIsReportedAndSaysSo) {
  const std::string bytes = read_file(save("run.wgr", sample_run()));
  put("run.wgr", bytes.substr(0, bytes.size() - 1));
  const ToolResult result = run({"report", "run.wgr", "--json", "-"});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_THAT(result.err, HasSubstr("run.wgr is cut off. It is whole up to launch 2."));
  EXPECT_TRUE(json::parse(result.out)["program"].at("exit_code").is_null());
}

TEST_F(Warpglass, WhatCannotRunGetsOneMessage) {
  save("run.wgr", sample_run());
  save("odd.wgr", {sample_counts(3), RunEnd{}});
  put("text.wgr", "hello");
  expect_refusal({"report"}, "Name source files");
  expect_refusal({"report", "gone.cu", "--json", "report.json"}, "gone.cu: No such file");
  EXPECT_FALSE(std::filesystem::exists(path("report.json")));
  expect_refusal({"gone.cu"}, "gone.cu: No such file");
  expect_refusal({"report", "text.wgr"}, "not a Warpglass recording");
  expect_refusal({"report", "odd.wgr"}, "odd.wgr is damaged");
  expect_refusal({"report", "run.wgr", "--json", "no/folder.json"}, "Cannot write no/folder.json");
  expect_refusal({"report", "run.wgr", "--json", "run.wgr"}, "it is an input");
  expect_refusal({"report", "run.wgr", "--bogus"}, "--bogus");
  expect_refusal({"report", "run.wgr", "--trace", "1,-2"}, "--trace");
  expect_refusal({"report", "run.wgr", "--gpu", "t4"}, "--gpu needs source files");
  expect_refusal({"report", "a.cu", "--gpu", "h900"}, "a100, h100, rtx3060, rtx4090, rtx5090, t4, toy");
  expect_refusal({"--gpu", "gone.json"}, "gone.json: No such file");
  expect_refusal({"record", "run.wgr"}, "--output");
  expect_refusal({"render", "run.wgr", "-o", "a.png", "--size", "99999x1"}, "--size");
  expect_refusal({"render", "run.wgr", "-o", "a.png", "--launch", "3"}, "no launch 3");
  expect_refusal({"run.wgr"}, "display");
}

TEST_F(Warpglass, NoOutputReplacesAnIncludedFile) {
  put("a.cu", "#include <outer.h>\n#include \"" + put("far/absolute.h", "kept").string() + "\"\n");
  put("inc/outer.h", "#include \"inner.h\"\n#include <common.h>\n");
  put("on_cpath/common.h", "kept");
  put("inc/inner.h", "kept");
  std::filesystem::create_symlink("inc/inner.h", path("link.png"));
  expect_refusal({"record", "a.cu", "-Iinc", "-o", "inc/outer.h"}, "it is an input");
  expect_refusal({"report", "a.cu", "-Iinc", "--json", "inc/inner.h"}, "it is an input");
  expect_refusal({"report", "a.cu", "-Iinc", "--json", "on_cpath/common.h"}, "it is an input");
  expect_refusal({"sweep", "a.cu", "-Iinc", "--csv", "far/absolute.h"}, "it is an input");
  expect_refusal({"render", "a.cu", "-Iinc", "-o", "link.png"}, "it is an input");
  EXPECT_EQ(read_file(path("inc/inner.h")), "kept");
}

TEST_F(Warpglass, RecordsAProgramAndReportsItLater) {
  put("echo.c", R"(#include <stdio.h>
    int main(int count, char** words) { printf("%s %s %c \xff", words[0], words[1], getchar()); return 3; })");
  put("input", "z");
  const ToolResult live = run({"record", "echo.c", "--stdin", "input", "-o", "run.wgr", "--", "a b"});
  EXPECT_EQ(live.out, "./echo a b z \xff");
  EXPECT_EQ(live.status.code, 1);
  EXPECT_THAT(live.err, HasSubstr("exited with status 3"));

  EXPECT_EQ(run({"report", "run.wgr", "--json", "report.json"}).status.code, 1);
  EXPECT_EQ(report()["program"]["stdout"], "./echo a b z \uFFFD");
  EXPECT_EQ(report()["program"]["exit_code"], 3);
}

TEST_F(Warpglass, CompileErrorsComeBeforeAnOldDriver) {
  put("a.c", "int main(void) {\n  return nothing;\n}\n");
  const ToolResult broken = run({"report", "a.c", "--engine", "gpu"}, "12040");
  EXPECT_EQ(broken.status.code, 2);
  EXPECT_THAT(broken.err, AllOf(testing::StartsWith("a.c:2: error: "), Not(HasSubstr("driver"))));

  put("a.c", "int main(void) { return 0; }");
  const ToolResult whole = run({"report", "a.c", "--engine", "gpu"}, "12040");
  EXPECT_EQ(whole.status.code, 2);
  EXPECT_THAT(whole.err, AllOf(HasSubstr("CUDA up to 12.4"), HasSubstr("driver 580")));
}

TEST_F(Warpglass, WithNoUsableGpuTheCpuEngineRunsAndSaysWhy) {
  put("a.cu", "__global__ void k(int* p) { *p = 1; }\nint main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); }");
  const ToolResult result = run({"report", "a.cu", "--json", "report.json"}, "12040");
  EXPECT_EQ(result.status.code, 0);
  EXPECT_THAT(result.err, AllOf(HasSubstr("driver is too old"), HasSubstr("Using the CPU engine.")));
  EXPECT_THAT(result.out, AllOf(HasSubstr("1 launch on NVIDIA H100 80GB HBM3 (simulated)"),
                                Not(testing::ContainsRegex("\n  [0-9.]+ us")), HasSubstr("estimate (calibrated): ")));
  json all = report();
  EXPECT_EQ(all["engine"], "cpu");
  EXPECT_THAT(all["engine_reason"].get<std::string>(), HasSubstr("driver is too old"));
  EXPECT_EQ(all["device"]["simulated"], true);
  EXPECT_TRUE(all["launches"][0].at("time_us").is_null());

  // The GPU is usable now, so the CPU engine has to be asked for.
  EXPECT_THAT(run({"report", "a.cu", "--gpu", "toy"}).out, HasSubstr("on Toy GPU (simulated)"));
  EXPECT_EQ(run({"report", "a.cu", "--engine", "cpu", "--json", "report.json"}).err, "");
  EXPECT_TRUE(report().at("engine_reason").is_null());
}

TEST_F(Warpglass, RendersALaunchAtTheSizeAskedFor) {
  save("run.wgr", sample_run());
  const ToolResult result = run({"render", "run.wgr", "--launch", "2", "--size", "1024x768", "-o", "a.png"});
  ASSERT_EQ(result.status.code, 0) << result.err;
  EXPECT_EQ(read_file(path("a.png")).substr(12, 12), std::string("IHDR\0\0\4\0\0\0\3\0", 12));
}

TEST_F(Warpglass, DoctorSaysWhatItFound) {
  const ToolResult healthy = run({"doctor"});
  EXPECT_EQ(healthy.status.code, 0);
  EXPECT_THAT(healthy.out, AllOf(HasSubstr("CUDA 13."), HasSubstr("Stand-in GPU (sm_90)"), HasSubstr("WSL2")));
  const ToolResult old = run({"doctor"}, "12040");
  EXPECT_EQ(old.status.code, 0);
  EXPECT_THAT(old.out, AllOf(HasSubstr("driver is too old"), HasSubstr("Programs run on the CPU engine")));
}

}  // namespace
}  // namespace wg::test
