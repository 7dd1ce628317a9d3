// serve.html: the server's start page, where analyses are started and followed.
import "../styles/base.css";
import "./serve.css";

import { fill, h } from "../core/dom";
import { preferences } from "../core/preferences";
import { masthead } from "../widgets/masthead";
import { createJob, type Job, type Listing, listJobs, Refusal } from "./api";
import { served } from "./client";
import { droppedFiles, type Picked } from "./files";
import { isActive, statusOf, updateRows } from "./rows";
import { pathCard, uploadCard } from "./sources";
import { cancel, upload } from "./upload";
import { explain, say } from "./words";

const [BUSY_POLL_MS, IDLE_POLL_MS] = [250, 5000];

const header = h("header");
const main = h("main", { class: "stack" });
const alerts = h("div", { role: "alert" });
const news = h("p", { class: "unseen", role: "status" });
const rows = h("ul", { class: "jobs" });
const nothing = h("p", { class: "muted" });

let listing: Listing | null = null;
let outage: Refusal | null = null; // why there is no fresh listing
let refusal = served() ? new Refusal("no_such_job") : null; // the server shows this page in place of a lost report
let timer = 0;
let polls = 0;

const asRefusal = (error: unknown) => (error instanceof Refusal ? error : new Refusal("failed", String(error)));

function drawAlert(): void {
  const shown = outage ?? refusal;
  const onclick = () => {
    refusal = null;
    drawAlert();
    main.querySelector("button")?.focus();
  };
  const sentence = explain(shown?.code ?? "")
    .split("`")
    .map((part, i) => (i % 2 ? h("code", null, part) : part));
  const detail = !outage && shown?.message && h("p", { class: "small", lang: "en" }, shown.message);
  const dismiss = !outage && h("button", { class: "quiet", onclick }, say("dismiss"));
  fill(alerts, shown && h("div", { class: "refusal" }, h("div", null, h("strong", null, sentence), detail), dismiss));
}

function drawRows(): void {
  updateRows(rows, listing?.jobs ?? [], end);
  nothing.hidden = rows.childElementCount > 0;
}

function span(seconds: number): string {
  if (seconds < 120) return say("seconds", seconds);
  return seconds < 7200 ? say("minutes", Math.round(seconds / 60)) : say("hours", Math.round(seconds / 3600));
}

function draw(): void {
  fill(header, masthead(null));
  nothing.textContent = say("noJobs");
  fill(
    main,
    h("div", { class: "welcome" }, h("h1", null, say("title")), h("p", { class: "muted" }, say("lead"))),
    listing && h("div", { class: "sources" }, uploadCard(listing, send), pathCard(listing, analyze)),
    alerts,
    listing &&
      h(
        "section",
        { class: "card" },
        h(
          "div",
          { class: "caption" },
          h("h2", { id: "jobs", tabindex: -1 }, say("jobs")),
          h("p", { class: "muted small" }, say("expiry", span(listing.expire_s))),
        ),
        nothing,
        rows,
      ),
    news,
  );
  drawAlert();
  drawRows();
}

function announce(before: Job[], now: Job[]): void {
  const changed = now.filter((job) => before.find(({ id }) => id === job.id)?.state !== job.state);
  if (changed.length) news.textContent = changed.map((job) => `${job.name}: ${say(statusOf(job))}`).join(". ");
}

async function poll(): Promise<void> {
  clearTimeout(timer);
  const turn = ++polls;
  const answer = await listJobs().catch(asRefusal);
  if (turn !== polls) return;
  const [before, outageBefore] = [listing, outage];
  outage = answer instanceof Refusal ? answer : null;
  if (!(answer instanceof Refusal)) listing = answer;
  if (before && listing) announce(before.jobs, listing.jobs);
  else if (listing) draw();
  if (outage?.code !== outageBefore?.code) drawAlert();
  drawRows();
  if (outage && outage.code !== "unreachable") return; // only another address can help
  timer = window.setTimeout(() => void poll(), !outage && listing?.jobs.some(isActive) ? BUSY_POLL_MS : IDLE_POLL_MS);
}

function attempt(work: Promise<unknown>): void {
  refusal = null;
  drawAlert();
  const fail = (error: unknown) => {
    refusal = asRefusal(error);
    drawAlert();
  };
  void work.catch(fail).then(poll);
}

function send(picked: Picked[] | Promise<Picked[]>): void {
  attempt(Promise.resolve(picked).then((files) => upload(files, () => void poll())));
}

function analyze(path: string): void {
  attempt(createJob({ path }));
}

function end(job: Job): void {
  document.getElementById("jobs")?.focus({ preventScroll: true });
  attempt(cancel(job.id));
}

// The whole window takes a drop, or a near miss would replace the page with the file.
function onDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop" && listing) send(droppedFiles(event.dataTransfer));
}

document.body.append(header, main);
draw();
preferences.watch(draw);
for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag);
void poll();
