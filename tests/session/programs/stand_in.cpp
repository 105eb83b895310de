// Stands in for a program with the hook in it: connects as the hook does, then plays the part that argv[1] names.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

#include "core/link/channel.h"
#include "core/link/local_socket.h"
#include "core/trace/codec.h"
#include "cuda_backend/plan/module_link.h"

using namespace wg;

[[noreturn]] static void hang() {
  while (true) pause();
}

int main(int, char** argv) try {
  const Channel channel(connect_to_socket(std::getenv(kChannelVariable)).release());
  const auto send = [&](const Event& event) { channel.send(encode(event)); };
  const auto receive = [&] { return decode_command(channel.receive().value()); };
  const Configure settings = std::get<Configure>(receive());
  const std::string part = argv[1];
  std::cout << std::unitbuf;

  if (part == "echo") {
    std::string line;
    std::getline(std::cin, line);
    std::cout << line << '|' << argv[2] << '|' << std::filesystem::current_path().filename().string() << '|'
              << settings.kernel_pattern << '|' << request_module(std::getenv(kPlanVariable), {.hash = 7})->image;
    std::cerr << "complaint";
    return 139;
  }
  if (part == "launches") {
    for (std::uint32_t launch = 1; launch <= 100; ++launch) {
      std::cout << launch;
      send(Stopped{.launch = launch});
      if (!std::holds_alternative<Resume>(receive())) return 9;
    }
  } else if (part == "flood") {
    for (int i = 0; i < 12 * 1024; ++i) std::cout << std::string(1024, 'x');
    send(LaunchEnd{.launch = 1});
  } else if (part == "crash") {
    send(Counts{.launch = 1});
    std::cout << "last words";
    raise(SIGKILL);
  } else if (part == "timeout") {
    send(Finding{.launch = 4, .kind = FindingKind::Timeout, .severity = Severity::Error});
  } else if (part == "garble") {
    channel.send(std::vector<std::uint8_t>(16, 0xFF));
    hang();
  } else if (part == "stubborn") {
    // A daemon that leaves the process group, and half a message that the session is left waiting on.
    const pid_t daemon = fork();
    if (daemon == 0) {
      setsid();
      hang();
    }
    send(Notice{.text = std::to_string(getpid()) + " " + std::to_string(daemon)});
    const std::uint32_t length = 100;
    if (write(channel.socket(), &length, sizeof length) > 0) hang();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
