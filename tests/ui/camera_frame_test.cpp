// Frames drawn through a camera: where their pixels, their text and the mouse end up.
#include <gmock/gmock.h>
#include <imgui.h>

#include <algorithm>
#include <functional>

#include "app/gui/offscreen/offscreen.h"
#include "viz/model/camera/camera_control.h"
#include "viz/render/canvas.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

/// The window has half a pixel to each design unit.
class CameraFrame : public testing::Test {
 protected:
  static constexpr Rect kPort{200, 100, 800, 400};
  static constexpr Color kInk = Color::hex(0xFF0000);
  static constexpr double kCells = 1U << 31;

  void frame(const std::function<void()>& draw) {
    offscreen.prepare_frame(1);
    canvas.begin_frame();
    draw();
    canvas.end_frame();
  }

  void frame(const Camera& camera, const std::function<void(const Canvas::ThroughCamera&)>& draw) {
    frame([&] { draw(Canvas::ThroughCamera(canvas, camera)); });
  }

  static void point_at(Point point) { ImGui::GetIO().AddMousePosEvent(point.x / 2, point.y / 2); }

  /// The smallest rectangle around all that is not background, in design units.
  [[nodiscard]] Rect inked() const {
    const Image image = offscreen.read();
    int left = image.width;
    int top = image.height;
    int right = 0;
    int bottom = 0;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        if (image.pixels[y * image.width + x] == canvas.theme().background) continue;
        left = std::min(left, x);
        top = std::min(top, y);
        right = std::max(right, x + 1);
        bottom = std::max(bottom, y + 1);
      }
    }
    return {2.0F * left, 2.0F * top, 2.0F * (right - left), 2.0F * (bottom - top)};
  }

  Offscreen offscreen{960, 540};
  Canvas canvas{WG_FONT_DIR};
};

TEST_F(CameraFrame, OneOfTwoBillionCellsIsDrawnAndPointedAtWhereTheCameraPutsIt) {
  Camera camera(kPort, {.world = WorldRect{0, 0, kCells, kCells}});
  const WorldRect cell{kCells - 7, kCells - 5, 1, 1};
  camera.fit({cell.x - 3.5, cell.y - 1.5, 8, 4});
  camera.zoom_about(kPort.center(), 2);
  camera.pan({-60, 20});
  point_at({590, 270});
  std::optional<WorldPoint> hovered;
  frame(camera, [&](const Canvas::ThroughCamera& through) {
    canvas.fill(through.local(cell), kInk);
    hovered = through.hovered();
    EXPECT_TRUE(canvas.pointer(through.local(cell)).hovered);
    EXPECT_FALSE(canvas.pointer(through.local(WorldRect{cell.x - 1, cell.y, 1, 1})).hovered);
  });
  EXPECT_EQ(inked(), (Rect{440, 220, 200, 200}));
  ASSERT_TRUE(hovered);
  EXPECT_NEAR(hovered->x, cell.x + 0.75, 1e-4);
  EXPECT_NEAR(hovered->y, cell.y + 0.25, 1e-4);

  frame(camera, [&](const auto& through) { canvas.fill(through.local(WorldRect{0, 0, cell.x, cell.y}), kInk); });
  EXPECT_EQ(inked(), (Rect{200, 100, 240, 120})) << "all the cells before it";
}

TEST_F(CameraFrame, NothingLeavesTheViewportNorDoesTheMouse) {
  const Camera camera(kPort, WorldPoint{0, 0}, 2);
  const std::vector<std::function<void()>> drawings{
      [&] { canvas.fill({-50, -50, 600, 400}, kInk); }, [&] { canvas.curve({-50, -50}, {500, 300}, kInk, 20); },
      [&] { canvas.bridge({-50, -50}, {500, 300}, kInk, 20); }, [&] { canvas.arrow_head({0, 50}, kInk, 90); },
      [&] { canvas.text({-40, 50, 600, 60}, "WWWWWWWWWWWW", font::kHero, kInk); }};
  point_at({150, 300});
  for (const auto& draw : drawings) {
    frame(camera, [&](const Canvas::ThroughCamera& through) {
      draw();
      EXPECT_FALSE(through.hovered());
      EXPECT_FALSE(canvas.pointer({-50, -50, 600, 400}).hovered);
    });
    EXPECT_FALSE(inked().empty());
    EXPECT_EQ(inked().clipped_to(kPort), inked()) << "drawing " << &draw - drawings.data();
  }
}

TEST_F(CameraFrame, UnscaledTextLooksTheSameAtAnyZoom) {
  const Rect place{400, 200, 200, 40};
  frame([&] { canvas.text(place, "dots[32]", font::kTiny, kInk); });
  const Rect plain = inked();
  const Rect bounds = canvas.drawn_texts().at(0).bounds;
  for (const double scale : {1.0 / 65536, 4096.0}) {
    const Camera camera(kPort, WorldPoint{1e9 + 0.5, 1e9}, scale);
    const WorldPoint corner = camera.to_world({place.x, place.y});
    frame(camera, [&](const Canvas::ThroughCamera& through) {
      canvas.text(through.local(WorldRect{corner.x, corner.y, place.w / scale, place.h / scale}), "dots[32]",
                  through.unscaled(font::kTiny), kInk);
    });
    EXPECT_EQ(inked(), plain) << scale;
    EXPECT_NEAR(canvas.drawn_texts().at(0).bounds.x, bounds.x, 0.01);
    EXPECT_NEAR(canvas.drawn_texts().at(0).bounds.w, bounds.w, 0.01);
  }
}

TEST_F(CameraFrame, AThumbnailLeavesOutTextThatWouldBeASmear) {
  frame([&] {
    const Canvas::Zoom zoom(canvas, kPort, 0.25F);
    canvas.text(zoom.area(), "1,024", font::kHero, kInk);
  });
  EXPECT_TRUE(inked().empty());
}

TEST_F(CameraFrame, CamerasNestAndLeaveTheCanvasAsItWas) {
  const Camera camera(kPort, WorldPoint{10.5, 20}, 4);
  frame([&] {
    const Canvas::Zoom zoom(canvas, canvas.bounds(), 1.5F);
    EXPECT_FLOAT_EQ(zoom.area().w, 1280);
    const Canvas::ThroughCamera through(canvas, camera);
    const Canvas::Zoom inner(canvas, through.local(WorldRect{20.5, 30, 10, 5}), 2);
    canvas.fill(inner.area(), kInk);
  });
  EXPECT_EQ(inked(), (Rect{360, 210, 60, 30}));
  frame([&] {
    {
      const Canvas::ThroughCamera through(canvas, camera);
    }
    canvas.fill({10, 10, 20, 20}, kInk);
  });
  EXPECT_EQ(inked(), (Rect{10, 10, 20, 20}));
}

TEST_F(CameraFrame, TheWindowsWheelPinchAndDragDriveIt) {
  Camera camera(kPort, {.world = WorldRect{0, 0, 800, 400}});
  CameraControl control;
  const auto steer = [&] { frame([&] { control.steer(camera, canvas.mouse()); }); };
  ImGuiIO& io = ImGui::GetIO();
  point_at({200, 100});
  steer();
  io.AddMouseWheelEvent(0, 1);
  steer();
  EXPECT_DOUBLE_EQ(camera.scale(), 1.25);
  canvas.add_pinch(2);
  steer();
  steer();
  EXPECT_DOUBLE_EQ(camera.scale(), 2.5);

  point_at({600, 300});
  io.AddMouseButtonEvent(0, true);
  steer();
  point_at({500, 250});
  steer();
  io.AddMouseButtonEvent(0, false);
  steer();
  EXPECT_NEAR(camera.visible().x, 40, 1e-6);
  EXPECT_NEAR(camera.visible().y, 20, 1e-6);
}

}  // namespace
}  // namespace wg
