// The server's jobs. docs/serve.md describes the routes.
import { call, withToken } from "./client";

export interface Job {
  id: string;
  name: string;
  state: "uploading" | "queued" | "running" | "done" | "failed";
  upload: { files: number; bytes: number; files_received: number; bytes_received: number } | null;
  progress: { pass: number; ranks: number; ranks_done: number };
  partial: boolean;
  messages: string;
}

export interface Listing {
  jobs: Job[];
  roots: string[];
  max_upload: number;
  max_jobs: number;
  expire_s: number;
}

/** `code` is the server's, or "unreachable". */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message = "",
  ) {
    super(message);
  }
}

async function ask(path: string, options?: RequestInit): Promise<Response> {
  const response = await call(`/v1/jobs${path}`, options).catch(() => null);
  if (response?.ok) return response;
  const body = (await response?.json().catch(() => null)) as { error?: { code: string; message: string } } | null;
  throw new Refusal(body?.error?.code ?? "unreachable", body?.error?.message);
}

export async function listJobs(): Promise<Listing> {
  return (await (await ask("")).json()) as Listing;
}

export async function createJob(order: { path: string } | { name: string; files: number; bytes: number }) {
  return (await (await ask("", { method: "POST", body: JSON.stringify(order) })).json()) as Job;
}

export async function putFile(id: string, path: string, file: File, signal: AbortSignal): Promise<void> {
  const name = path.split("/").map(encodeURIComponent).join("/");
  await (await ask(`/${id}/files/${name}`, { method: "PUT", body: file, signal })).arrayBuffer();
}

/** It goes out even if the page is closing. */
export async function deleteJob(id: string): Promise<void> {
  await ask(`/${id}`, { method: "DELETE", keepalive: true });
}

export function reportAddress(id: string): string {
  return withToken(`/v1/jobs/${id}/report`);
}
