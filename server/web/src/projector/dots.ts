// Paints dots straight into pixels. A canvas call for each of 100,000 points would take ten times as long.

/** How a point stands out. Higher values are painted later. */
export const DIMMED = 0;
export const NORMAL = 1;
export const MARKED = 2;

const DEPTH_BUCKETS = 64;

/** Lists the points on screen from back to front, with dimmed ones first and marked ones last. */
export function paintOrder(screen: Float32Array, emphasis: Uint8Array, width: number, height: number): Uint32Array {
  const buckets = new Int16Array(emphasis.length).fill(-1);
  const starts = new Uint32Array(3 * DEPTH_BUCKETS + 1);
  for (let i = 0; i < buckets.length; i++) {
    const x = screen[3 * i];
    const y = screen[3 * i + 1];
    if (!(x >= 0 && y >= 0 && x < width && y < height)) continue;
    const depth = Math.min(DEPTH_BUCKETS - 1, Math.max(0, ((screen[3 * i + 2] + 1) * DEPTH_BUCKETS) >> 1));
    const bucket = emphasis[i] * DEPTH_BUCKETS + depth;
    buckets[i] = bucket;
    starts[bucket + 1]++;
  }
  for (let b = 1; b < starts.length; b++) starts[b] += starts[b - 1];
  const order = new Uint32Array(starts.at(-1) ?? 0);
  for (let i = 0; i < buckets.length; i++) {
    const bucket = buckets[i];
    if (bucket >= 0) order[starts[bucket]++] = i;
  }
  return order;
}

/** The pixels of one smooth disc: offsets from its centre, and how much of each it covers, out of 256. */
interface Stamp {
  reach: number;
  offsets: Int32Array;
  cover: Uint16Array;
}

function stampOf(radius: number, stride: number): Stamp {
  const reach = Math.ceil(radius);
  const [offsets, cover]: [number[], number[]] = [[], []];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const share = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (share > 0.1) {
        offsets.push(y * stride + x);
        cover.push(256 * share);
      }
    }
  }
  return { reach, offsets: Int32Array.from(offsets), cover: Uint16Array.from(cover) };
}

export interface Dots {
  screen: Float32Array;
  order: Uint32Array;
  emphasis: Uint8Array;
  /** Each point's colour, and the background, as little-endian RGBA. */
  colours: Uint32Array;
  background: number;
  radius: number;
  /** Device pixels a CSS pixel. */
  density: number;
  fadeWithDepth: boolean;
}

export function paintDots(image: ImageData, dots: Dots): void {
  const { width, height } = image;
  const { screen, order, emphasis, colours, density } = dots;
  const pixels = new Uint32Array(image.data.buffer).fill(dots.background);
  const radii = [dots.radius, dots.radius, Math.max(2.2, dots.radius * 1.2)];
  const stamps = radii.map((radius) => stampOf(radius * density, width));
  const opacities = order.length > 20_000 ? [24, 170, 256] : [56, 220, 256];
  for (const i of order) {
    const level = emphasis[i];
    const { reach, offsets, cover } = stamps[level];
    const x = (screen[3 * i] * density + 0.5) | 0;
    const y = (screen[3 * i + 1] * density + 0.5) | 0;
    if (x < reach || y < reach || x + reach >= width || y + reach >= height) continue;
    const fade = dots.fadeWithDepth && level !== MARKED ? Math.min(1, 0.8 + 0.45 * screen[3 * i + 2]) : 1;
    const opacity = (opacities[level] * fade) | 0;
    const redBlue = colours[i] & 0xff00ff;
    const green = colours[i] & 0xff00;
    const centre = y * width + x;
    for (let k = 0; k < offsets.length; k++) {
      const at = centre + offsets[k];
      const alpha = (cover[k] * opacity) >> 8;
      const old = pixels[at];
      pixels[at] =
        0xff000000 |
        (((Math.imul(redBlue, alpha) + Math.imul(old & 0xff00ff, 256 - alpha)) >>> 8) & 0xff00ff) |
        (((green * alpha + (old & 0xff00) * (256 - alpha)) >>> 8) & 0xff00);
    }
  }
}
