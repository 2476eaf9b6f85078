import { useEffect, useState } from "preact/hooks";

export interface Resource<T> {
  data: T | undefined;
  error: Error | undefined;
  /** Loads again, and keeps the data on show meanwhile. */
  reload: () => void;
}

/** Loads whenever deps change, and every refreshMs while the page is visible. */
export function useLoad<T>(load: () => Promise<T>, deps: unknown[], refreshMs?: number): Resource<T> {
  const [state, setState] = useState<{ data?: T; error?: Error }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((n) => n + 1);

  useEffect(() => {
    let current = true;
    load().then(
      (data) => current && setState({ data }),
      (error: Error) => current && setState(({ data }) => ({ data, error })),
    );
    return () => void (current = false);
  }, [...deps, round]);

  // The wait starts at each answer, so that slow requests never pile up.
  useEffect(() => {
    if (!refreshMs || (state.data === undefined && !state.error)) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, refreshMs);
    return () => clearInterval(timer);
  }, [state, refreshMs]);

  return { data: state.data, error: state.error, reload };
}

export interface Action {
  /** Does nothing while earlier work still runs. */
  run: (work: () => Promise<unknown>) => Promise<void>;
  busy: boolean;
  error: Error | undefined;
}

/** Tracks the work that a button or form starts. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  async function run(work: () => Promise<unknown>) {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    }
  }
  return { run, busy: state.busy, error: state.error };
}
