import { signal } from "@preact/signals";
import { storage } from "./storage";

// Not a cookie, which other users' ports on this host would receive. The path tells apart servers behind one proxy.
const KEY = `token:${location.pathname}`;

/** The server's token. A change reconnects. */
export const token = signal(storage.get(KEY) ?? "");

/** What became of the single-use ticket that a notebook's frame comes with. */
export const ticket = signal<"none" | "redeeming" | "spent">("none");

export function keepToken(next: string): void {
  storage.set(KEY, next);
  token.value = next;
}

/** Finds the token in whatever the user pasted: itself, or a link that holds it. */
export function tokenIn(pasted: string): string {
  const [, parameter] = /[#?&](token=[^&#\s]+)/.exec(pasted) ?? [];
  return new URLSearchParams(parameter).get("token") ?? pasted.trim();
}

/** Removes a secret from the address bar, and so from the history and from copied links. */
function takeFromAddress(name: string): string | null {
  const url = new URL(location.href);
  const parts = url.hash.slice(1).split("&");
  const inFragment = parts.find((part) => part.startsWith(`${name}=`));
  const secret = new URLSearchParams(inFragment ?? url.search).get(name);
  if (secret === null) return null;
  url.searchParams.delete(name);
  url.hash = parts.filter((part) => part !== inFragment).join("&");
  history.replaceState(null, "", url);
  return secret;
}

async function redeem(given: string): Promise<void> {
  ticket.value = "redeeming";
  try {
    const response = await fetch("auth/ticket", { method: "POST", body: given });
    if (response.ok) keepToken(((await response.json()) as { token: string }).token);
  } finally {
    ticket.value = "spent";
  }
}

function readAddress(): void {
  const [givenToken, givenTicket] = [takeFromAddress("token"), takeFromAddress("ticket")];
  if (givenToken !== null) keepToken(givenToken);
  if (givenTicket !== null) redeem(givenTicket).catch(() => undefined); // The socket reports a lost server.
}

readAddress();
addEventListener("hashchange", readAddress);
// After a restart, one fresh link unlocks every other tab and frame.
addEventListener("storage", (event) => {
  if (event.key?.endsWith(KEY) && event.newValue) token.value = event.newValue;
});

export function authHeaders(): Record<string, string> {
  return token.value ? { Authorization: `token ${token.value}` } : {};
}

/** A websocket cannot send headers, so the token travels as a subprotocol. */
export function socketProtocols(): string[] {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.value));
  const encoded = btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return token.value ? ["tbgo", `token.${encoded}`] : ["tbgo"];
}
