// Finds what a command line names in a run that is over. Each throws a std::runtime_error that says what there is.
#pragma once

#include <cstdint>
#include <string>

#include "app/gui/gui.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

/// As the options take it.
[[nodiscard]] std::string typed_position(Dim3 position);

/// Throws if there was no run to speak of.
void require_run(const Recording& recording);
const Launch& require_launch(const Recording& recording, std::uint32_t launch);

/// These two return its index.
std::uint64_t require_block(const Launch& launch, Dim3 block);
std::uint32_t require_thread(const Launch& launch, Dim3 thread);

const BlockTrace& require_trace(const Launch& launch, Dim3 block);
/// The block and the thread that a picture names.
void require_place(const Launch& shown, const PictureOptions& picture);

}  // namespace wg::app::cli
