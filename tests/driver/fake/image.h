// Loads a fat binary by reading the declarations of its PTX, which must not be compressed. So a function or variable
// exists only if the image that was loaded has it, and has the size that nvcc gave it.
#pragma once

#include "tests/driver/fake/gpu.h"

namespace wg::test::fake {

[[nodiscard]] CUmodule load_image(Gpu& gpu, const void* image);

}  // namespace wg::test::fake
