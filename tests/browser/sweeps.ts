// Writes sweeps as add_hparams does.
import { double, EPOCH, field, int, summary } from "./events";

export type HParams = Record<string, number | string | boolean>;

function encoded(value: HParams[string]) {
  if (typeof value === "boolean") return int(4, Number(value));
  return typeof value === "number" ? double(2, value) : field(3, value);
}

/** The records of one call: the declared columns, the values, and success. */
export function hparamsCall(values: HParams, wall = EPOCH) {
  const plugin = (tag: string, content: Buffer) =>
    summary(`_hparams_/${tag}`, 0, wall, field(9, field(1, field(1, "hparams"), field(2, content))));
  const entries = Object.entries(values);
  return [
    plugin("experiment", field(2, ...entries.map(([name]) => field(4, field(1, name))))),
    plugin(
      "session_start_info",
      field(3, ...entries.map(([name, value]) => field(1, field(1, name), field(2, encoded(value))))),
    ),
    plugin("session_end_info", field(4, int(1, 1))),
  ];
}
