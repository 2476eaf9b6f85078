import { Page } from "../ui";

export function FlightPage(_: { id: string }) {
  return <Page title="Flight" />;
}
