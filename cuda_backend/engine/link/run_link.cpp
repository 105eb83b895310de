#include "cuda_backend/engine/link/run_link.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "cuda_backend/plan/module_link.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wg::engine {
namespace {

struct FatBinaryHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

constexpr std::uint32_t kFatBinaryMagic = 0xba55ed50;

Configure first_command(Client& client) {
  Command command = client.next_command();
  if (!std::holds_alternative<Configure>(command)) end_program();
  return std::get<Configure>(std::move(command));
}

std::optional<HostLines> read_host_lines() {
  const char* path = std::getenv(kHostLinesVariable);
  if (path == nullptr) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  return unpack_table<HostLines>(std::string(std::istreambuf_iterator<char>(file), {}));
}

}  // namespace

RunLink* RunLink::connect() {
  const char* socket_path = std::getenv(kChannelVariable);
  const char* plan_socket = std::getenv(kPlanVariable);
  if (socket_path == nullptr || plan_socket == nullptr) return nullptr;
  // The streams are pipes, but should act as on a terminal: lines show at once, and prompts before a read.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::setvbuf(stdin, nullptr, _IOLBF, 0);
  static auto* const link = new RunLink(socket_path, plan_socket);
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() != owner) return;
    link->host_.finish();
    link->client_.flush();
  });
  unsetenv(kChannelVariable);
  unsetenv(kPlanVariable);
  unsetenv(kHostLinesVariable);
  return link;
}

RunLink::RunLink(const char* socket_path, std::filesystem::path plan_socket)
    : link_(socket_path),
      settings_(first_command(client_)),
      host_(client_, settings_, read_host_lines()),
      plan_socket_(std::move(plan_socket)) {}

const ModulePlan* RunLink::module_of(const FatBinaryWrapper& wrapper) {
  const auto* header = static_cast<const FatBinaryHeader*>(wrapper.image);
  if (header == nullptr || header->magic != kFatBinaryMagic) return nullptr;
  const std::uint64_t hash = XXH3_64bits(header, header->header_bytes + header->body_bytes);
  const std::scoped_lock lock(modules_mutex_);
  std::unique_ptr<ModulePlan>& module = modules_[hash];
  if (!module) module = request_module(plan_socket_, {.hash = hash});
  return module.get();
}

std::uint64_t RunLink::hash_of_module_with(const KernelPlan& kernel) {
  const std::scoped_lock lock(modules_mutex_);
  for (const auto& [hash, module] : modules_) {
    if (module && std::ranges::any_of(module->kernels, [&](const KernelPlan& each) { return &each == &kernel; }))
      return hash;
  }
  throw std::runtime_error("its module is not known");
}

TwinSource RunLink::twin_source() {
  return [this](const KernelPlan& kernel, bool waits) {
    return request_module(plan_socket_,
                          {.hash = hash_of_module_with(kernel), .twin_of = kernel.symbol, .waits = waits});
  };
}

void RunLink::end_run(Outcome outcome, std::string message) {
  client_.send(RunEnd{.outcome = outcome, .message = std::move(message)});
  end_program();
}

}  // namespace wg::engine
