#include "core/file/recording_writer.h"

#include <fmt/format.h>
#include <zstd.h>

#include <cstring>
#include <new>
#include <vector>

#include "core/format/wgr.h"
#include "core/trace/codec.h"

namespace wg {
namespace {

/// A program's values are most of a recording, and the usual level would take longer over them than the kernels do.
int compression_level(const Event& event) {
  if (std::holds_alternative<Cells>(event)) return -1;
  return std::holds_alternative<Steps>(event) || std::holds_alternative<BlockTrace>(event) ? 1 : ZSTD_CLEVEL_DEFAULT;
}

}  // namespace

RecordingWriter::RecordingWriter(const std::filesystem::path& path)
    : file_(path), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!compressor_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  const wgr::FileHeader header;
  file_.write(std::as_bytes(std::span(&header, 1)));
}

void RecordingWriter::write(const Event& event) {
  if (std::holds_alternative<Progress>(event) || std::holds_alternative<Stopped>(event)) return;
  if (const auto* counts = std::get_if<Counts>(&event)) {
    partial_counts_.reset();
    if (!counts->complete) {
      partial_counts_ = event;
      return;
    }
  }
  const bool run_ends = std::holds_alternative<RunEnd>(event);
  if (partial_counts_ && (run_ends || std::holds_alternative<LaunchEnd>(event))) {
    write_frame(*partial_counts_);
    partial_counts_.reset();
  }
  write_frame(event);
  if (run_ends) file_.commit();
}

void RecordingWriter::write_frame(const Event& event) {
  const std::vector<std::uint8_t> message = encode(event);
  event_bytes_ += message.size();
  if (message.size() > kMaxMessageBytes || event_bytes_ > wgr::kMaxEventBytes) {
    throw SaveError(fmt::format("The run is too large to save: a recording holds {} GiB. Choose kernels with --kernel.",
                                wgr::kMaxEventBytes >> 30));
  }
  constexpr std::size_t kHeaderBytes = sizeof(wgr::FrameHeader);
  std::vector<std::byte> frame(kHeaderBytes + ZSTD_compressBound(message.size()));
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, compression_level(event));
  const std::size_t bytes = ZSTD_compress2(compressor_.get(), frame.data() + kHeaderBytes, frame.size() - kHeaderBytes,
                                           message.data(), message.size());
  if (ZSTD_isError(bytes) != 0) throw SaveError(fmt::format("Cannot compress the run: {}.", ZSTD_getErrorName(bytes)));
  const auto length = static_cast<std::uint32_t>(bytes);
  const wgr::FrameHeader header{length, ~length};
  std::memcpy(frame.data(), &header, kHeaderBytes);
  file_.write(std::span(frame).first(kHeaderBytes + bytes));
}

}  // namespace wg
