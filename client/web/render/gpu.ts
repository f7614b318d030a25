// The Gpu hands a batch to WebGL 2, or to WebGL 1 where that is all there is. twgl.js builds the program and sets its
// attributes and uniforms.

import { createAttributeSetters, createProgram, createUniformSetters, setUniforms } from "twgl.js";
import type { Cutout } from "./cutout";
import type { Rect } from "./geometry";
import { FRAGMENT_SHADER, VERTEX_SHADER, VERTEX_WORDS } from "./shader";
import { Texture } from "./texture";

const CONTEXT: WebGLContextAttributes = { antialias: false, depth: false, stencil: false };

/** An operator combines a source with the destination. client/view/draw/device.h gives the formulas. */
export enum Operator {
  Over,
  Add,
  Multiply,
  Screen,
  Under,
  Mask,
}

/** A target is the canvas or a texture, and stands for a rectangle of the canvas's pixels. */
export interface Target extends Rect {
  texture?: Texture;
  /** Every pixel of the target is known to be opaque. */
  opaque: boolean;
}

/** A run is a range of indices that takes one draw call. */
export interface Run {
  texture: Texture | undefined;
  operator: Operator;
  nearest: boolean;
  cutout: Cutout | undefined;
  start: number;
  size: number;
}

const NO_CUTOUT = { uCutout: [0, 0, 0, 0] };

/** A Gpu lasts as long as its WebGL context. When a lost context is restored, make a new one on the same canvas. */
export class Gpu {
  readonly maxTextureSize: number;
  private readonly gl: WebGLRenderingContext;
  private readonly uniforms: ReturnType<typeof createUniformSetters>;
  /** Runs that hold only shapes sample this texture, and ignore the result. */
  private readonly blank = new Texture(undefined, 1, 1);
  /** For each operator, these are the factors of the source and of the destination. */
  private readonly factors: number[][];

  /** Throws if the browser has no WebGL. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", CONTEXT) ?? canvas.getContext("webgl", CONTEXT);
    if (!gl) throw new Error("The browser gave no WebGL context.");
    this.gl = gl;
    this.maxTextureSize = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE)) || 2048;
    const program = createProgram(gl, [VERTEX_SHADER, FRAGMENT_SHADER]);
    if (!program) throw new Error("The browser could not compile the shader.");
    this.uniforms = createUniformSetters(gl, program);
    gl.getExtension("OES_element_index_uint");
    gl.useProgram(program);
    gl.enable(gl.BLEND);
    this.factors = [
      [gl.ONE, gl.ONE_MINUS_SRC_ALPHA],
      [gl.ONE, gl.ONE],
      [gl.DST_COLOR, gl.ONE_MINUS_SRC_ALPHA],
      [gl.ONE, gl.ONE_MINUS_SRC_COLOR],
      [gl.ONE_MINUS_DST_ALPHA, gl.ONE],
      [gl.ZERO, gl.SRC_ALPHA],
    ];
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    this.bindBuffers(program);
  }

  get lost(): boolean {
    return this.gl.isContextLost();
  }

  /** Sends drawing to a target, and clears it if `clear` is set. The canvas takes the size of its target. */
  setTarget({ texture, x, y, width, height, opaque }: Target, clear: boolean): void {
    const { gl, canvas } = this;
    if (texture) {
      texture.bindAsTarget(gl, this);
      gl.viewport(0, 0, width, height);
    } else {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    }
    // A texture's first row is its top, and the canvas's is its bottom.
    setUniforms(this.uniforms, { uView: [x + width / 2, y + height / 2, 2 / width, (texture ? 2 : -2) / height] });
    gl.clearColor(0, 0, 0, Number(opaque));
    if (clear) gl.clear(gl.COLOR_BUFFER_BIT);
  }

  /** Overwrites a texture's texels from (x, y) on. */
  write(texture: Texture, x: number, y: number, source: TexImageSource): void {
    const { gl } = this;
    texture.bind(gl, this);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, gl.RGBA, gl.UNSIGNED_BYTE, source);
  }

  draw(vertices: Float32Array, indices: Uint32Array, runs: readonly Run[], opaque: boolean): void {
    const { gl, uniforms } = this;
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STREAM_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STREAM_DRAW);
    for (const { texture = this.blank, operator, nearest, cutout, start, size } of runs) {
      texture.bind(gl, this);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, nearest ? gl.NEAREST : gl.LINEAR);
      // With the nudge, a pixel that lies exactly between two texels takes the second, whatever the rounding errors.
      setUniforms(uniforms, {
        uTexel: [1 / texture.width, 1 / texture.height],
        uNudge: nearest ? 0.004 : 0,
        ...(cutout?.uniforms ?? NO_CUTOUT),
      });
      for (const pass of operator === Operator.Multiply && !opaque ? [operator, Operator.Under] : [operator]) {
        gl.blendFunc(this.factors[pass][0], this.factors[pass][1]);
        gl.drawElements(gl.TRIANGLES, size, gl.UNSIGNED_INT, 4 * start);
      }
    }
  }

  /** Makes the vertex buffer and the index buffer, which stay bound for the life of the context. */
  private bindBuffers(program: WebGLProgram): void {
    const { gl } = this;
    const buffer = gl.createBuffer();
    const floats = (word: number, size: number) => ({ buffer, size, stride: 4 * VERTEX_WORDS, offset: 4 * word });
    const bytes = (word: number) => ({ ...floats(word, 4), type: gl.UNSIGNED_BYTE, normalize: true });
    const attribs = {
      aPosition: floats(0, 2),
      aPoint: floats(2, 2),
      aDensity: floats(4, 2),
      aShape: floats(6, 4),
      aColor: bytes(10),
      aStroke: bytes(11),
      aUse: bytes(12),
    };
    const setters = createAttributeSetters(gl, program);
    for (const [name, attribute] of Object.entries(attribs)) setters[name](attribute);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  }
}
