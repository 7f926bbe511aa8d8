// Makes bundle.js, which is committed so that cargo needs no Node.js. With --check it only compares.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const built = await build({ entryPoints: ["src/main.ts"], bundle: true, minify: true, target: "es2022", write: false, metafile: true });
const packages = new Set(Object.keys(built.metafile.inputs).flatMap((path) => path.match(/^node_modules\/([^/]+)/)?.[1] ?? []));
const users = new Map();
for (const name of [...packages].sort()) {
  const licence = readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim();
  users.set(licence, [...(users.get(licence) ?? []), name]);
}
const notices = [...users].map(([licence, names]) => `/*! ${names.join(", ")}\n${licence}\n*/\n`);
const bundle = notices.join("") + built.outputFiles[0].text;
if (!process.argv.includes("--check")) {
  writeFileSync("bundle.js", bundle);
} else if (readFileSync("bundle.js", "utf8") !== bundle) {
  throw new Error("bundle.js is out of date: run `npm run build`");
}
