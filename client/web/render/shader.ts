// One program draws everything, so that only a change of texture or of clip ends a draw call. It is GLSL ES 1.00
// without derivatives, which the WebGL 1 of an older Raspberry Pi runs too. Colours are premultiplied.

export enum Mode {
  Rect,
  HollowRect,
  Ellipse,
  HollowEllipse,
  /** A cell of the atlas has a clear border, which makes its edge smooth. */
  Cell,
  Image,
}

export const VERTEX_SHADER = `
attribute vec2 aPosition, aPoint, aDensity;
attribute vec4 aShape, aColor, aStroke;
uniform vec2 uCanvas;
uniform vec3 uSides[4];
varying vec2 vPoint, vDensity;
varying vec4 vShape, vColor, vStroke, vInside;

void main() {
  vPoint = aPoint;
  vDensity = aDensity;
  vShape = aShape;
  vColor = aColor;
  vStroke = aStroke;
  vec3 p = vec3(aPosition, 1.0);
  vInside = vec4(dot(uSides[0], p), dot(uSides[1], p), dot(uSides[2], p), dot(uSides[3], p));
  gl_Position = vec4((aPosition / uCanvas * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}`;

// For a shape, vPoint is measured from its centre and vShape is half its size, its corner radius and its stroke.
// For a texture, vShape is the centre and half the size of the region that may be read.
// vDensity is the pixels in one unit of vPoint, and the mode rides in vStroke's alpha.
export const FRAGMENT_SHADER = `
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
uniform sampler2D uTexture;
uniform vec2 uTexel;
varying vec2 vPoint, vDensity;
varying vec4 vShape, vColor, vStroke, vInside;

float box(vec2 p, vec2 reach) {
  vec2 part = clamp(min((reach - p) * vDensity + 0.5, 2.0 * reach * vDensity), 0.0, 1.0);
  return part.x * part.y;
}

// Finds the point of an ellipse that is nearest to p, by stepping along the circles that touch it.
vec2 nearest(vec2 p, vec2 radii) {
  vec2 t = normalize(p / radii);
  for (int i = 0; i < 3; i++) {
    if (radii.x == radii.y) break;
    vec2 centre = (radii.x * radii.x - radii.y * radii.y) * vec2(1.0, -1.0) * t * t * t / radii;
    vec2 next = (normalize(p - centre + 1e-6) * length(radii * t - centre) + centre) / radii;
    t = normalize(clamp(next, 1e-6, 1.0));
  }
  return radii * t;
}

// Returns how much of the pixel is inside the shape, and inside its stroke. The corners are quarters of an ellipse.
vec2 cover(vec2 p, vec2 reach, vec2 radii, float stroke) {
  vec2 boxes = vec2(box(p, reach), box(p, reach - stroke));
  vec2 q = p - reach + radii;
  if (radii.x <= 0.0 || min(q.x, q.y) < 0.0) return boxes;
  q += 1e-5 * radii;
  vec2 edge = nearest(q, radii);
  vec2 normal = normalize(edge / radii / radii * radii.x);
  float outside = dot(q - edge, normal);
  return min(boxes, clamp(0.5 - (outside + vec2(0.0, stroke)) / length(normal / vDensity), 0.0, 1.0));
}

void main() {
  float mode = floor(vStroke.a * 255.0 + 0.5);
  // Staying half a texel inside the region, or half a pixel when shrunk, keeps a sheet's other frames out.
  vec2 inset = max(vShape.zw - 0.5 * max(uTexel, 1.0 / vDensity), 0.0);
  vec4 color = texture2D(uTexture, clamp(vPoint, vShape.xy - inset, vShape.xy + inset), -0.5) * vec4(vColor.rgb, 1.0);
  if (mode < ${Mode.Cell}.0) {
    vec2 inside = cover(abs(vPoint), vShape.xy, mode < ${Mode.Ellipse}.0 ? vShape.zz : vShape.xy, vShape.w);
    float fill = inside.y * (1.0 - mod(mode, 2.0));
    color = vec4(vStroke.rgb, 1.0) * (inside.x - inside.y) + vec4(vColor.rgb, 1.0) * fill;
  } else if (mode == ${Mode.Image}.0) {
    color *= box(abs(vPoint - vShape.xy), vShape.zw);
  }
  vec4 kept = clamp(vInside + 0.5, 0.0, 1.0);
  gl_FragColor = color * (vColor.a * kept.x * kept.y * kept.z * kept.w);
}`;
