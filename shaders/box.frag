in vec2 position;
flat in vec4 center_and_half;
flat in vec3 box_style;
flat in vec4 box_color;

out vec4 pixel;

void main() {
  float radius = box_style.x;
  vec2 beyond = abs(position - center_and_half.xy) - center_and_half.zw + radius;
  float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
  // Edges fade over one of the screen's pixels, of which a dense screen has several to each of the window's.
  float edge = abs(dFdx(position.x));
  float coverage = clamp(0.5 - outside / edge, 0.0, 1.0);
  if (box_style.y > 0.0) coverage *= clamp(0.5 + (outside + box_style.y) / edge, 0.0, 1.0);
  if (box_style.z > 0.0) {
    float from_stripe = abs(fract((position.x + position.y) / box_style.z) - 0.5) * box_style.z;
    coverage *= mix(0.3, 1.0, clamp(0.5 + box_style.z * 0.2 - from_stripe, 0.0, 1.0));
  }
  pixel = vec4(box_color.rgb, box_color.a * coverage);
}
