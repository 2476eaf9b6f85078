import { Page } from "../ui";

export function NotificationsPage() {
  return <Page title="Notifications" />;
}
