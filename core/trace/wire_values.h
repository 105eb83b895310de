// The conversions that the generated FlatBuffers code calls for the types of values.h.
#pragma once

#include "core/trace/values.h"

namespace wg::wire {
struct Dim3;
struct Tally;
struct CellWindow;
}  // namespace wg::wire

namespace flatbuffers {

// NOLINTBEGIN(readability-identifier-naming): flatc chooses these names.
wg::wire::Dim3 PackDim3(const wg::Dim3& d);
wg::Dim3 UnPackDim3(const wg::wire::Dim3& d);
wg::wire::Tally PackTally(const wg::Tally& t);
wg::Tally UnPackTally(const wg::wire::Tally& t);
wg::wire::CellWindow PackCellWindow(const wg::CellWindow& w);
wg::CellWindow UnPackCellWindow(const wg::wire::CellWindow& w);
// NOLINTEND(readability-identifier-naming)

}  // namespace flatbuffers
