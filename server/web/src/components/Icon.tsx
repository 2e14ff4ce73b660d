import type { IconNode } from "lucide";
import { h } from "preact";

/** Draws one of lucide's icons: `import { Pin } from "lucide"`. */
export function Icon({ icon, size = 14 }: { icon: IconNode; size?: number }) {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      {icon.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}
