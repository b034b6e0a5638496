// Blends dots and lines into an image. A canvas's own calls are too slow for a million of them, and WebGL is
// often missing on the remote desktops of clusters.

/** Opaque and nearly black, as little-endian RGBA. */
const BACKGROUND = 0xff100b08;

export class Raster {
  #redAndBlue = 0;
  #green = 0;
  /** From 0 to 256. */
  #opacity = 0;

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer).fill(BACKGROUND);
  }

  /**
   * @param {Colour} colour
   * @param {number} opacity
   */
  pen([red, green, blue], opacity) {
    this.#redAndBlue = red | (blue << 16);
    this.#green = green << 8;
    this.#opacity = Math.round(256 * Math.min(opacity, 1));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} opacity
   */
  #blend(x, y, opacity) {
    if (x < 0 || y < 0 || x >= this.width || y >= this.height) return;
    const at = y * this.width + x;
    const old = this.pixels[at];
    const redAndBlue = Math.imul(old & 0xff00ff, 256 - opacity) + Math.imul(this.#redAndBlue, opacity) + 0x800080;
    const green = (old & 0xff00) * (256 - opacity) + this.#green * opacity + 0x8000;
    this.pixels[at] = 0xff000000 | ((redAndBlue >> 8) & 0xff00ff) | ((green >> 8) & 0xff00);
  }

  /**
   * A square of `size` pixels along each side.
   * @param {number} u
   * @param {number} v
   * @param {number} size
   */
  dot(u, v, size) {
    const left = Math.round(u - size / 2) | 0;
    const top = Math.round(v - size / 2) | 0;
    for (let y = top; y < top + size; y++) {
      for (let x = left; x < left + size; x++) this.#blend(x, y, this.#opacity);
    }
  }

  /**
   * A smooth line, `thickness` pixels wide. It steps along its longer direction, within the image.
   * @param {number} u0
   * @param {number} v0
   * @param {number} u1
   * @param {number} v1
   * @param {number} thickness
   */
  line(u0, v0, u1, v1, thickness) {
    const isSteep = Math.abs(v1 - v0) > Math.abs(u1 - u0);
    const from = isSteep ? v0 : u0;
    const to = isSteep ? v1 : u1;
    const slope = (isSteep ? u1 - u0 : v1 - v0) / (to - from);
    const offset = (isSteep ? u0 : v0) + slope * (0.5 - from) - thickness / 2;
    const end = Math.min(Math.round(Math.max(from, to)), isSteep ? this.height : this.width);
    for (let along = Math.max(Math.round(Math.min(from, to)), 0) | 0; along < end; along++) {
      const edge = offset + slope * along;
      const first = Math.floor(edge) | 0;
      const spill = (this.#opacity * (edge - first)) | 0;
      for (let i = 0; i <= thickness; i++) {
        const opacity = i === 0 ? this.#opacity - spill : i === thickness ? spill : this.#opacity;
        if (isSteep) this.#blend(first + i, along, opacity);
        else this.#blend(along, first + i, opacity);
      }
    }
  }
}
