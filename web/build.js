// Usage: node build.js FOLDER
// Bundles each src/NAME/main.ts, with the styles that it imports, into one self-contained FOLDER/NAME.html.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

const web = fileURLToPath(new URL(".", import.meta.url));
const folder = process.argv[2] ?? join(web, "dist");

// A page is passed on as a file, so it carries the notices of what is in it.
function notices(inputs) {
  const packages = new Set(inputs.map((path) => /^.*node_modules\/[^/]+/.exec(path)?.[0]).filter(Boolean));
  return [...packages].sort().map((path) => {
    const { name, version, license } = JSON.parse(readFileSync(join(web, path, "package.json"), "utf8"));
    const files = readdirSync(join(web, path)).filter((file) => /^(licen[cs]e(\.\w+)?|notice)$/i.test(file));
    const texts = files.sort().map((file) => readFileSync(join(web, path, file), "utf8"));
    return [`${name} ${version} (${license})`, ...texts].join("\n").replace(/--!?>|<!--/g, "");
  });
}

function bundle(name) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: web,
    entryPoints: [`src/${name}/main.ts`],
    outdir: "out",
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    charset: "utf8",
    legalComments: "none",
    target: ["chrome99", "firefox101", "safari16"],
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const output = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix))?.text ?? "";
  const script = output(".js");
  if (/<\/script|<!--/i.test(script)) throw new Error(`${name}: the script would end its own element`);
  const parts = {
    script,
    style: output(".css"),
    hash: createHash("sha256").update(script).digest("base64"),
    notices: notices(Object.keys(metafile.inputs)).join("\n\n"),
  };
  return readFileSync(join(web, "page.html"), "utf8").replace(/@@(\w+)@@/g, (_, part) => parts[part]);
}

mkdirSync(folder, { recursive: true });
for (const name of readdirSync(join(web, "src")))
  if (existsSync(join(web, "src", name, "main.ts"))) writeFileSync(join(folder, `${name}.html`), bundle(name));
