import { dark } from "./theme";

// The first colours follow Okabe and Ito's, and the later ones Paul Tol's schemes,
// all made for colour-blind readers; their lightness is adjusted to each background.
export const LIGHT_PALETTE =
  "#0072b2 #e08a00 #009e73 #cc5fa0 #d55e00 #3fa9e6 #332288 #999933 #882255 #44aa99 #ee3377 #117733 #7b5fd1 #8c5a2b #cc3311 #6b7787 #aa4499 #004488 #c9a400 #e08590 #225555 #86a9d9".split(
    " ",
  );
const DARK_PALETTE =
  "#3d9be9 #f0a830 #22c08f #e58ac0 #f2762e #8fd3fa #9486f5 #c2c24a #c9588c #62cdbb #ff5c95 #4ca663 #bba6ff #c08a55 #f0573a #a0abba #d070bf #5f86d8 #f0dc52 #ffb0b8 #4f9a9a #c3d7f5".split(
    " ",
  );

export const PALETTE_SIZE = LIGHT_PALETTE.length;

/** The nth categorical colour in the current theme. */
export function categoryColor(n: number): string {
  return (dark.value ? DARK_PALETTE : LIGHT_PALETTE)[n % PALETTE_SIZE];
}
