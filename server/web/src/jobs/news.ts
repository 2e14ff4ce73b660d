// New outcomes and findings, for the page's title and for notifications.
import { effect, signal } from "@preact/signals";
import { pageVisible } from "../core/board";
import { call } from "../core/rpc";
import { storage } from "../core/storage";
import { tab } from "../core/view";
import type { NewsEvent } from "../core/wire";

const VISIBLE_MS = 5000;
const HIDDEN_MS = 30_000;
const MOST_NOTIFICATIONS = 3;

/** What has come since the user last looked at the Jobs tab. */
export const unseen = signal<readonly NewsEvent[]>([]);

const permitted = () => "Notification" in window && Notification.permission === "granted";
export const notifying = signal(storage.get("notify") === "on" && permitted());

export async function setNotifying(on: boolean): Promise<void> {
  if (on && "Notification" in window) await Notification.requestPermission();
  if (on && !permitted()) {
    throw new Error("The browser allows no notifications here. They need HTTPS or localhost, and your permission.");
  }
  notifying.value = on;
  storage.set("notify", on ? "on" : null);
}

/** The start of the page's title: the count, and the latest bad news. */
export function headline(): string {
  const latest = unseen.value.findLast(({ trouble }) => trouble) ?? unseen.value.at(-1);
  return latest ? `(${unseen.value.length}) ${latest.text.slice(0, 80)} · ` : "";
}

function tell(events: readonly NewsEvent[]): void {
  unseen.value = [...unseen.value, ...events];
  if (!notifying.value || !permitted()) return;
  const texts = events.map(({ text }) => text);
  const few = texts.length > MOST_NOTIFICATIONS ? [`${texts[0]}, and ${texts.length - 1} more`] : texts;
  // With a tag, several open pages raise one notification.
  for (const body of few) new Notification("tbgo", { body, tag: body });
}

/** A hidden page asks only while a job is running or pending. */
export async function followNews(): Promise<void> {
  let after: number | undefined;
  let active = false;
  for (;;) {
    if (pageVisible.value || active) {
      const news = await call("jobs.news", { after }).catch(() => null);
      if (news) {
        [after, active] = [Math.max(news.latest, after ?? 0), news.active];
        if (news.events.length) tell(news.events);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, pageVisible.value || !active ? VISIBLE_MS : HIDDEN_MS));
  }
}

effect(() => {
  if (tab.value === "jobs" && pageVisible.value && unseen.value.length) unseen.value = [];
});
