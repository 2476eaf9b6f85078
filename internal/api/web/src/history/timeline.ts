// Turns an item's changes and known days into what the chart draws. Nothing here touches the page.

import type { Change, Day, Item } from "../types";

const dayMs = 86_400_000;

export interface Span {
  from: number;
  to: number;
}

export type Priced = Span & { kind: "priced"; price: number };
export type Stretch = Priced | (Span & { kind: "sold_out" | "gap" });

type Standing = Pick<Item, "current_price" | "currency" | "in_stock" | "price_since" | "checked_at" | "check_status">;

const dayOf = (time: string) => Math.floor(Date.parse(time) / dayMs);

/** History is written a moment after the item, so the standing offer may be missing from its end. */
export function lagsBehind(changes: Change[], item: Standing): boolean {
  const last = changes.at(-1);
  return item.price_since !== null && (!last || Date.parse(last.observed_at) < Date.parse(item.price_since));
}

function withStanding(changes: Change[], item: Standing): Change[] {
  if (!item.price_since || !item.currency || !lagsBehind(changes, item)) return changes;
  return [...changes, { observed_at: item.price_since, price: item.current_price, currency: item.currency, in_stock: item.in_stock }];
}

function append(stretches: Stretch[], next: Stretch) {
  const last = stretches.at(-1);
  const priceOf = (stretch: Stretch) => (stretch.kind === "priced" ? stretch.price : null);
  if (last?.kind === next.kind && priceOf(last) === priceOf(next)) last.to = next.to;
  else stretches.push(next);
}

/** Covers the time from the first change until now. A day without a good check, or in another currency, is a gap. */
export function timeline(item: Standing, recorded: Change[], days: Pick<Day, "day">[], now: number): Stretch[] {
  const changes = withStanding(recorded, item);
  const known = new Set([...days.map((row) => dayOf(row.day)), ...changes.map((change) => dayOf(change.observed_at))]);
  if (item.checked_at && (item.check_status === "priced" || item.check_status === "unchanged")) known.add(dayOf(item.checked_at));
  // Today's check may be still to come.
  const today = Math.floor(now / dayMs);
  if (known.has(today - 1)) known.add(today);

  const stretches: Stretch[] = [];
  changes.forEach(({ observed_at, price, currency, in_stock }, i) => {
    const start = Date.parse(observed_at);
    const next = changes[i + 1];
    const end = next ? Date.parse(next.observed_at) : Math.max(now, start + 1);
    if (in_stock === false) return append(stretches, { kind: "sold_out", from: start, to: end });
    for (let from = start; from < end;) {
      const day = Math.floor(from / dayMs);
      const to = Math.min(end, (day + 1) * dayMs);
      const priced = price !== null && currency === item.currency && known.has(day);
      append(stretches, priced ? { kind: "priced", from, to, price } : { kind: "gap", from, to });
      from = to;
    }
  });
  return stretches;
}

/** Keeps the last days before the timeline's end. */
export function lastDays(stretches: Stretch[], days: number): Stretch[] {
  const start = (stretches.at(-1)?.to ?? 0) - days * dayMs;
  return stretches.filter(({ to }) => to > start).map((stretch) => ({ ...stretch, from: Math.max(stretch.from, start) }));
}

export interface Summary {
  low: number;
  high: number;
  /** The median, weighted by time. */
  usual: number;
  /** The share of the time in which it cost less than the given price. */
  cheaper: number;
  days: number;
}

/** Sums up the time in which the item could be bought. Null if there was none. */
export function summarize(stretches: Stretch[], price: number): Summary | null {
  const priced = stretches.filter((stretch) => stretch.kind === "priced").sort((a, b) => a.price - b.price);
  const length = (spans: Span[]) => spans.reduce((sum, { from, to }) => sum + to - from, 0);
  const total = length(priced);
  let passed = 0;
  const middle = priced.find(({ from, to }) => (passed += to - from) >= total / 2);
  if (!middle) return null;
  const cheaper = length(priced.filter((stretch) => stretch.price < price)) / total;
  return { low: priced[0]!.price, high: priced.at(-1)!.price, usual: middle.price, cheaper, days: total / dayMs };
}

export type Verdict = "too_early" | "lowest" | "good" | "usual" | "high";

const daysToJudge = 7;
/** A price this near to the usual one is no news. */
const noise = 0.02;

export function judge(summary: Summary, price: number): Verdict {
  if (summary.days < daysToJudge) return "too_early";
  if (price > summary.usual * (1 + noise)) return "high";
  if (price >= summary.usual * (1 - noise)) return "usual";
  return price <= summary.low ? "lowest" : "good";
}
