// Reads PTX text and decodes its instructions. Those of a later PTX version parse too, with the effect Unknown.
#pragma once

#include <string_view>

#include "cuda_backend/ptx/lexer.h"
#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// The module points into `text`. Throws SyntaxError.
[[nodiscard]] Module parse(std::string_view text);

}  // namespace wg::ptx
