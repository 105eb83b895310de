// What needs no sshd: routes, what is sent, a launcher alone, a backend that lies, and the viewer's own calculator.
#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "app/remote/job.h"
#include "app/remote/remote_runner.h"
#include "app/session/local/engine_choice.h"
#include "app/session/local/profile_file.h"
#include "core/system/process.h"
#include "core/trace/codec.h"
#include "cuda_backend/engine/device_limits.h"
#include "tests/file/sample_run.h"
#include "tests/remote/occupancy_table.h"

namespace wg::test {
namespace {

using namespace app;
using namespace build;
using namespace engine;

using remote::Kind;
using remote::Message;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

TEST(Route, AHostIsANameAndNothingElse) {
  for (const char* host : {"gpubox", "ada@login-1.uni.example", "::1", "ssh://ada@[fe80::1%eth0]:2222"})
    EXPECT_THAT(remote::Route{.host = host}.command(), testing::Contains(host));
  for (const char* host : {"-oProxyCommand=x", "ada@-F", "ssh://-F", "-l@box", "a b", "a;b", "$(x)", "a\n", "a`x`@b"})
    EXPECT_THROW(std::ignore = remote::Route{.host = host}.command(), std::runtime_error) << host;
}

TEST(Route, ALauncherIsSplitAsAShellWouldAndNothingIsExpanded) {
  EXPECT_THAT(remote::launcher_words(R"( srun  -J 'a "b"' --x="c \"d\e" f\ g '' $H*)"),
              ElementsAre("srun", "-J", "a \"b\"", "--x=c \"d\\e", "f g", "", "$H*"));
  for (const char* bad : {"", " ", "srun 'open", "--gpus=1"})
    EXPECT_THROW(std::ignore = remote::launcher_words(bad), std::runtime_error) << bad;
}

class Backend : public InFolder {
 protected:
  /// Runs against a launcher that only plays these messages back, and then `rest`.
  RunEnd run_against(const std::vector<Message>& messages, const std::string& rest = "") {
    put("played", fmt::format("{}{}\n", remote::kGreeting, remote::link_version()));
    {
      const Channel file(-1, open(path("played").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), std::chrono::seconds(1));
      for (const Message& message : messages) remote::send(file, message);
    }
    put("played", read_file(path("played")) + rest);
    // The first byte from the viewer shows that its run is listening.
    const std::string script = R"(head -n 1 "$0"; head -c 1 > /dev/null; tail -n +2 "$0")";
    const auto session =
        open_session({.inputs = {put("a.cu", "int main() {}")},
                      .remote = remote::make_runner({.launcher = {"sh", "-c", script, path("played")}}),
                      .stdin_file = "/dev/null"});
    while (true) {
      session->wait();
      const std::vector<RunEnd> ends = only<RunEnd>(session->take_events());
      facts = session->build_facts();
      if (!ends.empty()) return ends.front();
    }
  }

  BuildFacts facts;
};

TEST_F(Backend, GetsOnlyWhatTheBuildNames) {
  put("src/a.cu", "#include \"a.h\"\n#include <stdio.h>\n#define DATA \"secret.txt\"\n");
  for (const char* name : {"src/a.h", "src/secret.txt", "inc/b.h", "inc/unused.h", "lib/libm2.a", "lib/libother.a"})
    put(name, "#include <b.h>\n");
  const remote::Job job =
      remote::prepare_job({.inputs = {path("src/a.cu"), path("inc/unused.h")},
                           .build = {.include_folders = {path("inc"), "/usr/include", "/there/only"},
                                     .library_folders = {path("lib")},
                                     .libraries = {"m2"}}})
          .job;
  EXPECT_THAT(job.bundle.files,
              ElementsAre(Key(path("inc/b.h")), Key(path("lib/libm2.a")), Key(path("src/a.cu")), Key(path("src/a.h"))));
  EXPECT_THAT(job.options.build.stand_ins, ElementsAre(Key(path("inc")), Key(path("lib")), Key(path("src/a.cu"))));
}

TEST_F(Backend, IsNotTrusted) {
  const auto event = [](const Event& body) { return Message{Kind::Event, 1, encode(body)}; };
  EXPECT_THAT(run_against({{Kind::Event, 1, {1, 2, 3}}}).message, HasSubstr("is damaged"));
  EXPECT_THAT(run_against({event(RunEnd{.outcome = Outcome{9}})}).message, HasSubstr("is damaged"));
  EXPECT_THAT(run_against({event(sample_launch(50'001))}).message, HasSubstr("limits of a recording"));
  EXPECT_THAT(run_against({{Kind::Dump, 1, remote::pack(remote::DumpPiece{1, "x"})}}).message,
              HasSubstr("nobody asked"));
  EXPECT_THAT(run_against({{Kind::Facts, 1, remote::Bytes(16, 0x7F)}}).message, HasSubstr("more than it holds"));
  const BuildFacts bad_form{.form = LaunchForm{.fields = {{.fill = Fill{7}}}}};
  EXPECT_THAT(run_against({{Kind::Facts, 1, remote::pack(bad_form)}}).message, HasSubstr("out of range"));
  EXPECT_THAT(run_against({}, "You have mail.\n").message, HasSubstr("garbled"));

  const BuildFacts prying{.paths = {path("a.cu"), put("diary", ""), "../../../.." / path("diary").relative_path()}};
  EXPECT_EQ(run_against({{Kind::Facts, 1, remote::pack(prying)}, event(RunEnd{.exit_code = 3})}).exit_code, 3);
  const std::string nowhere = "/dev/null/backend" + path("diary").string();
  EXPECT_THAT(facts.paths, ElementsAre(path("a.cu"), nowhere, nowhere));
}

TEST_F(Backend, RunsThroughALauncherAloneAndLinksNoDisplayLibrary) {
  const ToolResult result = run_to_end(
      {.executable = WG_PROGRAM,
       .arguments = {"sweep", put("a.cu", "__global__ void k(int* a) { a[threadIdx.x] = 1; }"), "--blocks", "32",
                     "--engine", "cpu", "--launcher", "env TMPDIR=" + put("tmp/x", "").parent_path().string()}});
  EXPECT_EQ(result.status.code, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("differs"));
  EXPECT_THAT(names_in("tmp"), ElementsAre("x"));

  const std::string libraries = run_to_end({.executable = "/usr/bin/ldd", .arguments = {WG_BACKEND}}).out;
  EXPECT_THAT(libraries, AllOf(HasSubstr("libzstd"),
                               Not(testing::ContainsRegex("lib(E?GL|OpenGL|glfw|glad|imgui|X|xcb|wayland)"))));
}

TEST_F(Backend, CtrlCCancelsTheRunAndDoesNotBreakTheLink) {
  const std::string source = put("a.cu", "__global__ void k(volatile int* a) { while (a[0] != -5) {} }");
  Process viewer(
      {.executable = WG_PROGRAM,
       .arguments = {"report", source, "--launcher", R"(sh -c 'echo $PPID $$ > ids; exec "$@"' sh)", "--gpu", "toy"},
       .working_folder = path("")});
  // This comes with the run's first event.
  for (std::string said; said.find("CPU engine") == std::string::npos;)
    ASSERT_TRUE(read_some(viewer.stderr_pipe(), said)) << said;
  pid_t viewer_id = 0;
  pid_t backend_id = 0;
  ASSERT_TRUE(std::istringstream(read_file(path("ids"))) >> viewer_id >> backend_id);
  for (const pid_t id : {backend_id, viewer_id}) kill(id, SIGINT);
  std::string said;
  while (read_some(viewer.stderr_pipe(), said)) continue;
  EXPECT_EQ(said, "warpglass: Cancelled.\n");
  EXPECT_EQ(viewer.wait().code, 1);
}

TEST(ViewerAlone, CalculatesOccupancyAsTheToolkitDoes) {
  std::istringstream own(run_to_end({.executable = WG_OWN_CALCULATOR}).out);
  std::istringstream toolkits(occupancy_table());
  for (std::string expected, line; std::getline(toolkits, expected);) {
    std::getline(own, line);
    ASSERT_EQ(line, expected);
  }
}

TEST(ViewerAlone, ReadsTheProfilesAsTheEngineDoes) {
  const std::map<std::string, Device> devices = bundled_profiles();
  ASSERT_TRUE(devices.contains(kDefaultProfile));
  for (const std::string& name : profile_names(profile_folder())) {
    const GpuProfile profile = find_profile(name, profile_folder());
    const auto attribute = [&](CUdevice_attribute which) { return profile.attribute(which); };
    Device expected = describe_device(attribute, profile.name, profile.memory_bytes);
    expected.rates = profile.rates;
    EXPECT_EQ(devices.at(name), expected) << name;
  }
}

}  // namespace
}  // namespace wg::test
