const [width, height, inset] = [120, 36, 3];

/** Daily closes as steps. A null is a gap. */
export function Sparkline({ closes = [] }: { closes: (number | null)[] | undefined }) {
  const known = closes.filter((close) => close !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const x = (day: number) => inset + (day * (width - 2 * inset)) / closes.length;
  const y = (close: number) => (high === low ? height / 2 : inset + ((high - close) / (high - low)) * (height - 2 * inset));
  const steps = closes.map((close, i) => (close === null ? "" : `${closes[i - 1] == null ? `M${x(i)} ` : "V"}${y(close)}H${x(i + 1)}`));
  return (
    <svg class="sparkline" viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
      <path class="line" d={steps.join("")} />
    </svg>
  );
}
