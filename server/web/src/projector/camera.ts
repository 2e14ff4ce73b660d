// Takes points from their projection's space to the screen.

export interface Camera {
  yaw: number;
  pitch: number;
  zoom: number;
  /** In units of the picture's radius, so that a view survives a resize. */
  panX: number;
  panY: number;
}

export const HOME: Camera = { yaw: -0.5, pitch: 0.3, zoom: 1, panX: 0, panY: 0 };

/** The camera's distance from the centre, in radii. */
const DISTANCE = 4;
const MARGIN = 24;

/** Centres a cloud and scales it to fit the unit square, or in 3D the unit ball. */
export function normalized(positions: Float32Array, dims: number): Float32Array {
  const out = new Float32Array(positions.length);
  for (let axis = 0; axis < dims; axis++) {
    let [low, high] = [Infinity, -Infinity];
    for (let i = axis; i < positions.length; i += 3) {
      const value = positions[i];
      if (value < low) low = value;
      if (value > high) high = value;
    }
    for (let i = axis; i < positions.length; i += 3) out[i] = positions[i] - (low + high) / 2;
  }
  let radius = 0;
  for (let i = 0; i < out.length; i += 3) {
    const [x, y, z] = [out[i], out[i + 1], out[i + 2]];
    radius = Math.max(radius, dims === 3 ? Math.sqrt(x * x + y * y + z * z) : Math.max(Math.abs(x), Math.abs(y)));
  }
  return radius > 0 ? out.map((value) => value / radius) : out;
}

/** Pixels a radius, at zoom 1. */
export const unitOf = (width: number, height: number) => Math.max(1, Math.min(width, height) / 2 - MARGIN);

/** Writes each point's x and y in pixels, and its nearness from -1 to 1, into out. */
export function toScreen(
  points: Float32Array,
  camera: Camera,
  dims: number,
  width: number,
  height: number,
  out: Float32Array,
): Float32Array {
  const [yaw, pitch] = dims === 3 ? [camera.yaw, camera.pitch] : [0, 0];
  const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const unit = unitOf(width, height);
  const [centreX, centreY] = [width / 2 + camera.panX * unit, height / 2 + camera.panY * unit];
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i];
    const y = points[i + 1];
    const z = points[i + 2];
    const depth = z * cosYaw - x * sinYaw;
    const near = y * sinPitch + depth * cosPitch;
    const scale = (unit * camera.zoom * DISTANCE) / (DISTANCE - near);
    out[i] = centreX + (x * cosYaw + z * sinYaw) * scale;
    out[i + 1] = centreY - (y * cosPitch - depth * sinPitch) * scale;
    out[i + 2] = near;
  }
  return out;
}

/** Zooms about a spot, given in radii from the middle of the screen. */
export function zoomed(camera: Camera, factor: number, x = 0, y = 0): Camera {
  const zoom = Math.min(500, Math.max(0.2, camera.zoom * factor));
  const change = zoom / camera.zoom;
  return { ...camera, zoom, panX: x + (camera.panX - x) * change, panY: y + (camera.panY - y) * change };
}

export function orbited(camera: Camera, yaw: number, pitch: number): Camera {
  return {
    ...camera,
    yaw: camera.yaw + yaw,
    pitch: Math.min(Math.PI / 2, Math.max(-Math.PI / 2, camera.pitch + pitch)),
  };
}
