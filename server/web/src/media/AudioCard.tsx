import { Pause, Play } from "lucide";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { CardFrame } from "../cards/CardFrame";
import type { CardProps } from "../cards/kinds";
import { Button } from "../components/controls";
import { formatDuration, formatNumber } from "../core/format";
import { useQuery } from "../core/query";
import { runColor } from "../runs/groups";
import { fileUrl, type Listing } from "./data";
import { StepBar } from "./StepBar";
import { type Sample, SampleAtStep, type SampleProps, useSamples } from "./samples";
import { Fault, Tiles } from "./Tiles";

function outline(peaks: readonly number[]): string {
  const columns = peaks.length / 2;
  const edge = (side: number) =>
    Array.from({ length: columns }, (_, column) => `${(column + 0.5) / columns} ${-peaks[2 * column + side]}`);
  return columns ? `M${[...edge(1), ...edge(0).reverse()].join("L")}Z` : "M0 0H1";
}

/** Starting one clip stops the last. */
let sounding: HTMLAudioElement | undefined;

function Player({ sample, color, onPlaying }: { sample: Sample; color: string; onPlaying(playing: boolean): void }) {
  const ref = useRef<HTMLAudioElement>(null);
  const url = fileUrl(sample.list, sample.index, sample.address.sample);
  const { data: clip, error } = useQuery("media.clip", sample.address, { refreshOn: () => 0 });
  const [playing, setPlaying] = useState(false);
  const [time, setTime] = useState(0);
  const [duration, setDuration] = useState(0);
  const [undecodable, setUndecodable] = useState<string>();
  const path = useMemo(() => outline(clip?.peaks ?? []), [clip]);
  useEffect(() => {
    setPlaying(false);
    setTime(0);
  }, [url]);
  useEffect(() => {
    let frame = 0;
    const follow = () => {
      setTime(ref.current?.currentTime ?? 0);
      frame = requestAnimationFrame(follow);
    };
    if (!playing) return;
    follow();
    onPlaying(true);
    return () => {
      cancelAnimationFrame(frame);
      onPlaying(false);
    };
  }, [playing]);

  if (error || undecodable === url) return <Fault cause={error ?? "The browser cannot play this clip."} />;
  const seconds = clip?.seconds || duration;
  const played = `${Math.min((100 * time) / seconds || 0, 100)}%`;
  const facts = [
    seconds > 0 && `${time > 0 ? `${formatDuration(time)} of ` : ""}${formatDuration(seconds)}`,
    clip?.rate && `${formatNumber(clip.rate / 1000)} kHz`,
    clip?.channels && (["mono", "stereo"][clip.channels - 1] ?? `${clip.channels} channels`),
  ];
  const wave = (style: Record<string, string>) => (
    <svg viewBox="0 -1050 1 2100" preserveAspectRatio="none" aria-hidden="true" style={style}>
      <path d={path} />
    </svg>
  );
  return (
    <>
      <div class="media-clip">
        <Button
          icon={playing ? Pause : Play}
          title={playing ? "Pause the clip" : "Play the clip"}
          // A failure to play also reaches onError.
          onClick={() => (playing ? ref.current?.pause() : ref.current?.play().catch(() => {}))}
        />
        <div class="media-wave" style={{ color, "--played": time > 0 ? played : "-2px" }}>
          {wave({ opacity: "0.55" })}
          {wave({ clipPath: `inset(0 calc(100% - ${played}) 0 0)` })}
          <span class="media-facts muted number">{facts.filter(Boolean).join(" · ")}</span>
          <input
            type="range"
            aria-label="Position"
            max={seconds}
            step={seconds / 200 || 1}
            value={time}
            onInput={({ currentTarget }) => {
              if (ref.current) ref.current.currentTime = currentTarget.valueAsNumber;
              setTime(currentTarget.valueAsNumber);
            }}
          />
        </div>
      </div>
      {clip?.label && (
        <p class="media-label ellipsis" title={clip.label}>
          {clip.label}
        </p>
      )}
      {/* biome-ignore lint/a11y/useMediaCaption: logs have no captions */}
      <audio
        ref={ref}
        src={url}
        preload={clip && !clip.seconds ? "metadata" : "none"}
        onPlay={({ currentTarget }) => {
          if (sounding !== currentTarget) sounding?.pause();
          sounding = currentTarget;
          setPlaying(true);
        }}
        onPause={({ currentTarget }) => {
          setPlaying(false);
          setTime(currentTarget.ended ? 0 : currentTarget.currentTime);
        }}
        onDurationChange={({ currentTarget: { duration } }) => setDuration(Number.isFinite(duration) ? duration : 0)}
        onError={() => setUndecodable(url)}
      />
    </>
  );
}

/** While a clip plays, its tile takes no new steps: they would cut it off. */
function AudioTile({ list, ...props }: Omit<SampleProps, "children">) {
  const [held, setHeld] = useState<Listing>();
  return (
    <SampleAtStep {...props} list={held ?? list}>
      {(sample) => (
        <Player
          sample={sample}
          color={runColor(props.place.run.name)}
          onPlaying={(playing) => setHeld(playing ? list : undefined)}
        />
      )}
    </SampleAtStep>
  );
}

export function AudioCard({ card, expanded }: CardProps) {
  const { steps, tiles, listOf } = useSamples(card, { least: { width: 240, height: 60 }, aspect: 5 });
  return (
    <CardFrame card={card} expanded={expanded}>
      <Tiles {...tiles}>{(place) => <AudioTile card={card} place={place} list={listOf(place)} steps={steps} />}</Tiles>
      <StepBar card={card} steps={steps} />
    </CardFrame>
  );
}
