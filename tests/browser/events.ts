// Writes event records, for tests that need logs of their own.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const TABLE = Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  return crc;
});

function checked(data: Buffer) {
  let crc = -1;
  for (const byte of data) crc = TABLE[(crc ^ byte) & 255] ^ (crc >>> 8);
  crc = ~crc;
  const sum = Buffer.alloc(4);
  sum.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return Buffer.concat([data, sum]);
}

function varint(value: number | bigint) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

/** A length-delimited protobuf field. */
export function field(number: number, ...parts: (Buffer | string)[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([varint((number << 3) | 2), varint(body.length), body]);
}

export const int = (number: number, value: number | bigint) => Buffer.concat([varint(number << 3), varint(value)]);
const float = (number: number, value: number) =>
  Buffer.concat([varint((number << 3) | 5), Buffer.from(Float32Array.of(value).buffer)]);
export const double = (number: number, value: number) =>
  Buffer.concat([varint((number << 3) | 1), Buffer.from(Float64Array.of(value).buffer)]);

export const EPOCH = 1.7e9;

/** A record of one event with the given body. */
export function record(step: number | bigint, wall: number, body: Buffer) {
  const event = Buffer.concat([double(1, wall), int(2, step), body]);
  return Buffer.concat([checked(Buffer.from(BigUint64Array.of(BigInt(event.length)).buffer)), checked(event)]);
}

/** A record with one summary value, made of the given fields. */
export function summary(tag: string, step: number | bigint, wall: number, ...fields: Buffer[]) {
  return record(step, wall, field(5, field(1, field(1, tag), ...fields)));
}

export function scalar(tag: string, step: number | bigint, value: number, wall = EPOCH + Number(step)) {
  return summary(tag, step, wall, float(2, value));
}

/** Appends records to an event file in a run's folder, creating both. */
export function append(runDir: string, records: Buffer[], name = "events.out.tfevents.1700000000.node01.1.0") {
  mkdirSync(runDir, { recursive: true });
  appendFileSync(join(runDir, name), Buffer.concat(records));
}
