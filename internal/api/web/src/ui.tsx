import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { capitalized } from "./format";
import type { Action, Resource } from "./hooks";

interface Parent {
  children?: ComponentChildren;
}

/** A page's heading and body. It also names the browser's tab. */
export function Page({ title, actions, children }: Parent & { title: string; actions?: ComponentChildren }) {
  useEffect(() => void (document.title = `${title} · pricetide`), [title]);
  return (
    <div class="stack">
      <header class="row spread">
        <h1>{title}</h1>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function ErrorNote({ error }: { error: Error | undefined }) {
  return error ? (
    <p class="note bad" role="alert">
      {capitalized(error.message)}
    </p>
  ) : null;
}

/** Shows a resource once it has arrived, and its error with a way to try again. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  return (
    <>
      {from.error && (
        <p class="note bad row spread" role="alert">
          {capitalized(from.error.message)}
          <button onClick={from.reload}>Try again</button>
        </p>
      )}
      {from.data !== undefined && children(from.data)}
      {from.data === undefined && !from.error && (
        <p class="loading" role="status">
          Loading…
        </p>
      )}
    </>
  );
}

/** Stands in for an empty list. Its children say what to do next. */
export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export type Tone = "good" | "warn" | "bad" | "plain";

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Field({ label, hint, children }: Parent & { label: string; hint?: string }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** Gives a form's named field as text; an unticked box is empty. */
export type Fields = (name: string) => string;

/** A form that runs submit as its action, and shows the error. */
export function Form(
  props: Parent & { action: Action; class?: string; submit: (field: Fields, form: HTMLFormElement) => Promise<unknown> },
) {
  function onSubmit(event: Event) {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const data = new FormData(form);
    void props.action.run(() => props.submit((name) => String(data.get(name) ?? ""), form));
  }
  return (
    <form class={props.class ?? "stack"} onSubmit={onSubmit} aria-busy={props.action.busy}>
      {props.children}
      <ErrorNote error={props.action.error} />
    </form>
  );
}

/** One choice among a few, as a row of buttons. */
export function Segments<T extends string | number>(props: {
  label: string;
  options: readonly (readonly [value: T, name: string])[];
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <div class="segments" role="group" aria-label={props.label}>
      {props.options.map(([value, name]) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {name}
        </button>
      ))}
    </div>
  );
}
