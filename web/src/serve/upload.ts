// Sending files as a job. Its progress comes back from the server, like that of any job.
import { createJob, deleteJob, putFile, Refusal } from "./api";
import type { Picked } from "./files";

const AT_ONCE = 4; // a browser opens six connections, and the page must still poll and cancel
const underWay = new Map<string, AbortController>();

function nameOf(picked: Picked[]): string {
  const tops = [...new Set(picked.map(([path]) => path.split("/")[0]))].sort();
  return tops.slice(0, 2).join(", ") + (tops.length > 2 ? `, … (${tops.length})` : "");
}

export async function upload(picked: Picked[], onCreated: () => void): Promise<void> {
  if (!picked.length) throw new Refusal("no_files");
  const bytes = picked.reduce((sum, [, file]) => sum + file.size, 0);
  const { id } = await createJob({ name: nameOf(picked), files: picked.length, bytes });
  const stop = new AbortController();
  const queue = picked.values();
  underWay.set(id, stop);
  onCreated();
  const send = async () => {
    for (const [path, file] of queue) await putFile(id, path, file, stop.signal);
  };
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, send));
  } catch (error) {
    if (stop.signal.aborted) return;
    await cancel(id).catch(() => undefined);
    throw error instanceof Refusal && error.code === "unreachable" ? new Refusal("broken_upload") : error;
  } finally {
    underWay.delete(id);
  }
}

/** Ends a job in any state. */
export function cancel(id: string): Promise<void> {
  underWay.get(id)?.abort();
  return deleteJob(id);
}

addEventListener("beforeunload", (event) => {
  if (underWay.size) event.preventDefault();
});
addEventListener("pagehide", () => {
  for (const id of underWay.keys()) cancel(id).catch(() => undefined);
});
