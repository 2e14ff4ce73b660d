import { computed } from "@preact/signals";
import { scaleLinear } from "d3-scale";
import { categoryColor, PALETTE_SIZE } from "../core/palette";
import { themeColors } from "../core/theme";
import { RAMP } from "../projector/columns";
import { allRows, axisOf, fieldOf, objective, passing } from "./model";
import { colourBy, goalOf } from "./settings";

const SHADES = 48;
const ramp = scaleLinear(
  RAMP.map((_, index) => index / (RAMP.length - 1)),
  RAMP,
);
const rampPalette = Array.from({ length: SHADES + 1 }, (_, shade) => ramp(shade / SHADES));

export interface Colouring {
  palette: string[];
  /** By row, an index into the palette. */
  shades: Uint8Array;
}

export const colourField = computed(() => fieldOf(colourBy.value) ?? objective.value);

/** The best end of a metric is always the bright one. */
export const rampReversed = computed(() => {
  const field = colourField.value;
  return field?.measure !== undefined && goalOf(field) === "low";
});

export const colouring = computed<Colouring>(() => {
  const field = colourField.value;
  if (!field) return { palette: [themeColors.value.accent], shades: new Uint8Array(allRows.value.length) };
  const levels = field.levels.length;
  const distinct = !field.numeric && levels <= PALETTE_SIZE;
  const palette = distinct ? field.levels.map((_, index) => categoryColor(index)) : rampPalette;
  const reversed = rampReversed.value;
  const shadeOf = (place: number) =>
    distinct ? Math.floor(place * levels) : Math.round(SHADES * (reversed ? 1 - place : place));
  return {
    palette: [themeColors.value.muted, ...palette],
    shades: Uint8Array.from(axisOf(field).places, (place) => (Number.isNaN(place) ? 0 : 1 + shadeOf(place))),
  };
});

export const colourOf = (row: number) => colouring.value.palette[colouring.value.shades[row]];

/** For rows that a filter leaves out. */
export const faded = computed<Colouring>(() => ({
  palette: [themeColors.value.border],
  shades: new Uint8Array(allRows.value.length),
}));

const brightLast = computed(() => {
  const { shades } = colouring.value;
  return colourField.value?.numeric ? allRows.value.toSorted((a, b) => shades[a] - shades[b]) : allRows.value;
});

/** The passing rows in the order of drawing, so that the best lie on top. */
export const drawOrder = computed(() => {
  const passes = new Uint8Array(allRows.value.length);
  for (const row of passing.value) passes[row] = 1;
  return brightLast.value.filter((row) => passes[row]);
});
