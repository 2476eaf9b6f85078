import { Page } from "../ui";

export function WatchesPage() {
  return <Page title="Products" />;
}
