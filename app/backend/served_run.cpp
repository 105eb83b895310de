#include "app/backend/served_run.h"

#include <fstream>

#include "app/session/local/local_engines.h"
#include "app/session/streams.h"
#include "core/trace/codec.h"

namespace wg::app::remote {

namespace fs = std::filesystem;

ServedRun::ServedRun(Job job, JobFolders& job_folders, Reply reply) : reply_(std::move(reply)) {
  if (job.dumped_launch != 0) {
    dump_folder_ = scratch_.emplace().path() / std::to_string(job.dumped_launch);
    fs::create_directory(dump_folder_);
    job.options.environment[kDumpVariable] = dump_folder_;
  }
  JobFolders::Setup setup = job_folders.set_up(std::move(job));
  root_ = setup.root;
  setup.options.stdin_file = stdin_.path();
  setup.options.local = local_engines();
  session_ = open_session(std::move(setup.options));
  feeder_ = std::jthread([this](const std::stop_token& stop) { feed(stop); });
  sender_ = std::jthread([this] { pass_on_events(); });
}

void ServedRun::send(const Command& command) {
  if (std::holds_alternative<Cancel>(command)) cancel_.request_stop();
  session_->send(command);
}

bool ServedRun::make_room_for(const Output& output) {
  for (; output_bytes_ahead_ >= kOutputPiecesAhead * kPieceBytes; output_bytes_ahead_ -= kPieceBytes) {
    if (!taken_pieces_.pop(cancel_.get_token())) return false;
  }
  output_bytes_ahead_ += output.bytes.size();
  return true;
}

void ServedRun::feed(const std::stop_token& stop) {
  const Descriptor pipe = std::move(stdin_.write_end);
  std::optional<std::string> bytes;
  do {
    reply_(Kind::WantInput, {});
    bytes = input_.pop(stop);
  } while (bytes && !bytes->empty() && write_stream(pipe.get(), *bytes, stop));
}

void ServedRun::pass_on_events() {
  bool is_output_open = true;
  for (bool has_ended = false; !has_ended;) {
    session_->wait();
    for (const Event& event : session_->take_events()) {
      if (const auto* output = std::get_if<Output>(&event)) {
        is_output_open = is_output_open && make_room_for(*output);
        if (!is_output_open) continue;
      }
      has_ended = std::holds_alternative<RunEnd>(event);
      if (std::holds_alternative<Sources>(event)) send_facts();
      if (has_ended) send_dump();
      reply_(Kind::Event, encode(event));
    }
  }
  is_over_ = true;
}

void ServedRun::send_facts() const {
  build::BuildFacts facts = session_->build_facts();
  for (fs::path& path : facts.paths) {
    // The viewer knows a file that it sent by the absolute path that it gave, so any other goes as a relative one.
    const bool was_sent = path.native().starts_with(root_->native() + "/");
    path = was_sent ? fs::path(path.native().substr(root_->native().size())) : path.relative_path();
  }
  reply_(Kind::Facts, pack(std::move(facts)));
}

void ServedRun::send_dump() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(dump_folder_, ignored)) {
    DumpPiece piece{std::strtoull(entry.path().filename().c_str(), nullptr, 10), std::string(kPieceBytes, '\0')};
    std::ifstream file(entry.path(), std::ios::binary);
    while (file.read(piece.bytes.data(), kPieceBytes).gcount() > 0)
      reply_(Kind::Dump, pack(DumpPiece{piece.base, piece.bytes.substr(0, file.gcount())}));
  }
}

}  // namespace wg::app::remote
