// Writes a table as JSON and LaTeX; core/download.ts has CSV.
import { digitsToTellApart, formatNumber } from "../core/format";
import type { SettingValue } from "../core/wire";

export type Cells = (SettingValue | undefined)[];

/** The shape of TensorBoard's download. Numbers that JSON lacks are strings, and missing values null. */
export function toJson([header, ...rows]: Cells[]): string {
  const spell = (_: string, value: unknown) =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify({ header, rows }, spell)}\n`;
}

// Brackets and stars are braced because the \\ that ends the row before would take them as its own.
const ESCAPES: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "[": "{[}",
  "*": "{*}",
};

function latexCell(value: SettingValue | undefined, digits: number): string {
  if (value === undefined) return "--";
  if (typeof value === "number" && !Number.isNaN(value)) {
    const text = formatNumber(value, digits).replace(/e(-?\d+)/, "\\cdot 10^{$1}");
    return `$${text.replace("∞", "\\infty")}$`;
  }
  return String(value)
    .replace(/\p{Cc}+/gu, " ")
    .replace(/[\\~^<>|[*&%$#_{}]/g, (char) => ESCAPES[char] ?? `\\${char}`);
}

/** A tabular that needs no package. */
export function toLatex([header, ...rows]: Cells[]): string {
  const digits = header.map((_, column) =>
    digitsToTellApart(rows.map((row) => row[column]).filter((cell) => typeof cell === "number")),
  );
  const line = (cells: Cells) => `${cells.map((cell, column) => latexCell(cell, digits[column])).join(" & ")} \\\\`;
  const alignment = header.map((_, column) => (rows.some((row) => typeof row[column] === "string") ? "l" : "r"));
  const body = [line(header), "\\hline", ...rows.map(line)];
  return [`\\begin{tabular}{${alignment.join("")}}`, "\\hline", ...body, "\\hline", "\\end{tabular}", ""].join("\n");
}
