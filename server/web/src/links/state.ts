import { computed, signal } from "@preact/signals";
import { board } from "../core/board";
import { sharedQuery } from "../core/query";
import { call, connection } from "../core/rpc";

export const dialogOpen = signal(false);
const edits = signal(0);
const served = computed(() => board.value !== null && connection.value !== "offline");

// Not on every new point: the server looks at each link's target to answer.
const query = sharedQuery("links.list", () => (served.value ? {} : null), {
  refreshOn: () => [board.value?.runCount, board.value?.problems.length, dialogOpen.value, edits.value].join(),
});

export const linkList = computed(() => (query.value.data?.shown ? query.value.data : undefined));

export async function editLinks(action: "add" | "remove", params: { path?: string; name?: string }) {
  const list = await call(`links.${action}`, params);
  edits.value++;
  return list;
}
