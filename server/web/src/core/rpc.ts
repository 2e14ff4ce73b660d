import { signal } from "@preact/signals";
import type { Files, Methods } from "./wire";

/** Go reads a parameter that is missing or null as its zero value. */
type Loose<T> = T extends readonly (infer Item)[]
  ? readonly Loose<Item>[]
  : T extends object
    ? { [Key in keyof T]?: Loose<T[Key]> | null }
    : T;

export type Method = keyof Methods;
export type Params<M extends Method> = Loose<Methods[M]["params"]>;
export type Result<M extends Method> = Methods[M]["result"];
export type FileParams<F extends keyof Files> = Loose<Files[F]>;

export type Connection = "connecting" | "live" | "lost" | "denied" | "offline";

/** "offline" is a saved report, which has no server. */
export const connection = signal<Connection>("connecting");

/** Counts the connections after the first, so that what failed with the last one is asked again. */
export const reconnections = signal(0);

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
export async function call<M extends Method>(method: M, params?: Params<M>, signal?: AbortSignal): Promise<Result<M>> {
  return (await send({ method, params: params ?? {}, signal })).result as Result<M>;
}

/** Returns a signed URL for one of the server's files. */
export function fileLink<F extends keyof Files>(name: F, params: FileParams<F>): Promise<string> {
  return call("board.link", { name, params });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
