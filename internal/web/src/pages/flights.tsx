import { Page } from "../ui";

export function FlightsPage() {
  return <Page title="Flights" />;
}
