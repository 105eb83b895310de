// What each address in a kernel's own body is worked out from.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "cuda_backend/ptx/module.h"

namespace wg::build::guess {

struct AddressInputs {
  /// Parameters by their numbers. Those that end a loop count for all that the loop changes.
  std::set<std::size_t> parameters;
  /// A value from memory or from a call.
  bool has_data = false;
  bool has_thread_index = false;
  bool has_block_size = false;
  /// blockIdx or gridDim.
  bool has_grid = false;
  /// The kernel both loads and stores through this address.
  bool is_updated = false;

  bool operator==(const AddressInputs&) const = default;
};

/// By the PTX line of each access.
[[nodiscard]] std::map<std::uint32_t, AddressInputs> find_address_inputs(const ptx::Function& kernel);

}  // namespace wg::build::guess
