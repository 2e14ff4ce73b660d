import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { boardVersion, pageVisible } from "./board";
import { ConnectionLost, type Method, messageOf, type Params, type Result, reconnections, send } from "./rpc";

export interface QueryState<T> {
  /** The latest result. It stays while the next is on its way. */
  data?: T;
  error?: string;
  /** Set until the current parameters have an answer. */
  loading: boolean;
}

export interface QueryOptions {
  /** Ask again when this function's value changes; it may read signals. The default is the board's version. */
  refreshOn?: () => unknown;
  /** Also ask again this many milliseconds after each answer. */
  pollMs?: number;
  /** The least time between an answer and the next refresh. */
  restMs?: number;
}

/** One request that is kept current. It is never in flight twice, so a slow link lowers the rate and builds no queue. */
class Query<T> {
  readonly state = signal<QueryState<T>>({ loading: true });
  private request?: { method: string; params: unknown; key: string };
  private options: QueryOptions = {};
  private tag?: string;
  private running?: AbortController;
  private timer?: number;
  private outdated = false;
  private unwatch?: () => void;

  /** Null parameters pause the query and keep its result. */
  set(method: string, params: unknown, options: QueryOptions = {}): void {
    const key = params === null ? undefined : method + JSON.stringify(params);
    const same = key === this.request?.key && options.pollMs === this.options.pollMs;
    this.options = options;
    if (same) return;
    this.stop();
    if (key === undefined) return;
    this.request = { method, params, key };
    this.state.value = { ...this.state.peek(), loading: true };
    const trigger = computed(() => (this.options.refreshOn ?? (() => boardVersion.value))());
    this.unwatch = effect(() => {
      void [trigger.value, reconnections.value];
      this.outdated = true;
      if (pageVisible.value) untracked(() => void this.run());
    });
  }

  stop(): void {
    this.unwatch?.();
    this.running?.abort();
    clearTimeout(this.timer);
    this.request = this.running = this.unwatch = undefined;
  }

  private async run(): Promise<void> {
    if (this.running || !this.request || !pageVisible.peek()) return;
    clearTimeout(this.timer);
    const { method, params } = this.request;
    const running = new AbortController();
    const started = performance.now();
    this.running = running;
    this.outdated = false;
    try {
      const answer = await send({ method, params, known: this.tag, signal: running.signal });
      if (running.signal.aborted) return;
      const { data, loading, error } = this.state.peek();
      this.tag = answer.tag;
      if ("result" in answer || loading || error) {
        this.state.value = { data: "result" in answer ? (answer.result as T) : data, loading: false };
      }
    } catch (error) {
      if (running.signal.aborted) return;
      this.tag = undefined;
      if (!(error instanceof ConnectionLost)) this.state.value = { error: messageOf(error), loading: false };
    }
    // Resting as long as the request took leaves the training job most of the machine.
    const rest = Math.min(Math.max(performance.now() - started, this.options.restMs ?? 0), 5000);
    this.timer = window.setTimeout(() => {
      this.running = undefined;
      if (this.outdated) void this.run();
      else if (this.options.pollMs) this.timer = window.setTimeout(() => void this.run(), this.options.pollMs);
    }, rest);
  }
}

/** Calls a method, and again whenever the board or the parameters change. Null parameters ask for nothing. */
export function useQuery<M extends Method>(
  method: M,
  params: Params<M> | null,
  options?: QueryOptions,
): QueryState<Result<M>> {
  const query = useMemo(() => new Query<Result<M>>(), []);
  useLayoutEffect(() => query.set(method, params, options)); // The request need not wait for the frame to be painted.
  useEffect(() => () => query.stop(), [query]);
  return query.state.value;
}

/** A query shared by several components. It runs while something reads its signal. */
export function sharedQuery<M extends Method>(
  method: M,
  params: () => Params<M> | null,
  options?: QueryOptions,
): ReadonlySignal<QueryState<Result<M>>> {
  const query = new Query<Result<M>>();
  let stop: (() => void) | undefined;
  let watched = false;
  const sync = () => {
    if (watched && !stop) {
      stop = effect(() => {
        const current = params();
        untracked(() => query.set(method, current, options));
      });
    } else if (!watched && stop) {
      stop();
      stop = undefined;
      query.stop();
    }
  };
  const mark = (value: boolean) => () => {
    watched = value;
    queueMicrotask(sync);
  };
  return computed(() => query.state.value, { watched: mark(true), unwatched: mark(false) });
}
