import { get } from "./api";
import { dateTime } from "./format";
import { useLoad } from "./hooks";

interface Stall {
  part: string;
  since: string;
  effect: string;
  /** Only admins get it. */
  advice: string | null;
}

/** Says on every page which work has stalled, since what the page shows may then be out of date. */
export function StallBanner() {
  const status = useLoad(() => get<{ stalls: Stall[] }>("/status"), [], 10_000);
  return (
    <div role="status">
      {status.data?.stalls.map(({ part, since, effect, advice }) => (
        <div key={part} class="note warn banner stack close">
          <p>
            <strong>{effect}</strong> This began on {dateTime(since)}. pricetide keeps trying, and catches up by itself.
          </p>
          {advice && <p class="small">{advice}</p>}
        </div>
      ))}
    </div>
  );
}
