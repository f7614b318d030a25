// PixiJS owns the WebGL context, its buffers and its textures, and uploads them again after the context is lost. Its
// scene graph is not used: the mirror is one already, and a second would have to be kept in step on every frame.

import "pixi.js/unsafe-eval"; // despite its name, this is what lets PixiJS run without eval
import {
  Buffer,
  BufferUsage,
  Geometry,
  GlProgram,
  RenderContainer,
  Shader,
  State,
  Texture,
  Ticker,
  UniformGroup,
  WebGLRenderer,
} from "pixi.js";
import { type Batch, VERTEX_WORDS } from "./batch";
import { FRAGMENT_SHADER, VERTEX_SHADER } from "./shader";

export class Gpu {
  private readonly vertices = new Buffer({ data: new Float32Array(1), usage: BufferUsage.VERTEX });
  private readonly indices = new Buffer({ data: new Uint32Array(1), usage: BufferUsage.INDEX });
  private readonly geometry = this.makeGeometry();
  private readonly state = State.for2d();
  private readonly group = new UniformGroup({
    uCanvas: { value: new Float32Array(2), type: "vec2<f32>" },
    uTexel: { value: new Float32Array(2), type: "vec2<f32>" },
    uSides: { value: new Float32Array(12), type: "vec3<f32>", size: 4 },
  });
  private readonly shader = new Shader({
    glProgram: GlProgram.from({
      name: "scene",
      vertex: VERTEX_SHADER,
      fragment: FRAGMENT_SHADER,
      preferredFragmentPrecision: "highp",
    }),
    resources: { frame: this.group, uTexture: Texture.WHITE.source },
  });
  private readonly root = new RenderContainer({ render: () => this.drawRuns() });

  private constructor(
    private readonly renderer: WebGLRenderer,
    private readonly batch: Batch,
  ) {}

  /** Rejects if the browser has no WebGL. */
  static async create(canvas: HTMLCanvasElement, batch: Batch): Promise<Gpu> {
    // PixiJS would otherwise wake on every display frame, only to look for textures to free.
    Ticker.system.autoStart = false;
    const renderer = new WebGLRenderer();
    await renderer.init({ canvas, backgroundAlpha: 0, antialias: false, depth: false, skipExtensionImports: true });
    return new Gpu(renderer, batch);
  }

  get maxTextureSize(): number {
    const { gl } = this.renderer;
    return Number(gl.getParameter(gl.MAX_TEXTURE_SIZE)) || 2048;
  }

  get lost(): boolean {
    return this.renderer.gl.isContextLost();
  }

  destroy(): void {
    this.renderer.destroy();
  }

  draw(width: number, height: number, transparent: boolean): void {
    const { renderer, batch } = this;
    if (renderer.width !== width || renderer.height !== height) renderer.resize(width, height);
    this.group.uniforms.uCanvas.set([width, height]);
    if (batch.indexCount > 0) {
      this.vertices.setDataWithSize(batch.vertices, batch.vertexCount * VERTEX_WORDS, true);
      this.indices.setDataWithSize(batch.indices, batch.indexCount, true);
    }
    renderer.render({ container: this.root, clearColor: [0, 0, 0, transparent ? 0 : 1] });
    // A shader that still held a texture when that was destroyed would be destroyed with it.
    this.shader.resources.uTexture = Texture.WHITE.source;
  }

  private drawRuns(): void {
    const { geometry, shader, state, group } = this;
    for (const { texture = Texture.WHITE.source, clip, start, size } of this.batch.runs) {
      shader.resources.uTexture = texture;
      group.uniforms.uTexel.set([1 / texture.pixelWidth, 1 / texture.pixelHeight]);
      group.uniforms.uSides.set(clip.edges);
      group.update();
      this.renderer.encoder.draw({ geometry, shader, state, start, size });
    }
  }

  private makeGeometry(): Geometry {
    const from = (word: number) => ({ buffer: this.vertices, stride: 4 * VERTEX_WORDS, offset: 4 * word });
    return new Geometry({
      indexBuffer: this.indices,
      attributes: {
        aPosition: { ...from(0), format: "float32x2" },
        aPoint: { ...from(2), format: "float32x2" },
        aDensity: { ...from(4), format: "float32x2" },
        aShape: { ...from(6), format: "float32x4" },
        aColor: { ...from(10), format: "unorm8x4" },
        aStroke: { ...from(11), format: "unorm8x4" },
      },
    });
  }
}
