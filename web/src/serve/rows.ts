// The list of jobs. A row is rebuilt only when its state changes, so that polling disturbs no click or selection.
import { fill, h } from "../core/dom";
import { bytes, count } from "../core/format";
import { preferences } from "../core/preferences";
import { type Job, reportAddress } from "./api";
import { say } from "./words";

export function isActive(job: Job): boolean {
  return job.state !== "done" && job.state !== "failed";
}

export function statusOf(job: Job): Job["state"] | "partial" {
  return job.state === "done" && job.partial ? "partial" : job.state;
}

/** A share of null is a step whose length is unknown. */
function progressOf({ state, upload, progress }: Job): [text: string, share: number | null] {
  if (state === "uploading" && upload) {
    const sizes = [upload.bytes_received, upload.bytes].map(bytes);
    const files = [upload.files_received, upload.files].map(count);
    return [say("sent", ...sizes, ...files), upload.bytes_received / Math.max(upload.bytes, 1)];
  }
  const { pass, ranks, ranks_done: done } = progress;
  if (state === "queued") return [say("waiting"), 0];
  if (!pass) return [say("finding"), null];
  return done < ranks
    ? [say("reading", pass, count(done), count(ranks)), done / ranks]
    : [say("combining", pass), null];
}

function actionsOf(job: Job, onEnd: (job: Job) => void): HTMLElement {
  const about = (key: string) => ({ "data-key": `${key} ${job.id}`, "aria-describedby": `name-${job.id}` });
  const href = reportAddress(job.id);
  return h(
    "div",
    { class: "actions" },
    job.state === "done" && [
      h("a", { class: "open", href, target: "_blank", rel: "noopener", ...about("open") }, say("open")),
      h("a", { class: "save", href, download: "report.html", ...about("save") }, say("save")),
    ],
    h(
      "button",
      { class: isActive(job) ? "end" : "end quiet", onclick: () => onEnd(job), ...about("end") },
      say(isActive(job) ? "cancel" : "remove"),
    ),
  );
}

function bodyOf(job: Job) {
  const messages = h("pre", { tabindex: 0 }, job.messages.trimEnd());
  if (isActive(job))
    return [
      h("div", { class: "meter", role: "progressbar", "aria-labelledby": `name-${job.id}` }, h("div")),
      h("p", { class: "step muted small" }),
    ];
  if (job.state === "failed") return messages;
  return [
    job.partial && h("p", { class: "muted small" }, say("leftOut")),
    job.messages !== "" && h("details", null, h("summary", { class: "muted small" }, say("messages")), messages),
  ];
}

function updateRow(row: HTMLElement, job: Job, onEnd: (job: Job) => void): void {
  const status = statusOf(job);
  if (row.dataset.status !== status || row.dataset.language !== preferences.value.language) {
    Object.assign(row.dataset, { status, language: preferences.value.language });
    const name = h("h3", { id: `name-${job.id}` }, job.name);
    fill(row, h("span", { class: "status" }, say(status)), name, actionsOf(job, onEnd), bodyOf(job));
  }
  const [meter, step] = [row.querySelector<HTMLElement>(".meter"), row.querySelector(".step")];
  if (!meter || !step) return;
  const [text, share] = progressOf(job);
  if (step.textContent !== text) step.textContent = text;
  meter.setAttribute("aria-valuetext", text);
  meter.style.setProperty("--share", String(share ?? 1));
  if (share === null) meter.removeAttribute("aria-valuenow");
  else meter.setAttribute("aria-valuenow", (share * 100).toFixed(0));
}

/** `jobs` has the oldest first, and the list the newest. */
export function updateRows(list: HTMLElement, jobs: Job[], onEnd: (job: Job) => void): void {
  const rows = new Map([...list.querySelectorAll("li")].map((row) => [row.dataset.id, row]));
  for (const job of jobs) {
    const row = rows.get(job.id) ?? list.insertBefore(h("li", { class: "job", "data-id": job.id }), list.firstChild);
    rows.delete(job.id);
    updateRow(row, job, onEnd);
  }
  for (const row of rows.values()) row.remove();
}
