// The code in a cubin, apart from what tells where it was built.
#pragma once

#include <string>
#include <string_view>

namespace wg::build {

/// The name and the bytes of each section of code. The whole cubin if it cannot be read as ELF.
[[nodiscard]] std::string machine_code_in(std::string_view cubin);

}  // namespace wg::build
