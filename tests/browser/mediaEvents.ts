// Event records for the kinds that are not scalars.
import { deflateSync } from "node:zlib";
import { EPOCH, field, int, summary } from "./events";

function chunk(name: string, data: Buffer) {
  const out = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data, Buffer.alloc(4)]);
  let crc = -1;
  for (const byte of out.subarray(4, -4)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  out.writeUInt32BE(data.length);
  out.writeInt32BE(~crc, out.length - 4);
  return out;
}

/** A grey PNG. `rows` holds a zero and then `width` bytes for each row. */
export function png(width: number, height = 1, rows = Buffer.alloc((width + 1) * height)) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const chunks = [chunk("IHDR", header), chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...chunks]);
}

/** Silence, at 8 kHz. */
export function wav(seconds: number) {
  const out = Buffer.alloc(44 + 16_000 * seconds);
  out.write("RIFF....WAVEfmt ");
  out.writeUInt32LE(out.length - 8, 4);
  out.write("1000000001000100401f0000803e000002001000", 16, "hex");
  out.write("data", 36);
  out.writeUInt32LE(out.length - 44, 40);
  return out;
}

export const image = (tag: string, step: number, data: Buffer | string, wall = EPOCH + step) =>
  summary(tag, step, wall, field(4, field(4, data)));

/** A tensor of strings or of float64, whose shape need not fit its data. */
export function tensor(
  plugin: string,
  tag: string,
  step: number,
  shape: number[],
  data: (Buffer | string)[] | Float64Array,
  about = "",
) {
  const content = Array.isArray(data)
    ? [int(1, 7), ...data.map((cell) => field(8, cell))]
    : [int(1, 2), field(4, Buffer.from(data.buffer))];
  const dims = field(2, ...shape.map((size) => field(2, int(1, size))));
  return summary(
    tag,
    step,
    EPOCH + step,
    field(9, field(1, field(1, plugin)), field(3, about)),
    field(8, dims, ...content),
  );
}

export const text = (tag: string, step: number, body: string, about = "") =>
  tensor("text", tag, step, [], [body], about);

export const histogram = (tag: string, step: number, ...rows: number[][]) =>
  tensor("histograms", tag, step, [rows.length, 3], Float64Array.from(rows.flat()));
