import { computed, effect, signal } from "@preact/signals";
import { storage } from "./storage";
import { currentView } from "./view";

export type ThemeChoice = "auto" | "light" | "dark";

const stored = storage.get("theme");
/** "auto" follows JupyterLab around the frame, or else the system. */
export const themeChoice = signal<ThemeChoice>(stored === "light" || stored === "dark" ? stored : "auto");

const systemQuery = matchMedia("(prefers-color-scheme: dark)");
const surroundingsDark = signal(systemQuery.matches);

function jupyterBody(): HTMLElement | undefined {
  try {
    return window.parent === window ? undefined : window.parent.document.body;
  } catch {
    return undefined; // another origin's frame
  }
}

/** What a notebook on another origin says of its theme; server/frame.js has that side. */
let toldLight: string | undefined;
addEventListener("message", ({ source, data }) => {
  if (source !== parent || !/^tbgo-light:(true|false)$/.test(data)) return;
  toldLight = String(data).split(":")[1];
  readSurroundings();
});

function readSurroundings(): void {
  const light = jupyterBody()?.dataset.jpThemeLight ?? toldLight;
  surroundingsDark.value = light === undefined ? systemQuery.matches : light === "false";
}

readSurroundings();
systemQuery.addEventListener("change", readSurroundings);
const host = jupyterBody();
if (host) new MutationObserver(readSurroundings).observe(host, { attributeFilter: ["data-jp-theme-light"] });

export const dark = computed(() => {
  if (themeChoice.value !== "auto") return themeChoice.value === "dark";
  return currentView().darkMode === "true" || surroundingsDark.value;
});

effect(() => storage.set("theme", themeChoice.value === "auto" ? null : themeChoice.value));
effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
});

/** The design tokens, for drawing on a canvas. */
export const themeColors = computed(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    bg: token("bg"),
    surface: token("surface"),
    surface2: token("surface-2"),
    border: token("border"),
    borderStrong: token("border-strong"),
    grid: token("grid"),
    text: token("text"),
    muted: token("muted"),
    accent: token("accent"),
    good: token("good"),
    warn: token("warn"),
    bad: token("bad"),
    font: token("font"),
  };
});

export type ThemeColors = typeof themeColors.value;
