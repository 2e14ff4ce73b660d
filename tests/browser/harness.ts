// Starts the real binary and real browsers. All that a test starts ends with it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import puppeteer, { type Browser, type Frame, type Page } from "puppeteer-core";
import { afterAll, expect, onTestFinished } from "vitest";

export const BINARY = resolve("build/tbgo");
export const TOKEN = "browser-test-token";
export const testdata = (name: string) => resolve("tests/testdata", name);

export type BrowserName = "chromium" | "firefox";
export const BROWSERS: BrowserName[] = ["chromium", "firefox"];

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), "tbgo-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((done) => probe.close(done));
  return port;
}

export interface Server {
  url: string;
  port: number;
  home: string;
  /** Calls an API method by POST. */
  call<T>(method: string, params?: unknown): Promise<T>;
  /** A series from TensorBoard's route, as [wall time, step, value]. */
  scalars(run: string, tag: string): Promise<[number, number, number][]>;
  stop(): Promise<void>;
}

/** Serves a directory and waits until it is loaded. Pass an earlier server's port and home to restart it. */
export async function startServer(logdir: string, options: { flags?: string[]; port?: number; home?: string } = {}) {
  const { flags = [], port = await freePort(), home = scratchDir() } = options;
  const child = spawn(
    BINARY,
    [...(logdir ? ["--logdir", logdir] : []), "--host", "127.0.0.1", "--port", String(port), ...flags],
    {
      env: {
        ...process.env,
        TBGO_TOKEN: TOKEN,
        TBGO_NO_SCHEDULER: "1",
        XDG_CACHE_HOME: home,
        XDG_STATE_HOME: join(home, "state"),
      },
      stdio: "ignore",
    },
  );
  const exited = once(child, "exit");
  const url = `http://127.0.0.1:${port}/`;
  const headers = { Authorization: `token ${TOKEN}` };
  const server: Server = {
    url,
    port,
    home,
    async call(method, params = {}) {
      const response = await fetch(`${url}api/call/${method}`, {
        method: "POST",
        headers,
        body: JSON.stringify(params),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    async scalars(run, tag) {
      const query = new URLSearchParams({ run, tag });
      return (await fetch(`${url}data/plugin/scalars/scalars?${query}`, { headers })).json();
    },
    async stop() {
      child.kill("SIGTERM");
      await exited;
    },
  };
  onTestFinished(server.stop);
  await expect.poll(() => server.call("board.state", { loaded: true })).toBeTruthy();
  return server;
}

function executable(variable: string, names: string[]) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH; install it, or name it in ${variable}`);
  return found;
}

/** Each new window would otherwise start a process for its address bar, which competes with the page. */
const NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI";

const browsers = new Map<BrowserName, Promise<Browser>>();
afterAll(() => Promise.all([...browsers.values()].map(async (browser) => (await browser).close())));

/** One browser of each kind serves a whole test file. */
export function browserOf(name: BrowserName = "chromium") {
  const launch = () =>
    name === "firefox"
      ? puppeteer.launch({ browser: "firefox", executablePath: executable("FIREFOX", ["firefox-esr", "firefox"]) })
      : puppeteer.launch({
          executablePath: executable("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
          args: ["--disable-gpu", "--disable-quic", "--disable-component-update", NO_ADDRESS_BAR].concat(
            process.getuid?.() === 0 ? ["--no-sandbox"] : [],
          ),
        });
  if (!browsers.has(name)) browsers.set(name, launch());
  return browsers.get(name) as Promise<Browser>;
}

interface PageOptions {
  browser?: BrowserName;
  /** The URL's fragment, such as "#graph". */
  view?: string;
  size?: [number, number];
  /** Console errors that the test causes on purpose. Any other fails it. */
  allowErrors?: RegExp;
}

export async function openPage(server: Pick<Server, "url">, options: PageOptions = {}) {
  const [width, height] = options.size ?? [1400, 850];
  const page = await (await browserOf(options.browser)).newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(errors.filter((error) => !options.allowErrors?.test(error))).toEqual([]);
  });
  await page.setViewport({ width, height });
  await page.goto(`${server.url}?token=${TOKEN}${options.view ?? ""}`);
  return page;
}

/** The text of every element that matches. */
export function texts(page: Page | Frame, selector: string) {
  return page.$$eval(selector, (elements) => elements.map((element) => element.textContent?.trim() ?? ""));
}

/** Clicks the button, within `scope`, that has this text or label. */
export async function press(page: Page | Frame, name: string, scope = "body") {
  const button = await page.waitForFunction(
    (name, scope) =>
      [...document.querySelectorAll(`${scope} button`)].find(
        (candidate) => candidate.ariaLabel === name || candidate.textContent?.trim() === name,
      ),
    { polling: 50 },
    name,
    scope,
  );
  await button.evaluate((element) => (element as HTMLElement).click());
}

/** Replaces the text of the input with this label, and presses Enter. */
export async function fill(page: Page, label: string, text: string) {
  const input = await page.waitForSelector(`:is(input, textarea)[aria-label="${label}"]`);
  await input?.evaluate((element) => (element as HTMLInputElement).select());
  await input?.press("Backspace");
  await input?.type(text);
  await input?.press("Enter");
}

/** Picks an option of the select with this label. */
export async function choose(page: Page, label: string, value: string) {
  const select = `select[aria-label="${label}"]`;
  // An option whose text is its value has no value attribute to select by.
  const offers = (selector: string, wanted: string) =>
    [...(document.querySelector<HTMLSelectElement>(selector)?.options ?? [])].some((option) => option.value === wanted);
  await page.waitForFunction(offers, { polling: 50 }, select, value);
  await page.select(select, value);
}

/** The page's next download, as the page made or linked it. */
export async function downloadOf(page: Page, action: () => Promise<unknown>) {
  await page.evaluate(() => {
    Reflect.deleteProperty(window, "savedHref");
    HTMLAnchorElement.prototype.click = function () {
      Reflect.set(window, "savedHref", this.href);
    };
  });
  await action();
  const href = (await (await page.waitForFunction("window.savedHref", { polling: 50 })).jsonValue()) as string;
  if (!href.startsWith("blob:")) return Buffer.from(await (await fetch(href)).arrayBuffer());
  const encoded = await page.evaluate(async (url) => {
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }, href);
  return Buffer.from(encoded, "base64");
}

/** What axe-core rates as serious or critical. */
export async function accessibilityFaults(page: Page) {
  await page.evaluate(readFileSync("node_modules/axe-core/axe.min.js", "utf8"));
  const { violations } = (await page.evaluate("axe.run()")) as import("axe-core").AxeResults;
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
