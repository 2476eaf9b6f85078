import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { dateTime, dayMs, money } from "../format";
import type { Span, Stretch } from "./timeline";

const height = 260;
const minWidth = 200;
const margin = { top: 10, right: 8, bottom: 26 };
const labelCharWidth = 7;
const timeLabelWidth = 130;
const names = { sold_out: "Sold out", gap: "Not checked" };

/** Gives round prices that enclose these, with a little room on both sides. */
function priceTicks(prices: number[]): number[] {
  const least = prices.reduce((a, b) => Math.min(a, b));
  const most = prices.reduce((a, b) => Math.max(a, b));
  const room = Math.max((most - least) / 20, most / 100);
  const [low, high] = [Math.max(0, least - room), most + room];
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function timeFormat({ from, to }: Span): Intl.DateTimeFormatOptions {
  if (to - from < dayMs) return { timeStyle: "short" };
  if (to - from < 7 * dayMs) return { weekday: "short", hour: "numeric" };
  return to - from < 300 * dayMs ? { month: "short", day: "numeric" } : { month: "short", year: "numeric" };
}

/** The chart is drawn at its real width, so that its text keeps its size on a phone. */
function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(minWidth);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(Math.max(minWidth, entry.contentRect.width)));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/** A step chart of one or more stretches. The pointer and the arrow keys pick one to read out. */
export function Chart({ stretches, target, currency }: { stretches: Stretch[]; target: number | null; currency: string | null }) {
  const [frame, width] = useWidth();
  const [picked, setPicked] = useState<number | null>(null);
  const last = stretches.length - 1;
  const index = Math.min(picked ?? last, last);
  const shown = stretches[index]!;
  const span = { from: stretches[0]!.from, to: stretches[last]!.to };

  const prices = [...stretches.flatMap((s) => (s.kind === "priced" ? [s.price] : [])), ...(target === null ? [] : [target])];
  const ticks = prices.length ? priceTicks(prices) : [];
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const left = 10 + labelCharWidth * Math.max(0, ...ticks.map((tick) => tick.toLocaleString().length));
  const [right, bottom] = [width - margin.right, height - margin.bottom];
  const x = (time: number) => left + ((time - span.from) / (span.to - span.from)) * (right - left);
  const y = (price: number) => bottom - ((price - low) / (high - low)) * (bottom - margin.top);
  const band = ({ from, to }: Span) => ({ x: x(from), y: margin.top, width: x(to) - x(from), height: bottom - margin.top });

  const line = stretches.map((s, i) =>
    s.kind === "priced" ? `${stretches[i - 1]?.kind === "priced" ? "V" : `M${x(s.from)} `}${y(s.price)}H${x(s.to)}` : "",
  );
  const area = stretches.map((s) => (s.kind === "priced" ? `M${x(s.from)} ${bottom}V${y(s.price)}H${x(s.to)}V${bottom}Z` : ""));
  const intervals = Math.max(1, Math.min(5, Math.floor((right - left) / timeLabelWidth)));
  const times = Array.from({ length: intervals + 1 }, (_, i) => span.from + (i * (span.to - span.from)) / intervals);
  const labels = times.map((time) => new Date(time).toLocaleString(undefined, timeFormat(span)));

  const value = shown.kind === "priced" ? money(shown.price, currency) : names[shown.kind];
  const period = index === last ? `since ${dateTime(shown.from)}` : `${dateTime(shown.from)} to ${dateTime(shown.to)}`;

  function point(event: PointerEvent) {
    const offset = event.clientX - frame.current!.getBoundingClientRect().left;
    const found = stretches.findIndex(({ to }) => x(to) >= offset);
    setPicked(found < 0 ? last : found);
  }

  function step(event: KeyboardEvent) {
    const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    setPicked(Math.max(0, Math.min(next, last)));
  }

  return (
    <figure class="chart">
      <p class="readout">
        <strong>{value}</strong> <span class="muted small">{period}</span>
      </p>
      <div
        ref={frame}
        role="slider"
        tabIndex={0}
        aria-label="Price history"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${value}, ${period}`}
        onKeyDown={step}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={(event) => event.pointerType === "mouse" && setPicked(null)}
      >
        <svg width={width} height={height} aria-hidden="true">
          <path class="area" d={area.join("")} />
          {stretches.map((s) => s.kind !== "priced" && <rect key={s.from} class={s.kind} {...band(s)} />)}
          {ticks.map((tick) => (
            <g key={tick}>
              <path class="grid" d={`M${left} ${y(tick)}H${right}`} />
              <text x={left - 8} y={y(tick) + 4} text-anchor="end">
                {tick.toLocaleString()}
              </text>
            </g>
          ))}
          {times.map((time, i) => (
            <text key={i} x={x(time)} y={height - 6} text-anchor={i === 0 ? "start" : i === intervals ? "end" : "middle"}>
              {labels[i] !== labels[i - 1] && labels[i]}
            </text>
          ))}
          {picked !== null && <rect class="picked" {...band(shown)} />}
          {target !== null && <path class="target" d={`M${left} ${y(target)}H${right}`} />}
          <path class="line" d={line.join("")} />
          {shown.kind === "priced" && <circle cx={index === last ? right : x((shown.from + shown.to) / 2)} cy={y(shown.price)} r="5" />}
        </svg>
      </div>
      <figcaption class="row small muted">
        <span class="key line">Price in {currency}</span>
        {target !== null && <span class="key target">Target {money(target, currency)}</span>}
        {Object.entries(names).map(([kind, name]) => stretches.some((s) => s.kind === kind) && <span class={`key ${kind}`}>{name}</span>)}
      </figcaption>
    </figure>
  );
}
