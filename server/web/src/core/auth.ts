import { signal } from "@preact/signals";
import { storage } from "./storage";

/** The server's token. A change reconnects. */
export const token = signal(takeFromAddress() ?? storage.get("token") ?? "");

function takeFromAddress(): string | undefined {
  const url = new URL(location.href);
  const given = url.searchParams.get("token");
  if (given === null) return undefined;
  storage.set("token", given);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
  return given;
}

export function authHeaders(): Record<string, string> {
  return token.value ? { Authorization: `token ${token.value}` } : {};
}

/** A websocket cannot send headers, so the token travels as a subprotocol. */
export function socketProtocols(): string[] {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.value));
  const encoded = btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return token.value ? ["tbgo", `token.${encoded}`] : ["tbgo"];
}
