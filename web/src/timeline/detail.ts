// Asking the server for more detail once the view has come to rest.
import type { Stage } from "./stage";

const REST_MS = 150;

export class DetailLoader {
  private request = new AbortController();
  private asked = "";
  isLoading = false;
  problem?: string;

  constructor(
    private readonly stage: Stage,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.request.abort());
  }

  /** Call it whenever the view or the ranks may have changed. A request that fails is not repeated. */
  follow(): void {
    const { view, ranks } = this.stage.scene;
    const key = [view.start, view.end, ranks.map(({ rank }) => rank)].join();
    if (key === this.asked) return;
    this.asked = key;
    this.request.abort();
    const { signal } = (this.request = new AbortController());
    const wanting = ranks.filter((rank) => rank.wantsDetail(view));
    this.isLoading = wanting.length > 0;
    this.problem = undefined;
    const load = async () => {
      try {
        if (!signal.aborted) await Promise.all(wanting.map((rank) => rank.loadDetail(view, signal)));
      } catch (error) {
        if (!signal.aborted) this.problem = (error as Error).message;
      }
      if (signal.aborted) return;
      this.isLoading = false;
      this.stage.change({});
    };
    if (this.isLoading) setTimeout(() => void load(), REST_MS);
  }
}
