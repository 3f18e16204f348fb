// Writes the page into the Python package. The result is committed, so that users need no Node.
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "../simulator/_workbench/static";
const { metafile } = await build({
  entryPoints: { page: "src/main.tsx", style: "src/style.css" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
  metafile: true,
  outdir,
});
for (const file of ["index.html", "icon.svg"]) await copyFile(`src/${file}`, `${outdir}/${file}`);

const folders = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [];
for (const folder of [...new Set(folders)].sort()) {
  const licence = (await readdir(folder)).find((file) => file.startsWith("LICENSE"));
  notices.push(`${folder.replace("node_modules/", "")}\n\n${await readFile(`${folder}/${licence}`, "utf8")}`);
}
await writeFile(`${outdir}/licences.txt`, notices.join("\n\n"));
