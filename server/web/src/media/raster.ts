// Draws meshes and point clouds with a depth buffer, in software: cluster desktops often have no WebGL.

export interface Mesh {
  vertices: Float32Array;
  /** Empty for a point cloud. */
  faces: Int32Array;
  /** Three bytes a vertex, or none. */
  colors: Uint8Array;
}

export interface Bounds {
  center: number[];
  radius: number;
}

export interface Camera {
  yaw: number;
  pitch: number;
  zoom: number;
  /** In shares of the picture's smaller side. */
  pan: readonly [number, number];
}

export const HOME: Camera = { yaw: -0.55, pitch: 0.35, zoom: 1, pan: [0, 0] };

/** The camera's distance, in radii. It never enters the bounds, so zooming needs no clipping. */
const DISTANCE = 4;

/** A sphere around the finite vertices. */
export function boundsOf(vertices: Float32Array): Bounds {
  const center = [0, 1, 2].map((axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (let i = axis; i < vertices.length; i += 3) {
      if (!Number.isFinite(vertices[i])) continue;
      low = Math.min(low, vertices[i]);
      high = Math.max(high, vertices[i]);
    }
    return (low + high) / 2 || 0;
  });
  let farthest = 0;
  for (let i = 0; i < vertices.length; i += 3) {
    const squared =
      (vertices[i] - center[0]) ** 2 + (vertices[i + 1] - center[1]) ** 2 + (vertices[i + 2] - center[2]) ** 2;
    if (squared > farthest && squared < Infinity) farthest = squared;
  }
  return { center, radius: Math.sqrt(farthest) || 1 };
}

interface Target {
  width: number;
  height: number;
  /** RGBA. */
  data: Uint8ClampedArray;
}

/** Each vertex's column, row and nearness, which is in pixels too. What is behind the camera is NaN. */
function project({ vertices }: Mesh, { center, radius }: Bounds, camera: Camera, { width, height }: Target) {
  const [sinYaw, cosYaw] = [Math.sin(camera.yaw), Math.cos(camera.yaw)];
  const [sinPitch, cosPitch] = [Math.sin(camera.pitch), Math.cos(camera.pitch)];
  const side = Math.min(width, height);
  const scale = 0.47 * side * camera.zoom;
  const [left, top] = [width / 2 + camera.pan[0] * side, height / 2 + camera.pan[1] * side];
  const out = new Float32Array(vertices.length);
  for (let i = 0; i < vertices.length; i += 3) {
    const x = (vertices[i] - center[0]) / radius;
    const y = (vertices[i + 1] - center[1]) / radius;
    const z = (vertices[i + 2] - center[2]) / radius;
    const turned = z * cosYaw - x * sinYaw;
    const toward = turned * cosPitch + y * sinPitch;
    const perspective = toward < DISTANCE - 0.1 ? DISTANCE / (DISTANCE - toward) : Number.NaN;
    out[i] = left + (x * cosYaw + z * sinYaw) * perspective * scale;
    out[i + 1] = top - (y * cosPitch - turned * sinPitch) * perspective * scale;
    out[i + 2] = perspective * DISTANCE * scale;
  }
  return out;
}

function drawPoints(at: Float32Array, colors: Uint8Array, stride: number, target: Target, depth: Float32Array) {
  const { width, height, data } = target;
  const size = Math.max(1, Math.min(Math.min(width, height) / Math.sqrt(at.length) / 1.6, width / 70, 7));
  const reach = Math.floor(size / 2 + 0.25);
  for (let i = 0; i < at.length; i += 3) {
    const column = Math.floor(at[i]);
    const row = Math.floor(at[i + 1]);
    for (let y = Math.max(row - reach, 0); y <= row + reach && y < height; y++) {
      for (let x = Math.max(column - reach, 0); x <= column + reach && x < width; x++) {
        const pixel = y * width + x;
        if (at[i + 2] <= depth[pixel] || (x - column) ** 2 + (y - row) ** 2 > reach * (reach + 1)) continue;
        depth[pixel] = at[i + 2];
        for (let channel = 0; channel < 3; channel++) data[4 * pixel + channel] = colors[i * stride + channel];
        data[4 * pixel + 3] = 255;
      }
    }
  }
}

/** How brightly a lamp above and to the left of the camera lights a face, from either side. */
function lighting(at: Float32Array, a: number, b: number, c: number): number {
  const ux = at[b] - at[a];
  const uy = at[b + 1] - at[a + 1];
  const uz = at[b + 2] - at[a + 2];
  const vx = at[c] - at[a];
  const vy = at[c + 1] - at[a + 1];
  const vz = at[c + 2] - at[a + 2];
  const x = uy * vz - uz * vy;
  const y = uz * vx - ux * vz;
  const z = ux * vy - uy * vx;
  return 0.45 + (0.6 * Math.abs(0.86 * z - 0.3 * x - 0.41 * y)) / Math.sqrt(x * x + y * y + z * z);
}

function drawFaces(
  at: Float32Array,
  faces: Int32Array,
  colors: Uint8Array,
  stride: number,
  target: Target,
  depth: Float32Array,
) {
  const { width, height, data } = target;
  for (let face = 0; face < faces.length; face += 3) {
    const a = 3 * faces[face];
    const b = 3 * faces[face + 1];
    const c = 3 * faces[face + 2];
    const area = (at[b] - at[a]) * (at[c + 1] - at[a + 1]) - (at[b + 1] - at[a + 1]) * (at[c] - at[a]);
    const left = Math.max(Math.ceil(Math.min(at[a], at[b], at[c])), 0);
    const right = Math.min(Math.max(at[a], at[b], at[c]), width - 1);
    const top = Math.max(Math.ceil(Math.min(at[a + 1], at[b + 1], at[c + 1])), 0);
    const bottom = Math.min(Math.max(at[a + 1], at[b + 1], at[c + 1]), height - 1);
    if (!area || !(left <= right && top <= bottom)) continue;
    const light = lighting(at, a, b, c);
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const ofA = ((at[b] - x) * (at[c + 1] - y) - (at[b + 1] - y) * (at[c] - x)) / area;
        const ofB = ((at[c] - x) * (at[a + 1] - y) - (at[c + 1] - y) * (at[a] - x)) / area;
        const ofC = 1 - ofA - ofB;
        if (ofA < -1e-6 || ofB < -1e-6 || ofC < -1e-6) continue;
        const pixel = y * width + x;
        const nearness = ofA * at[a + 2] + ofB * at[b + 2] + ofC * at[c + 2];
        if (nearness <= depth[pixel]) continue;
        depth[pixel] = nearness;
        for (let k = 0; k < 3; k++) {
          data[4 * pixel + k] =
            light * (ofA * colors[a * stride + k] + ofB * colors[b * stride + k] + ofC * colors[c * stride + k]);
        }
        data[4 * pixel + 3] = 255;
      }
    }
  }
}

/** Draws onto a transparent target. `plain` is the colour, as #rrggbb, of a mesh that has none. */
export function rasterize(mesh: Mesh, bounds: Bounds, camera: Camera, plain: string, target: Target): void {
  const at = project(mesh, bounds, camera, target);
  const depth = new Float32Array(target.width * target.height);
  const stride = mesh.colors.length ? 1 : 0;
  const colors = stride ? mesh.colors : Uint8Array.from([1, 3, 5], (i) => Number.parseInt(plain.slice(i, i + 2), 16));
  if (mesh.faces.length) drawFaces(at, mesh.faces, colors, stride, target, depth);
  else drawPoints(at, colors, stride, target, depth);
}
