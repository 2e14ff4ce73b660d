import { signal } from "@preact/signals";
import { Pause, Play } from "lucide";
import { useEffect, useRef } from "preact/hooks";
import type { CardSpec } from "../cards/cards";
import { Button, Slider } from "../components/controls";
import { formatCount } from "../core/format";
import { chooseStep, chosenStep, countUpTo } from "./data";

const FRAME_MS = 150;

/** The bar that is playing. There is only one, since it may move every card. */
const player = signal<object | null>(null);

/** Chooses among a card's steps. At its right end it follows the newest. */
export function StepBar({ card, steps = [] }: { card: CardSpec; steps?: readonly string[] }) {
  const ref = useRef<HTMLDivElement>(null);
  const latest = useRef(steps);
  latest.current = steps;
  const playing = player.value === latest;
  const moveTo = (index: number) =>
    chooseStep(card, index >= latest.current.length - 1 ? null : Number(latest.current[index]));

  useEffect(() => {
    if (!playing) return;
    let index = countUpTo(latest.current, chosenStep(card));
    if (index >= latest.current.length) index = 0;
    const advance = () => {
      // A slow disk lowers the rate; moving on would drop each step before it had loaded.
      if (ref.current?.closest(".card-frame, dialog")?.querySelector("[aria-busy=true]")) return;
      moveTo(index++);
      if (index >= latest.current.length) player.value = null;
    };
    const timer = setInterval(advance, FRAME_MS);
    advance();
    return () => clearInterval(timer);
  }, [playing]);

  if (steps.length < 2) return null;
  const at = Math.max(countUpTo(steps, chosenStep(card)) - 1, 0);
  const label = (index: number) => `Step ${formatCount(BigInt(steps[index]))}`;
  return (
    <div ref={ref} class="media-steps row">
      <Button
        icon={playing ? Pause : Play}
        title={playing ? "Pause" : "Play the steps"}
        onClick={() => (player.value = playing ? null : latest)}
      />
      <Slider
        bare
        label="Step"
        value={at}
        max={steps.length - 1}
        onChange={(index) => {
          player.value = null;
          moveTo(index);
        }}
      >
        <output class="number" style={{ minWidth: `${label(steps.length - 1).length - 1}ch` }}>
          {label(at)}
        </output>
      </Slider>
    </div>
  );
}
