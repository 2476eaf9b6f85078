import { Page } from "../ui";

export function StoresPage() {
  return <Page title="Stores" />;
}
