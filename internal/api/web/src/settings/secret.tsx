/** Shows a secret that the API gives only once. */
export function Secret({ name, value }: { name: string; value: string | undefined }) {
  return value ? (
    <p class="note good" role="status">
      Copy this {name} now. It is not shown again.
      <code class="secret">{value}</code>
    </p>
  ) : null;
}
