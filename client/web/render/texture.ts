/** An upload is a texture's copy in one WebGL context. */
interface Upload {
  gl: WebGLRenderingContext;
  owner: object;
  handle: WebGLTexture;
  framebuffer?: WebGLFramebuffer;
}

/**
 * A texture is a picture that the GPU can sample. It is uploaded when it is first drawn, again after `changed` is set,
 * and again in each new WebGL context, so its source must stay valid until `destroy`. A texture with no source starts
 * transparent, and the Gpu writes or draws into it.
 */
export class Texture {
  /** Whoever draws into the source sets this. */
  changed = false;
  private upload: Upload | undefined;

  constructor(
    readonly source: TexImageSource | undefined,
    readonly width: number,
    readonly height: number,
    private readonly mipmaps = false,
  ) {}

  /** Binds the texture, and uploads it if need be. `owner` stands for the context, and is replaced when that is lost. */
  bind(gl: WebGLRenderingContext, owner: object): Upload {
    const fresh = this.upload?.owner !== owner;
    if (fresh || !this.upload) this.upload = { gl, owner, handle: gl.createTexture() };
    gl.bindTexture(gl.TEXTURE_2D, this.upload.handle);
    if (!fresh && !this.changed) return this.upload;
    this.changed = false;
    if (this.source) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, this.source);
    else gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, this.width, this.height, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
    // WebGL 1 has mipmaps only for sides that are powers of two.
    const powersOfTwo = ((this.width & (this.width - 1)) | (this.height & (this.height - 1))) === 0;
    const mipmaps = this.mipmaps && (powersOfTwo || "texStorage2D" in gl);
    if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, mipmaps ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    return this.upload;
  }

  /** Sends drawing to this texture. */
  bindAsTarget(gl: WebGLRenderingContext, owner: object): void {
    const upload = this.bind(gl, owner);
    const fresh = !upload.framebuffer;
    upload.framebuffer ??= gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, upload.framebuffer);
    if (fresh) gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, upload.handle, 0);
  }

  /** Frees the GPU's copy. The source belongs to the caller. */
  destroy(): void {
    const { upload } = this;
    // A texture from before a loss of the context is gone already, and deleting it would be an error.
    if (upload?.gl.isTexture(upload.handle)) {
      upload.gl.deleteFramebuffer(upload.framebuffer ?? null);
      upload.gl.deleteTexture(upload.handle);
    }
    this.upload = undefined;
  }
}
