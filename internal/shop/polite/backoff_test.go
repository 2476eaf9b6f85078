package polite

import (
	"net/http"
	"testing"
	"time"
)

func TestBothFormsOfRetryAfterAreWaitedOut(t *testing.T) {
	onBothBackends(t, 1000, func(t *testing.T, first, second *Client) {
		shop := newShop(t, pages{"/p": inTurn(
			withHeader(http.StatusTooManyRequests, "Retry-After", "1"),
			func(w http.ResponseWriter, r *http.Request) {
				now := time.Now().UTC()
				w.Header().Set("Date", now.Format(http.TimeFormat))
				withHeader(http.StatusServiceUnavailable, "Retry-After", now.Add(time.Second).Format(http.TimeFormat))(w, r)
			},
			text("price"),
		)})
		wantBusy(t, get(t, first, shop.URL+"/p"), http.StatusTooManyRequests)
		for get(t, second, shop.URL+"/p") != nil && len(shop.log()) < 4 {
			time.Sleep(20 * time.Millisecond)
		}
		shop.wantPaths(t, "/robots.txt", "/p", "/p", "/p")
		if log := shop.log(); log[2].at.Sub(log[1].at) < time.Second || log[3].at.Sub(log[2].at) < time.Second {
			t.Errorf("requests came at %s, %s and %s", log[1].at, log[2].at, log[3].at)
		}
		if state := stateOf(t, first, shop); state.Strikes != 0 || !state.PausedUntil.IsZero() {
			t.Errorf("after a success: %+v", state)
		}
	})
}

func TestBackOffGrowsOncePerRound(t *testing.T) {
	onBothBackends(t, 1000, func(t *testing.T, client, _ *Client) {
		for _, strikes := range []int{0, 1, 1, 1, 5, 5000} {
			want, before := min(firstPause<<min(strikes, 20), maxPause), time.Now()
			permit := permit{request: slotRequest{store: "shop.example"}, strikes: strikes}
			err := client.limiter.recordOutcome(t.Context(), permit, &http.Response{StatusCode: http.StatusTooManyRequests})
			if until := wantBusy(t, err, http.StatusTooManyRequests); until.Sub(before) < want || time.Until(until) > want {
				t.Errorf("after %d strikes: paused for %s, want %s", strikes, until.Sub(before), want)
			}
			if states, err := client.States(t.Context(), "shop.example"); err != nil || states[0].Strikes != strikes+1 || states[0].PausedUntil.IsZero() {
				t.Errorf("after %d strikes: %+v, %v", strikes, states, err)
			}
		}
	})
}

func TestServerErrorsSlowAStoreEvenBehindARedirect(t *testing.T) {
	onBothBackends(t, 50, func(t *testing.T, client, _ *Client) {
		shop := newShop(t, pages{"/moved": redirect("/p"), "/p": status(http.StatusBadGateway)})
		for range 6 {
			mustGet(t, client, Request{URL: shop.URL + "/moved"})
		}
		mustGet(t, client, Request{URL: shop.URL})
		log := shop.log()
		if gap, want := log[len(log)-1].at.Sub(log[len(log)-2].at), 16*time.Second/50; gap < want {
			t.Errorf("the gap after six errors is %s, want at least %s", gap, want)
		}
		if strikes := stateOf(t, client, shop).Strikes; strikes != 0 {
			t.Errorf("%d strikes after a success", strikes)
		}
	})
}
