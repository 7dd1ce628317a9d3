// Usage: node install.js [--tools]
// Installs the packages of the lock file, unless they are there: those for bundling, or the linters too.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const LEAST_NODE = 18;
const TIMEOUT_MS = 300_000;

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
if (parseInt(process.versions.node) < LEAST_NODE) {
  console.error(`Node.js ${process.versions.node} is too old for the page: it needs ${LEAST_NODE} or later`);
  process.exit(1);
}

const wantsTools = process.argv.includes("--tools");
const stamp = "node_modules/.installed-lock";
const lock = readFileSync("package-lock.json", "utf8");
const isCurrent = existsSync(stamp) && readFileSync(stamp, "utf8") === lock;
if (!isCurrent || (wantsTools && !existsSync("node_modules/typescript"))) {
  const flags = [
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--fetch-retries=1",
    wantsTools ? "--include=dev" : "--omit=dev",
  ];
  const npm = spawnSync("npm", ["ci", "--loglevel=error", ...flags], {
    stdio: ["ignore", "ignore", "inherit"],
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  if (npm.status !== 0) {
    console.error(`npm ci failed${npm.error ? `: ${npm.error.message}` : ""}`);
    process.exit(1);
  }
  writeFileSync(stamp, lock);
}
