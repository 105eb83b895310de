// Turns a function of the Runtime into one of the driver API.
#pragma once

#include <cuda.h>

#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {

extern const Library kDriver;

template <class Body>
CUresult serve_driver(const Body& body, FunctionName function = {}) {
  return static_cast<CUresult>(serve_library(kDriver, Needs::Device, body, function));
}

}  // namespace wg::engine::cpu
