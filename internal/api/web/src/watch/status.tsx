import { ago, capitalized, money, percent } from "../format";
import type { CheckStatus, Item, Watch } from "../types";
import { Badge } from "../ui";

const failures: Partial<Record<CheckStatus, [label: string, advice: string]>> = {
  no_price: ["No price found", "The page shows no price that could be read. Make sure that the link leads to one product."],
  ambiguous: ["Several prices", "The page shows several prices. Pick a size or colour in the shop, and watch that link."],
  blocked: ["Blocked", "The shop turns away automatic checks. pricetide will try again."],
  disallowed: ["Not allowed", "The shop's robots.txt forbids reading this page."],
  gone: ["Page gone", "The page no longer exists. Look for a new link in the shop."],
  error: ["Check failed", "The last check failed. pricetide will try again."],
};

const failureOf = (item: Item) => (item.check_status ? failures[item.check_status] : undefined);

export const nameOf = (item: Item) => item.title ?? item.url ?? item.sku ?? item.store;

/** Gives the target if it can be compared with the item's price. */
export function comparableTarget(watch: Watch): number | null {
  return !watch.target_currency || watch.target_currency === watch.currency ? watch.target_price : null;
}

export function CheckStatusLine({ watch }: { watch: Watch }) {
  const failure = failureOf(watch);
  return (
    <p class="row small muted">
      <span>
        {watch.store} · {watch.checked_at ? `checked ${ago(watch.checked_at)}` : "not checked yet"}
      </span>
      {watch.status !== "active" && <Badge>{capitalized(watch.status)}</Badge>}
      {watch.in_stock === false && <Badge tone="warn">Sold out</Badge>}
      {failure && <Badge tone="bad">{failure[0]}</Badge>}
    </p>
  );
}

/** Says why the last check failed and what to do, or that the first is still to come. */
export function CheckNote({ watch }: { watch: Watch }) {
  const failure = failureOf(watch);
  if (failure) {
    return (
      <p class="note warn">
        {failure[1]} {watch.check_cause && <small>({watch.check_cause})</small>}
      </p>
    );
  }
  if (watch.current_price !== null || watch.status !== "active") return null;
  return (
    <p class="note" role="status">
      {watch.url ? "Reading the page. The price will appear here." : "Waiting for a first price to be pushed or imported."}
    </p>
  );
}

export function TargetDistance({ watch }: { watch: Watch }) {
  if (watch.target_price === null) return <span class="small muted">Any drop</span>;
  const [price, target] = [watch.current_price, comparableTarget(watch)];
  const named = money(watch.target_price, watch.target_currency ?? watch.currency);
  if (price === null || target === null) return <span class="small muted">Target {named}</span>;
  if (price <= target) return <Badge tone={watch.in_stock === false ? "plain" : "good"}>Target {named} met</Badge>;
  return (
    <span class="small muted">
      Target {named} <Badge>{percent(1 - target / price)} to go</Badge>
    </span>
  );
}
