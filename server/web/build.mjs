// Bundles the page into dist. Each tab but the first is a chunk of its own, loaded on first use.
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  logLevel: "warning",
};
const sources = readdirSync("src", { recursive: true }).sort();

const MAIN = "src/main.ts";
const FIRST_SCREEN = "src/shell/show.tsx";
const code = {
  ...common,
  metafile: true,
  entryPoints: { app: MAIN },
  outdir: "dist",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
};

// esbuild makes a chunk for each set of entry points that share code, which would cut the first screen into twenty
// requests. It stays in one piece if every part that loads later imports all of it.
const trial = await build({ ...code, write: false });
const later = Object.values(trial.metafile.outputs)
  .map(({ entryPoint }) => entryPoint)
  .filter((file) => file && ![MAIN, FIRST_SCREEN, "src/report/open.ts"].includes(file))
  .map((file) => resolve(file));
const keepFirstScreenWhole = {
  name: "keep-first-screen-whole",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.tsx?$/ }, ({ path }) =>
      later.includes(path)
        ? {
            contents: `import ${JSON.stringify(resolve(FIRST_SCREEN))};${readFileSync(path, "utf8")}`,
            loader: "default",
          }
        : undefined,
    ),
};
const { metafile } = await build({ ...code, plugins: [keepFirstScreenWhole] });

// One style sheet: the tokens, then the shared components, then everything else.
const rank = (file) => ["core/", "components/", ""].findIndex((prefix) => file.startsWith(prefix));
const styles = sources.filter((file) => file.endsWith(".css")).sort((a, b) => rank(a) - rank(b));
await build({
  ...common,
  stdin: { contents: styles.map((file) => `@import "./${file}";`).join("\n"), resolveDir: "src", loader: "css" },
  outfile: "dist/app.css",
  loader: { ".svg": "dataurl" },
});

for (const worker of sources.filter((file) => file.endsWith(".worker.ts"))) {
  await build({ ...common, entryPoints: [`src/${worker}`], outfile: `dist/${basename(worker, ".ts")}.js` });
}
copyFileSync("src/icon.svg", "dist/icon.svg");

// Found one by one, the first screen's chunks would each cost a round trip through the Hub.
const needed = new Set(
  Object.keys(metafile.outputs).filter((file) => [MAIN, FIRST_SCREEN].includes(metafile.outputs[file].entryPoint)),
);
for (const file of needed) {
  for (const { path, kind } of metafile.outputs[file].imports) if (kind === "import-statement") needed.add(path);
}
const preloads = [...needed]
  .sort()
  .map((file) => `  <link rel="modulepreload" href="${file.slice("dist/".length)}" />\n  `);
writeFileSync(
  "dist/index.html",
  readFileSync("src/index.html", "utf8").replace("</head>", `${preloads.join("")}</head>`),
);
