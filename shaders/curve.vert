// One instance is one S-curve that leaves and arrives vertically, drawn as a strip. Lengths are in window pixels.
layout(location = 0) in vec4 ends;   // from, to
layout(location = 1) in vec4 clip;   // left, top, right, bottom
layout(location = 2) in vec4 style;  // width, position of the pulse along the curve (negative for none), unused
layout(location = 3) in vec4 color;

uniform vec2 window_size;
uniform int segments;

out vec2 along_and_across;
out vec4 inside_clip;  // the distance to each of its edges
flat out vec2 curve_style;
flat out vec4 curve_color;

void main() {
  float t = float(gl_VertexID >> 1) / float(segments);
  float s = 1.0 - t;
  float middle = (ends.y + ends.w) / 2.0;
  vec2 p0 = ends.xy, p1 = vec2(ends.x, middle), p2 = vec2(ends.z, middle), p3 = ends.zw;
  vec2 point = s * s * s * p0 + 3.0 * s * t * (s * p1 + t * p2) + t * t * t * p3;
  vec2 tangent = normalize(s * s * (p1 - p0) + 2.0 * s * t * (p2 - p1) + t * t * (p3 - p2) + vec2(0.0, 1e-4));
  float across = (float(gl_VertexID & 1) * 2.0 - 1.0) * (style.x + 1.0);
  point += vec2(-tangent.y, tangent.x) * across;
  along_and_across = vec2(t, across);
  inside_clip = vec4(point - clip.xy, clip.zw - point);
  curve_style = style.xy;
  curve_color = color;
  gl_Position = vec4(point / window_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
