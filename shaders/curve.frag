in vec2 along_and_across;
in vec4 inside_clip;
flat in vec2 curve_style;
flat in vec4 curve_color;

out vec4 pixel;

void main() {
  // The pulse has a sharp head and a fading tail, so that a still picture shows its direction too.
  float behind = curve_style.y - along_and_across.x;
  float pulse = curve_style.y < 0.0 ? 0.0 : smoothstep(-0.02, 0.0, behind) * (1.0 - smoothstep(0.0, 0.22, behind));
  float half_width = curve_style.x * (0.5 + 0.45 * pulse);
  float coverage = clamp(0.5 + half_width - abs(along_and_across.y), 0.0, 1.0);
  if (any(lessThan(inside_clip, vec4(0.0)))) coverage = 0.0;
  pixel = vec4(mix(curve_color.rgb, vec3(1.0), 0.3 * pulse), mix(curve_color.a, 1.0, pulse) * coverage);
}
