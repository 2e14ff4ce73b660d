import { render } from "preact";
import { App } from "./App";

export function show(root: HTMLElement): void {
  root.replaceChildren();
  render(<App />, root);
}
