import { Page } from "../ui";

export function ItemPage(_: { id: string }) {
  return <Page title="Item" />;
}
