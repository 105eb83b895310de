// A test with an sshd of its own on loopback, which its `ssh` knows as "gpubox".
#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <thread>

#include "core/system/process.h"
#include "core/system/programs.h"
#include "tests/file/sample_run.h"

namespace wg::test {

/// What never happens keeps the test here until CTest fails it.
inline void await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

inline bool is_running(pid_t process) {
  std::string state;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), state);
  return !state.empty() && state.substr(state.rfind(')') + 2, 1) != "Z";
}

class WithSshd : public InFolder {
 protected:
  void SetUp() override {
    const auto ssh = find_program(path_folders(), "ssh");
    const auto keygen = find_program(path_folders(), "ssh-keygen");
    ASSERT_TRUE(ssh && keygen && is_executable(kSshd)) << "needs Debian's openssh-client and openssh-server";
    for (const char* key : {"host_key", "user_key"})
      run_to_end({.executable = *keygen, .arguments = {"-q", "-t", "ed25519", "-N", "", "-f", path(key)}});
    // Only its service makes this, and only root's sshd needs it.
    if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
    std::filesystem::create_directories(path("home/.local/bin"));
    std::filesystem::create_directories(path("tmp"));
    std::filesystem::create_symlink(WG_BACKEND, path("home/.local/bin/warpglass-backend"));
    put("login", fmt::format("export HOME={0}/home TMPDIR={0}/tmp PATH=/usr/bin:/bin; cd; echo $$ $PPID > ../server\n"
                             "echo 'Last login: yesterday'; echo 'module: loaded' >&2; printf 'no line end \\0\\377'\n"
                             "eval \"$SSH_ORIGINAL_COMMAND\"\n",
                             path("").string()));
    start_sshd();
    put("known_hosts", "gpubox " + read_file(path("host_key.pub")));
    put("ssh_config",
        fmt::format("HostName 127.0.0.1\nPort {1}\nHostKeyAlias gpubox\nUserKnownHostsFile {0}known_hosts\n"
                    "IdentityFile {0}user_key\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n"
                    "KexAlgorithms curve25519-sha256\nRequestTTY force\n",
                    path("").string(), port_));
    put_script("bin/ssh", fmt::format("echo $$ >> {0}clients; exec {1} -F {0}ssh_config \"$@\"", path("").string(),
                                      ssh->string()));
    setenv("PATH", (path("bin").string() + ":" + old_path_).c_str(), 1);
  }

  void TearDown() override { setenv("PATH", old_path_.c_str(), 1); }

  std::filesystem::path put_script(const std::filesystem::path& name, const std::string& text) {
    std::filesystem::permissions(put(name, "#!/bin/sh\n" + text + "\n"), std::filesystem::perms::owner_all);
    return path(name);
  }

  /// Each ssh so far.
  [[nodiscard]] std::vector<pid_t> clients() const { return numbers_in("clients"); }
  /// Of the last login.
  [[nodiscard]] pid_t backend() const { return numbers_in("server").at(0); }
  [[nodiscard]] pid_t session_daemon() const { return numbers_in("server").at(1); }

  void await_tidy_server() const {
    await([&] { return !is_running(backend()); });
    EXPECT_THAT(names_in("tmp"), testing::IsEmpty());
  }

 private:
  static constexpr const char* kSshd = "/usr/sbin/sshd";

  static int free_port() {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (bind(probe.get(), any, size) != 0 || getsockname(probe.get(), any, &size) != 0)
      throw std::runtime_error("loopback has no free port");
    return ntohs(address.sin_port);
  }

  /// What a sanitized backend needs of the environment, for SetEnv.
  static std::string sanitizer_settings() {
    const char* options = std::getenv("ASAN_OPTIONS");
    const char* flags = std::getenv("NVCC_APPEND_FLAGS");
    if (options == nullptr || flags == nullptr) return {};
    return fmt::format(R"( "ASAN_OPTIONS={}" "NVCC_APPEND_FLAGS={}")", options, flags);
  }

  /// Returns only once the port is this sshd's.
  void start_sshd() {
    port_ = free_port();
    put("sshd_config",
        fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}host_key\nAuthorizedKeysFile {0}user_key.pub\n"
                    "PidFile none\nUsePAM no\nStrictModes no\nPasswordAuthentication no\nPermitUserRC no\n"
                    "KbdInteractiveAuthentication no\nSetEnv HOME={0}home{2}\nForceCommand exec sh {0}login\n",
                    path("").string(), port_, sanitizer_settings()));
    sshd_.emplace(ProcessOptions{.executable = kSshd, .arguments = {"-D", "-e", "-f", path("sshd_config")}});
    for (std::string log; log.find("Server listening") == std::string::npos;) {
      if (!read_some(sshd_->stderr_pipe(), log)) throw std::runtime_error("sshd did not start: " + log);
    }
  }

  [[nodiscard]] std::vector<pid_t> numbers_in(const char* name) const {
    std::ifstream file(path(name));
    return {std::istream_iterator<pid_t>(file), {}};
  }

  std::string old_path_ = environment_variable("PATH");
  int port_ = 0;
  std::optional<Process> sshd_;
};

}  // namespace wg::test
