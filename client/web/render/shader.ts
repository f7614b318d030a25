// One program draws everything, so that only a change of texture, operator or cutout ends a draw call. It is GLSL ES 1.00
// without derivatives, which the WebGL 1 of an older Raspberry Pi runs too. Colours are premultiplied.

/** A vertex holds the attributes in the order in which the vertex shader lists them. The last three are bytes. */
export const VERTEX_WORDS = 13;

export enum Mode {
  Shape,
  /** A cell of the atlas has a clear border, which makes its edge smooth. */
  Cell,
  Image,
}

// The colours arrive with straight alpha, and the stroke lies over the fill. aUse holds the opacity and the mode.
export const VERTEX_SHADER = `
attribute vec2 aPosition, aPoint, aDensity;
attribute vec4 aShape, aColor, aStroke, aUse;
uniform vec4 uView;
uniform vec3 uToCutout[2];
varying vec2 vPoint, vDensity, vCutoutPoint;
varying vec4 vShape, vColor, vStroke;
varying float vMode;

void main() {
  vPoint = aPoint;
  vDensity = aDensity;
  vShape = aShape;
  vColor = vec4(aColor.rgb, 1.0) * aColor.a * aUse.x;
  vStroke = mix(vColor, vec4(aStroke.rgb, 1.0) * aUse.x, aStroke.a);
  vMode = aUse.y * 255.0;
  vec3 p = vec3(aPosition, 1.0);
  vCutoutPoint = vec2(dot(uToCutout[0], p), dot(uToCutout[1], p));
  gl_Position = vec4((aPosition - uView.xy) * uView.zw, 0.0, 1.0);
}`;

// For a shape, vPoint is measured from its centre and vShape is half its size, its corner radius (negative for an
// ellipse) and its stroke. uCutout says the same of the cutout, and is zero if there is none.
// For a texture, vShape is the centre and half the size of the region that may be read.
// vDensity is the pixels in one unit of vPoint.
export const FRAGMENT_SHADER = `
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
uniform sampler2D uTexture;
uniform vec2 uTexel, uCutoutDensity;
uniform vec4 uCutout;
uniform float uNudge;
varying vec2 vPoint, vDensity, vCutoutPoint;
varying vec4 vShape, vColor, vStroke;
varying float vMode;

float box(vec2 p, vec2 reach, vec2 density) {
  vec2 part = clamp(min((reach - p) * density + 0.5, 2.0 * reach * density), 0.0, 1.0);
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
vec2 cover(vec2 p, vec4 shape, vec2 density) {
  vec2 reach = shape.xy, radii = shape.z < 0.0 ? reach : shape.zz;
  float stroke = shape.w;
  vec2 boxes = vec2(box(p, reach, density), box(p, reach - stroke, density));
  vec2 q = p - reach + radii;
  if (radii.x <= 0.0 || min(q.x, q.y) < 0.0) return boxes;
  q += 1e-5 * radii;
  vec2 edge = nearest(q, radii);
  vec2 normal = normalize(edge / radii / radii * radii.x);
  float outside = dot(q - edge, normal);
  return min(boxes, clamp(0.5 - (outside + vec2(0.0, stroke)) / length(normal / density), 0.0, 1.0));
}

void main() {
  // Staying half a texel inside the region, or half a pixel when shrunk, keeps a sheet's other frames out.
  vec2 inset = max(vShape.zw - 0.5 * max(uTexel, 1.0 / vDensity), 0.0);
  vec4 color = texture2D(uTexture, clamp(vPoint + uNudge * uTexel, vShape.xy - inset, vShape.xy + inset), -0.5) * vColor;
  bool isShape = vMode < ${Mode.Shape}.5;
  if (isShape || uCutout.x > 0.0) {
    vec2 inside = cover(abs(isShape ? vPoint : vCutoutPoint), isShape ? vShape : uCutout, isShape ? vDensity : uCutoutDensity);
    color = isShape ? vStroke * (inside.x - inside.y) + vColor * inside.y : color * (inside.x - inside.y);
  } else if (vMode > ${Mode.Cell}.5) {
    color *= box(abs(vPoint - vShape.xy), vShape.zw, vDensity);
  }
  gl_FragColor = color;
}`;
