// Bundles the page into dist. Each tab is a chunk of its own, loaded on first use.
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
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

await build({
  ...common,
  entryPoints: { app: "src/main.tsx" },
  outdir: "dist",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
});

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
for (const file of ["index.html", "icon.svg"]) copyFileSync(`src/${file}`, `dist/${file}`);
