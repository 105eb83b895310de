#include "cuda_backend/plan/module_link.h"

#include <optional>
#include <stdexcept>
#include <string>

#include "core/link/channel.h"
#include "core/link/local_socket.h"

namespace wg {
namespace {

template <class Table>
void send_table(const Channel& channel, const Table& table) {
  const std::string bytes = pack_table(table);
  channel.send({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

template <class Table>
std::optional<Table> receive_table(const Channel& channel) {
  const auto message = channel.receive();
  if (!message) return std::nullopt;
  return unpack_table<Table>({reinterpret_cast<const char*>(message->data()), message->size()});
}

}  // namespace

std::unique_ptr<ModulePlan> request_module(const std::filesystem::path& socket, const ModuleRequest& request) {
  const Channel channel(connect_to_socket(socket).release());
  send_table(channel, request);
  std::optional<PlannedModule> answer = receive_table<PlannedModule>(channel);
  if (!answer) throw std::runtime_error("Warpglass did not answer for a module");
  return std::move(answer->plan);
}

void answer_module_request(Descriptor connection, const ModuleProvider& provider) {
  const Channel channel(connection.release());
  const std::optional<ModuleRequest> request = receive_table<ModuleRequest>(channel);
  if (!request) return;
  PlannedModule answer;
  answer.plan = provider(*request);
  send_table(channel, answer);
}

}  // namespace wg
