// Calling `msprof-cluster serve`, with the token in this page's address.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** Whether this page is a job's report on the server, rather than a file. */
export function served(): boolean {
  return location.protocol === "http:" && /^\/v1\/jobs\/[0-9a-f]+\/report$/.test(location.pathname);
}

export function call(url: string, options: RequestInit = {}): Promise<Response> {
  return fetch(url, { ...options, headers: { Authorization: `Bearer ${encodeURIComponent(token)}` } });
}

/** For a link, which cannot carry a header. */
export function withToken(path: string): string {
  return `${path}?token=${encodeURIComponent(token)}`;
}

/** The body of a refusal is {error: {code, message}}. */
export function fetchTimeline(parameters: Record<string, string | number>, signal?: AbortSignal): Promise<Response> {
  const query = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
  return call(`timeline?${query.toString()}`, { signal: signal ?? null });
}
