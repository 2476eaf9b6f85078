import { useEffect, useState } from "preact/hooks";

/** Gives the address's fragment, such as "/items/42", as it changes. */
export function useFragment(): string {
  const [fragment, setFragment] = useState(location.hash.slice(1));
  useEffect(() => {
    const update = () => setFragment(location.hash.slice(1));
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return fragment;
}

export function navigate(path: string) {
  location.hash = path;
}
