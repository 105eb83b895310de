#include "viz/model/camera/camera.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "viz/model/camera/camera_control.h"

namespace wg {
namespace {

using namespace viz;

constexpr Rect kViewport{100, 50, 800, 400};
constexpr WorldRect kSquare{0, 0, 4096, 4096};

testing::Matcher<WorldRect> is_near(WorldRect rect) {
  const auto near = [](double WorldRect::* field, double value) {
    return testing::Field(field, testing::DoubleNear(value, 1e-6));
  };
  return testing::AllOf(near(&WorldRect::x, rect.x), near(&WorldRect::y, rect.y), near(&WorldRect::w, rect.w),
                        near(&WorldRect::h, rect.h));
}

TEST(Camera, ConvertsBothWays) {
  const Camera camera(kViewport, WorldPoint{10, 20}, 4);
  EXPECT_EQ(camera.to_screen(WorldRect{11, 22, 5, 1}), (Rect{104, 58, 20, 4}));
  EXPECT_EQ(camera.to_world({104, 58}).x, 11);
  EXPECT_EQ(camera.to_world({104, 58}).y, 22);
  EXPECT_THAT(camera.visible(), is_near({10, 20, 200, 100}));
  EXPECT_THAT(Camera(kViewport).visible(), is_near({0, 0, 800, 400}));
}

TEST(Camera, PansWithTheHandAndZoomsAboutAPoint) {
  Camera camera(kViewport, WorldPoint{10, 20}, 4);
  camera.pan({40, -8});
  EXPECT_THAT(camera.visible(), is_near({0, 22, 200, 100}));
  camera.zoom_about({300, 150}, 2);
  EXPECT_THAT(camera.visible(), is_near({25, 34.5, 100, 50}));
}

TEST(Camera, FitsARectangleInTheMiddle) {
  Camera camera(kViewport);
  camera.fit({1000, 2000, 10, 10});
  EXPECT_EQ(camera.to_screen(WorldRect{1000, 2000, 10, 10}), (Rect{300, 50, 400, 400}));
  camera.set_viewport({0, 0, 400, 400});
  EXPECT_THAT(camera.visible(), is_near({1000, 2000, 10, 10}));
}

TEST(Camera, KeepsToItsLimits) {
  Camera camera(kViewport, {.world = kSquare, .max_scale = 100});
  const WorldRect all{-2048, 0, 8192, 4096};
  EXPECT_THAT(camera.visible(), is_near(all));
  camera.zoom_about({120, 60}, 0.1);
  camera.pan({300, 300});
  EXPECT_THAT(camera.visible(), is_near(all));

  camera.fit({2000, 2000, 0, 0});
  EXPECT_THAT(camera.visible(), is_near({1996, 1998, 8, 4}));
  camera.zoom_about({120, 60}, 10);
  EXPECT_THAT(camera.visible(), is_near({1996, 1998, 8, 4})) << "at full zoom the wheel slides nothing";
  camera.pan({-1e9, 1e9});
  EXPECT_THAT(camera.visible(), is_near({4088, 0, 8, 4}));
  camera.set_limits({.world = WorldRect{0, 0, 16, 16}, .max_scale = 50});
  EXPECT_THAT(camera.visible(), is_near({0, 0, 16, 8}));
}

TEST(Camera, IgnoresWhatWouldLoseThePicture) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  Camera camera(kViewport, WorldPoint{10, 20}, 4);
  for (const double factor : {0.0, -1.0, double{kNan}, HUGE_VAL}) camera.zoom_about({300, 150}, factor);
  camera.pan({kNan, 0});
  camera.fit({0, 0, kNan, 1});
  camera.move_to({0, 0, -1, 1}, 1);
  camera.set_viewport({});
  EXPECT_FALSE(camera.is_moving());
  EXPECT_THAT(camera.visible(), is_near({10, 20, 200, 100}));
}

TEST(Camera, ReachesTheBytesOfTheLastOfTwoBillionCells) {
  constexpr double kCells = 1U << 31;
  Camera camera(kViewport, {.world = WorldRect{0, 0, kCells, kCells}});
  const WorldPoint last_byte{kCells - 0.25, kCells - 1};
  camera.fit({kCells - 1, kCells - 1, 1, 1});
  EXPECT_EQ(camera.to_screen(WorldRect{last_byte.x, last_byte.y, 0.25, 1}), (Rect{800, 50, 100, 400}));
  EXPECT_EQ(camera.to_screen(WorldRect{0, 0, kCells - 1, kCells}).right(), 500) << "the far edge costs no precision";
  for (int step = 0; step < 100; ++step) camera.pan({1, 0});
  EXPECT_NEAR(camera.to_screen(last_byte).x, 900, 0.01);

  const WorldPoint before = camera.to_world({333, 222});
  for (int notch = 0; notch < 20; ++notch) camera.zoom_about({333, 222}, notch < 10 ? 1.25 : 0.8);
  EXPECT_NEAR(camera.to_screen(before).x, 333, 0.01);
  EXPECT_NEAR(camera.to_screen(before).y, 222, 0.01);
}

TEST(Camera, AMoveEasesAndKeepsItsTargetInSight) {
  Camera camera(kViewport, {.world = kSquare});
  const WorldRect cell{3000, 700, 2, 1};
  camera.move_to(cell, 1);
  std::vector<double> growth;
  while (camera.is_moving()) {
    const double before = camera.scale();
    camera.advance(1.0 / 16);
    growth.push_back(camera.scale() / before);
    EXPECT_TRUE(kViewport.contains(camera.to_screen(cell.center()))) << "after step " << growth.size();
  }
  ASSERT_EQ(growth.size(), 16);
  EXPECT_THAT(growth, testing::Each(testing::Gt(1)));
  EXPECT_LT(1.5 * growth.front(), growth[8]);
  EXPECT_LT(1.5 * growth.back(), growth[8]);
  EXPECT_THAT(camera.visible(), is_near(cell));
}

TEST(Camera, AMoveMayBeAPanLandAtOnceOrBeInterrupted) {
  Camera camera(kViewport);
  camera.move_to({1000, 0, 800, 400}, 2);
  camera.advance(1);
  EXPECT_THAT(camera.visible(), is_near({500, 0, 800, 400}));
  camera.pan({10, 0});
  camera.advance(1);
  EXPECT_THAT(camera.visible(), is_near({490, 0, 800, 400}));
  camera.move_to({0, 0, 80, 40}, 0);
  EXPECT_FALSE(camera.is_moving());
  EXPECT_THAT(camera.visible(), is_near({0, 0, 80, 40}));
}

TEST(CameraControl, TheWheelAndAPinchZoomAboutTheMouseInsideTheViewport) {
  Camera camera(kViewport);
  CameraControl control;
  control.steer(camera, {.position = Point{10, 10}, .wheel = 2, .pinch = 3});
  EXPECT_EQ(camera.scale(), 1);
  control.steer(camera, {.position = Point{300, 150}, .wheel = 2});
  EXPECT_DOUBLE_EQ(camera.scale(), 1.5625);
  control.steer(camera, {.position = Point{300, 150}, .pinch = 2});
  EXPECT_THAT(camera.visible(), is_near({136, 68, 256, 128}));
}

TEST(CameraControl, ADragPansAndIsNoClick) {
  Camera camera(kViewport);
  CameraControl control;
  const Point from{300, 150};
  EXPECT_FALSE(control.steer(camera, {.position = from, .clicked = true, .held_from = from}));
  EXPECT_FALSE(control.steer(camera, {.position = Point{950, 140}, .held_from = from}));
  EXPECT_TRUE(control.is_dragging());
  EXPECT_THAT(camera.visible(), is_near({-650, 10, 800, 400})) << "it follows the mouse out of the viewport";
  EXPECT_FALSE(control.steer(camera, {.position = from, .held_from = from}));
  EXPECT_FALSE(control.steer(camera, {.position = from}));

  const Point outside{10, 10};
  control.steer(camera, {.position = outside, .clicked = true, .held_from = outside});
  control.steer(camera, {.position = from, .held_from = outside});
  EXPECT_FALSE(control.steer(camera, {.position = from}));
  EXPECT_THAT(camera.visible(), is_near({0, 0, 800, 400}));
}

TEST(CameraControl, AShakyPressIsOneClickInTheWorld) {
  Camera camera(kViewport, WorldPoint{10, 20}, 4);
  CameraControl control;
  const Point from{104, 58};
  control.steer(camera, {.position = from, .clicked = true, .held_from = from});
  control.steer(camera, {.position = Point{106, 59}, .held_from = from});
  const std::optional<WorldPoint> click = control.steer(camera, {.position = Point{106, 59}});
  ASSERT_TRUE(click);
  EXPECT_EQ(click->x, 11);
  EXPECT_EQ(click->y, 22);
  EXPECT_FALSE(control.steer(camera, {.position = from}));
}

}  // namespace
}  // namespace wg
