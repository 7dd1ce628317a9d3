// What the diagnosis made of a rank.
import { entries } from "./catalog";
import { say } from "./words";

export function roleOf(rank: number): "suspect" | "healthy" | undefined {
  const entry = entries().get(rank);
  return entry?.Finding ? "suspect" : entry?.IsHealthy ? "healthy" : undefined;
}

export function rankLabel(rank: number): string {
  const role = roleOf(rank);
  return role ? say("rankAs", rank, say(role)) : say("rank", rank);
}
