import { runNames } from "../core/board";

export function MetricsTab() {
  return <div class="content">{runNames.value.join(", ")}</div>;
}
