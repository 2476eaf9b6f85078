// The API's replies that several pages share. /openapi.json describes every field.

export interface Me {
  user_id: string;
  name: string;
  admin: boolean;
  time_zone: string;
  quiet_hours: { from: string; to: string } | null;
  hourly: boolean;
}

export type CheckStatus = "priced" | "unchanged" | "no_price" | "blocked" | "disallowed" | "gone" | "ambiguous" | "error";

export interface Item {
  item_id: string;
  store: string;
  sku: string | null;
  url: string | null;
  title: string | null;
  current_price: number | null;
  currency: string | null;
  list_price: number | null;
  coupon_price: number | null;
  in_stock: boolean | null;
  seller: string | null;
  price_since: string | null;
  confirmed: boolean;
  checked_at: string | null;
  check_status: CheckStatus | null;
  check_cause: string | null;
}

export interface Watch extends Item {
  watch_id: string;
  status: "active" | "paused" | "expired";
  target_price: number | null;
  target_currency: string | null;
  back_in_stock: boolean;
  paused: boolean;
  created_at: string;
}

export interface Day {
  day: string;
  open: number;
  low: number;
  high: number;
  close: number;
  currency: string;
}

export interface Change {
  observed_at: string;
  price: number | null;
  currency: string;
  in_stock: boolean | null;
}
