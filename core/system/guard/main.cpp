// warpglass-guard PARENT_ID TEMP_PARENT WORKING_FOLDER EXECUTABLE NAME ARGUMENTS...
//
// Runs a command and ends as it does, but first kills everything that the command started. SIGTERM, or the death of
// the parent, kills the command too. Only a process of its own can do that after Warpglass has been killed, and
// then remove its temporary folders. An empty WORKING_FOLDER stands for the parent's.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "core/system/temp_folder.h"

namespace {

constexpr int kCannotRun = 127;
constexpr int kParentDied = SIGHUP;
/// For the last thread of a killed parent to let go of its folders.
constexpr std::chrono::milliseconds kParentsLastMoment{200};

/// Returns the signal that says that the child has ended or has to. It stays unreaped, so its id is still that of its
/// group.
int watch(pid_t child, const sigset_t& signals) {
  while (true) {
    const int arrived = sigwaitinfo(&signals, nullptr);
    siginfo_t state = {};
    if (arrived == SIGTERM || arrived == kParentDied ||
        waitid(P_PID, static_cast<id_t>(child), &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0) {
      return arrived;
    }
  }
}

/// Descendants that left the process group become our children as their parents die.
void kill_adopted() {
  const std::string list = "/proc/self/task/" + std::to_string(getpid()) + "/children";
  while (std::FILE* file = std::fopen(list.c_str(), "re")) {
    char text[32] = {};
    const bool listed = std::fgets(text, sizeof text, file) != nullptr;
    std::fclose(file);
    const auto child = static_cast<pid_t>(std::strtol(text, nullptr, 10));
    if (!listed || child <= 0 || kill(child, SIGKILL) != 0) return;
    waitpid(child, nullptr, 0);
  }
}

/// Libraries of the parent's may have opened files that stay open across an exec.
void close_inherited_files() {
  std::vector<int> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file > STDERR_FILENO) close(file);
  }
}

void die_of(int signal_number) {
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal_number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal_number);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6) return kCannotRun;
  sigset_t signals;
  sigset_t original;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, kParentDied);
  sigaddset(&signals, SIGCHLD);
  sigprocmask(SIG_BLOCK, &signals, &original);

  close_inherited_files();
  // Outside the terminal's session the command can read from it, yet Ctrl-C reaches only Warpglass.
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, kParentDied);
  if (std::to_string(getppid()) != argv[1]) return kCannotRun;

  const pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    if (*argv[3] != 0 && chdir(argv[3]) != 0) {
      std::perror(argv[3]);
      return kCannotRun;
    }
    execv(argv[4], argv + 5);
  }
  if (child <= 0) {
    std::perror(argv[5]);
    return kCannotRun;
  }
  setpgid(child, child);

  const int cause = watch(child, signals);
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  kill_adopted();
  if (cause == kParentDied || std::to_string(getppid()) != argv[1]) {
    std::this_thread::sleep_for(kParentsLastMoment);
    wg::remove_abandoned(argv[2]);
  }
  if (WIFSIGNALED(status)) die_of(WTERMSIG(status));
  return WEXITSTATUS(status);
}
