/**
 * A picture that the GPU can sample. It is uploaded when it is first drawn, again after `changed` is set, and again
 * in each new WebGL context, so its source must stay valid until `destroy`.
 */
export class Texture {
  /** Whoever draws into the source sets this. */
  changed = false;
  private upload: { gl: WebGLRenderingContext; owner: object; handle: WebGLTexture } | undefined;

  constructor(
    readonly source: TexImageSource,
    readonly width: number,
    readonly height: number,
    private readonly mipmaps = false,
  ) {}

  /** Binds the texture, and uploads it if need be. `owner` stands for the context, and is replaced when that is lost. */
  bind(gl: WebGLRenderingContext, owner: object): void {
    const fresh = this.upload?.owner !== owner;
    if (fresh || !this.upload) this.upload = { gl, owner, handle: gl.createTexture() };
    gl.bindTexture(gl.TEXTURE_2D, this.upload.handle);
    if (!fresh && !this.changed) return;
    this.changed = false;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, this.source);
    // WebGL 1 has mipmaps only for sides that are powers of two.
    const powersOfTwo = ((this.width & (this.width - 1)) | (this.height & (this.height - 1))) === 0;
    const mipmaps = this.mipmaps && (powersOfTwo || "texStorage2D" in gl);
    if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, mipmaps ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  }

  /** Frees the GPU's copy. The source belongs to the caller. */
  destroy(): void {
    const { upload } = this;
    // A texture from before a loss of the context is gone already, and deleting it would be an error.
    if (upload?.gl.isTexture(upload.handle)) upload.gl.deleteTexture(upload.handle);
    this.upload = undefined;
  }
}
