import { dark } from "./theme";
import { LIGHT_PALETTE } from "./wire";

// The light palette's colours, with their lightness adjusted to a dark background.
const DARK_PALETTE =
  "#3d9be9 #f0a830 #22c08f #e58ac0 #f2762e #8fd3fa #9486f5 #c2c24a #c9588c #62cdbb #ff5c95 #4ca663 #bba6ff #c08a55 #f0573a #a0abba #d070bf #5f86d8 #f0dc52 #ffb0b8 #4f9a9a #c3d7f5".split(
    " ",
  );

export const PALETTE_SIZE = LIGHT_PALETTE.length;

/** The nth categorical colour in the current theme. */
export function categoryColor(n: number): string {
  return (dark.value ? DARK_PALETTE : LIGHT_PALETTE)[n % PALETTE_SIZE];
}
