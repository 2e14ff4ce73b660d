/** A name that loses its middle where room is short, since runs mostly differ in their last word. */
export function RunName({ text }: { text: string }) {
  const [, start = text, end] = /^(.{4,}?)([ /_=][^ /]{1,9})$/.exec(text) ?? [];
  return (
    <span class="run-words">
      <span class="ellipsis">{start}</span>
      {end}
    </span>
  );
}
