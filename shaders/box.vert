// One instance is one rounded rectangle. Lengths are in window pixels, from the top left.
layout(location = 0) in vec4 box;    // left, top, right, bottom
layout(location = 1) in vec4 clip;   // the same
layout(location = 2) in vec4 style;  // corner radius, outline width (0 fills), hatch pitch (0 is solid), unused
layout(location = 3) in vec4 color;

uniform vec2 window_size;

out vec2 position;
flat out vec4 center_and_half;
flat out vec3 box_style;
flat out vec4 box_color;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  position = clamp(mix(box.xy, box.zw, corner), clip.xy, clip.zw);
  vec2 half_size = (box.zw - box.xy) / 2.0;
  center_and_half = vec4(box.xy + half_size, half_size);
  box_style = vec3(min(style.x, min(half_size.x, half_size.y)), style.yz);
  box_color = color;
  gl_Position = vec4(position / window_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
