// The one list of views. A program opens in the first, and tabs and help are in this order.
#include "viz/views/arrays/arrays_page.h"
#include "viz/views/block/block_page.h"
#include "viz/views/cluster/cluster_page.h"
#include "viz/views/code/code_page.h"
#include "viz/views/compare/compare_page.h"
#include "viz/views/gpu/gpu_page.h"
#include "viz/views/map/map_page.h"
#include "viz/views/matrix/matrix_page.h"
#include "viz/views/matrix/swizzle_page.h"
#include "viz/views/memory/memory_page.h"
#include "viz/views/pipeline/pipeline_page.h"
#include "viz/views/sizing/occupancy_page.h"
#include "viz/views/sizing/sizing_page.h"
#include "viz/views/speed/speed_page.h"
#include "viz/views/timeline/timeline_page.h"
#include "viz/views/view_list.h"
#include "viz/views/warps/warps_page.h"

namespace wg::viz {

const ViewList& built_in_views() {
  static const ViewList kViews({
      MapPage::entry(),
      TimelinePage::entry(),
      GpuPage::entry(),
      BlockPage::entry(),
      WarpsPage::entry(),
      ArraysPage::entry(),
      MemoryPage::entry(),
      CodePage::entry(),
      MatrixPage::entry(),
      SwizzlePage::entry(),
      PipelinePage::entry(),
      ClusterPage::entry(),
      SpeedPage::entry(),
      SizingPage::entry(),
      ComparePage::entry(),
      OccupancyPage::entry(),
  });
  return kViews;
}

}  // namespace wg::viz
