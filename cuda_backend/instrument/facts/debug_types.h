// Describes arrays by the types that debug information gives them.
#pragma once

#include <vector>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/plan/plan.h"

namespace wg::instrument {

/// Sets the type, element size, fields, rank and declared extents of a variable of that type.
void describe_as_variable(Array& array, const debug::DebugInfo& info, debug::TypeId type);
/// The same for what a pointer of that type leads to.
void describe_as_pointee(Array& array, const debug::DebugInfo& info, debug::TypeId pointer);

[[nodiscard]] bool is_pointer_type(const debug::Type& type);

/// Adds the pointers within a value of that type, and within what those lead to. `root` says whose they are. Of an
/// array, they are those of one element.
void list_pointers(std::vector<PointerPlan>& pointers, const PointerPlan& root, const debug::DebugInfo& info,
                   debug::TypeId type);

}  // namespace wg::instrument
