import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me } from "./types";

export interface Session {
  me: Me;
  /** Reads the account again, after it was changed or deleted. */
  refresh: () => void;
}

export const SessionContext = createContext<Session | null>(null);

/** For pages, which are only shown to someone signed in. */
export function useSession(): Session {
  return useContext(SessionContext)!;
}
