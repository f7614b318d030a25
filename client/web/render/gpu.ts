// The Gpu hands a batch to WebGL 2, or to WebGL 1 where that is all there is. twgl.js builds the program and sets its
// attributes and uniforms.

import { createProgramInfo, type ProgramInfo, setBuffersAndAttributes, setUniforms } from "twgl.js";
import { type Batch, VERTEX_WORDS } from "./batch";
import { FRAGMENT_SHADER, VERTEX_SHADER } from "./shader";
import { Texture } from "./texture";

const CONTEXT: WebGLContextAttributes = { antialias: false, depth: false, stencil: false };

/** A Gpu lasts as long as its WebGL context. When a lost context is restored, make a new one on the same canvas. */
export class Gpu {
  readonly maxTextureSize: number;
  private readonly gl: WebGLRenderingContext;
  private readonly program: ProgramInfo;
  /** Runs that hold only shapes sample this texture, and ignore the result. */
  private readonly blank = new Texture(new ImageData(1, 1), 1, 1);

  /** Throws if the browser has no WebGL. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", CONTEXT) ?? canvas.getContext("webgl", CONTEXT);
    if (!gl) throw new Error("The browser gave no WebGL context.");
    this.gl = gl;
    this.maxTextureSize = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE)) || 2048;
    this.program = createProgramInfo(gl, [VERTEX_SHADER, FRAGMENT_SHADER]);
    if (!this.program) throw new Error("The browser could not compile the shader.");
    gl.getExtension("OES_element_index_uint");
    gl.useProgram(this.program.program);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    this.bindBuffers();
  }

  get lost(): boolean {
    return this.gl.isContextLost();
  }

  draw(batch: Batch, width: number, height: number, transparent: boolean): void {
    const { gl, canvas, program } = this;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(0, 0, 0, transparent ? 0 : 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.bufferData(gl.ARRAY_BUFFER, batch.vertices.subarray(0, batch.vertexCount * VERTEX_WORDS), gl.STREAM_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, batch.indices.subarray(0, batch.indexCount), gl.STREAM_DRAW);
    setUniforms(program, { uCanvas: [width, height] });
    for (const { texture = this.blank, clip, start, size } of batch.runs) {
      texture.bind(gl, this);
      setUniforms(program, { uTexel: [1 / texture.width, 1 / texture.height], uSides: clip.edges });
      gl.drawElements(gl.TRIANGLES, size, gl.UNSIGNED_INT, 4 * start);
    }
  }

  /** Makes the vertex buffer and the index buffer, which stay bound for the life of the context. */
  private bindBuffers(): void {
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
    };
    setBuffersAndAttributes(gl, this.program, { attribs, indices: gl.createBuffer(), numElements: 0 });
  }
}
