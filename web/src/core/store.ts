/** A value that others can watch. */
export class Store<Value extends object> {
  private readonly watchers = new Set<(value: Value, before: Value) => void>();

  constructor(public value: Readonly<Value>) {}

  /** Changes the named fields, and keeps the rest. */
  set(change: Partial<Value>): void {
    this.replace({ ...this.value, ...change });
  }

  replace(value: Value): void {
    const before = this.value;
    this.value = value;
    for (const watcher of [...this.watchers]) if (this.watchers.has(watcher)) watcher(this.value, before);
  }

  /** Calls `watcher` after each change, until the signal aborts. */
  watch(watcher: (value: Value, before: Value) => void, signal?: AbortSignal): void {
    this.watchers.add(watcher);
    signal?.addEventListener("abort", () => this.watchers.delete(watcher));
  }
}
