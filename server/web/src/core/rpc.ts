import { signal } from "@preact/signals";

export type Connection = "connecting" | "live" | "lost" | "denied" | "offline";

/** "offline" is a saved report, which has no server. */
export const connection = signal<Connection>("connecting");

/** Counts the connections made, so that what failed with the last one is asked again. */
export const connectionCount = signal(0);

export interface Request {
  method: string;
  params: unknown;
  /** The tag of the result at hand. If it still holds, the answer has no result. */
  known?: string;
  signal?: AbortSignal;
}

export interface Answer {
  tag?: string;
  result?: unknown;
}

export type Transport = (request: Request) => Promise<Answer>;

/** The server refused a request; the message is for the user. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export class ConnectionLost extends Error {
  constructor() {
    super("The connection to the server was lost.");
  }
}

let transport: Transport = () => Promise.reject(new ConnectionLost());

export function setTransport(next: Transport): void {
  transport = next;
}

export function send(request: Request): Promise<Answer> {
  return transport(request);
}

/** Calls a method of the server on this page's board. */
export async function call<T>(method: string, params: unknown = {}, signal?: AbortSignal): Promise<T> {
  return (await send({ method, params, signal })).result as T;
}

/** Returns a signed URL for one of the server's files. */
export function fileLink(name: string, params: unknown): Promise<string> {
  return call<string>("board.link", { name, params });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
