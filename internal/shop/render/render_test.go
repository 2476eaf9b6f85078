package render

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/shop/polite"
)

// shop is a loopback store that notes what it is asked for.
type shop struct {
	*httptest.Server
	*http.ServeMux
	mu    sync.Mutex
	asked map[string][]time.Time
}

func newShop(t *testing.T) *shop {
	s := &shop{ServeMux: http.NewServeMux(), asked: map[string][]time.Time{}}
	s.serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private")
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.UserAgent(), "pricetide") {
			t.Errorf("%s was requested by %q", r.URL, r.UserAgent())
		}
		s.mu.Lock()
		s.asked[r.URL.Path] = append(s.asked[r.URL.Path], time.Now())
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *shop) serve(path, contentType, body string, header ...string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		fmt.Fprint(w, body)
	})
	if s.Server == nil {
		return ""
	}
	return s.URL + path
}

// page serves a script that can call show, and returns the link.
func (s *shop) page(path, script string) string {
	return s.serve(path, "text/html", `<title>Kettle</title><h1>Kettle</h1><p id=out></p>
		<script>const show = text => out.textContent += text; (async () => {`+script+`})()</script>`)
}

func (s *shop) times(path string) []time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[path]
}

func (s *shop) wantAsked(t *testing.T, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := len(s.times(path)); got != want {
			t.Errorf("%s was requested %d times, want %d", path, got, want)
		}
	}
}

func newBrowser(t *testing.T, opts polite.Options) *Browser {
	b := New(polite.New(opts), os.Getenv("PRICETIDE_FETCH_BROWSER"))
	t.Cleanup(b.Close)
	return b
}

func wantPage(t *testing.T, b *Browser, link string, parts ...string) *polite.Response {
	t.Helper()
	response, err := b.Get(t.Context(), polite.Request{URL: link})
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(string(response.Body), part) {
			t.Errorf("no %q in %s", part, response.Body)
		}
	}
	return response
}

func wantFailure(t *testing.T, b *Browser, link, cause string) error {
	t.Helper()
	_, err := b.Get(t.Context(), polite.Request{URL: link})
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got %v, want %q", link, err, cause)
	}
	return err
}

func TestPages(t *testing.T) {
	b := newBrowser(t, polite.Options{AllowPrivate: true, Rate: 1000})
	for name, test := range map[string]func(*testing.T, *Browser, *shop){
		"scripts":    runsScripts,
		"redirects":  followsRedirects,
		"skipped":    skipsWhatIsUnwantedOrDisallowed,
		"no way out": leavesNoOtherWayOut,
		"isolation":  sharesOnlyFixedAssets,
		"headers":    sendsStoreHeadersToTheStoreAlone,
		"failures":   failsWithTheShopsData,
		"as sent":    runsNoBotCheckOrErrorPage,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, b, newShop(t))
		})
	}
}

func runsScripts(t *testing.T, b *Browser, s *shop) {
	api := newShop(t)
	api.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		_, _ = io.Copy(w, r.Body)
	})
	s.serve("/app.css", "text/css", ".old {text-decoration: line-through} .off {display: none}")
	link := s.serve("/kettle", "text/html; charset=windows-1252", `<link rel=stylesheet href=app.css>
		<noscript>Please enable JavaScript to run this app.</noscript><p id=out></p><b class=old>25</b><b class=off>Sold out</b>
		<script>alert("hello"); setTimeout(async () => {
			const reply = await fetch("`+api.URL+`/graphql", {method: "POST", headers: {"X-Key": "k"}, body: "19,99 `+"\x80"+`"});
			out.textContent = await reply.text() + location.hash;
		}, 200)</script>`, "ETag", `"shell"`)
	response := wantPage(t, b, link+"#red", ">19,99 €#red<", `line-through;">25`, `display: none;">Sold out`)
	if response.Header.Get("ETag") != "" || response.URL != link+"#red" || response.RequestedAt.IsZero() {
		t.Errorf("got %s at %s with %v", response.URL, response.RequestedAt, response.Header)
	}
}

func followsRedirects(t *testing.T, b *Browser, s *shop) {
	s.HandleFunc("/old", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "region=eu")
		http.Redirect(w, r, "/between", http.StatusFound)
	})
	s.HandleFunc("/region", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, strings.NewReader(r.Header.Get("Cookie")))
	})
	s.page("/between", `location.href = "/new"`)
	want := s.page("/new", `show(await (await fetch("/region")).text())`)
	if got := wantPage(t, b, s.URL+"/old", ">region=eu<").URL; got != want {
		t.Errorf("ended at %s, want %s", got, want)
	}
}

func skipsWhatIsUnwantedOrDisallowed(t *testing.T, b *Browser, s *shop) {
	s.Handle("/moved", http.RedirectHandler("/private", http.StatusFound))
	wantPage(t, b, s.page("/kettle", `
		document.body.insertAdjacentHTML("beforeend", "<img src=/image><video src=/video></video><iframe src=/frame></iframe>");
		new FontFace("f", "url(/font)").load();
		navigator.sendBeacon("/beacon");
		await Promise.allSettled([fetch("/private"), fetch("/moved"), fetch("/cart", {method: "DELETE"})]);
		show("done")`), ">done<")
	if err := wantFailure(t, b, s.URL+"/moved", "robots.txt"); !errors.Is(err, polite.ErrDisallowed) {
		t.Errorf("%v is not ErrDisallowed", err)
	}
	s.wantAsked(t, 0, "/image", "/video", "/frame", "/font", "/beacon", "/private", "/cart")
}

// The shop fails the test on any request that the browser makes itself.
func leavesNoOtherWayOut(t *testing.T, b *Browser, s *shop) {
	var contacts atomic.Int64
	other := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was requested with %v", r.URL, r.Header)
	}))
	other.Config.ConnState = func(net.Conn, http.ConnState) { contacts.Add(1) }
	other.Start()
	defer other.Close()
	udp, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
			t.Error("the browser sent a UDP packet")
		}
	}()
	s.serve("/worker.js", "text/javascript", `fetch("/from-worker")`)
	wantPage(t, b, s.page("/kettle", fmt.Sprintf(`const tcp = %q, udp = %q;
		document.head.insertAdjacentHTML("beforeend", "<link rel=preconnect href=http://"+tcp+"><link rel=prefetch href=http://"+tcp+"/prefetch>");
		new WebSocket("ws://"+tcp); new EventSource("http://"+tcp+"/events"); window.open("http://"+tcp);
		new Worker("/worker.js"); new SharedWorker("/worker.js"); navigator.serviceWorker.register("/worker.js");
		new WebTransport("https://"+udp);
		const peer = new RTCPeerConnection({iceServers: [{urls: "stun:"+udp}, {urls: "turn:"+tcp+"?transport=tcp", username: "u", credential: "c"}]});
		peer.createDataChannel("d");
		await peer.setLocalDescription();
		show("tried")`, other.Listener.Addr(), udp.LocalAddr())), ">tried<")
	if contacts.Load() != 0 {
		t.Error("the browser reached a server by itself")
	}
}

func sharesOnlyFixedAssets(t *testing.T, b *Browser, s *shop) {
	s.serve("/fixed.js", "text/javascript", `show("a")`, "Cache-Control", "public, max-age=31536000")
	s.serve("/price.js", "text/javascript", `show("b")`, "Cache-Control", "max-age=60")
	link := s.page("/kettle", `show(document.cookie + localStorage.length); document.cookie = "seen=1"; localStorage.seen = 1;
		await import("/fixed.js"); await import("/price.js")`)
	wantPage(t, b, link, ">0ab<")
	wantPage(t, b, link, ">0ab<")
	s.wantAsked(t, 1, "/fixed.js")
	s.wantAsked(t, 2, "/price.js")
	if _, err := b.Get(t.Context(), polite.Request{URL: link, Fresh: true}); err != nil {
		t.Fatal(err)
	}
	s.wantAsked(t, 2, "/fixed.js")
}

func sendsStoreHeadersToTheStoreAlone(t *testing.T, b *Browser, s *shop) {
	other := newShop(t)
	for _, server := range []*shop{s, other} {
		server.HandleFunc("/key", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			fmt.Fprint(w, len(r.Header.Values("X-Key")))
		})
	}
	link := s.page("/kettle", `for (const origin of ["", "`+other.URL+`"]) show(await (await fetch(origin + "/key")).text())`)
	response, err := b.Get(t.Context(), polite.Request{URL: link, StoreHeader: http.Header{"X-Key": {"k"}}})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(response.Body), ">10<") {
		t.Errorf("want the header once at the store and not at the other, got %s", response.Body)
	}
}

func answerWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func failsWithTheShopsData(t *testing.T, b *Browser, s *shop) {
	tracker := newShop(t)
	tracker.Handle("/", answerWith(http.StatusTooManyRequests))
	wantPage(t, b, s.page("/tracked", `await fetch("`+tracker.URL+`").catch(() => show("fine"))`), ">fine<")

	s.Handle("/broken", answerWith(http.StatusBadGateway))
	_ = wantFailure(t, b, s.page("/a", `fetch("/broken")`), "/broken: it answered 502")
	s.Handle("/busy", answerWith(http.StatusTooManyRequests))
	if _, busy := errors.AsType[*polite.BusyError](wantFailure(t, b, s.page("/b", `fetch("/busy")`), "429")); !busy {
		t.Error("the store's pause was not passed on")
	}
}

func runsNoBotCheckOrErrorPage(t *testing.T, b *Browser, s *shop) {
	const wall = `<title>Just a moment...</title><p>Checking your browser before accessing the shop.</p>
		<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script><script>window._cf_chl_opt = {}; fetch("/solved")</script>`
	wantPage(t, b, s.serve("/wall", "text/html", wall), wall)
	s.wantAsked(t, 0, "/solved")
	wantPage(t, b, s.serve("/manual", "application/pdf", "%PDF-1.7"), "%PDF-1.7")
	if status := wantPage(t, b, s.URL+"/missing").Status; status != http.StatusNotFound {
		t.Errorf("status %d, want 404", status)
	}
}

func TestLimitsAndCrashes(t *testing.T) {
	b, s := newBrowser(t, polite.Options{AllowPrivate: true, Rate: 1000}), newShop(t)
	b.limits.requests, b.limits.bytes = 10, 1<<20
	s.serve("/big", "text/plain", strings.Repeat("x", 2<<20))
	_ = wantFailure(t, b, s.page("/chatty", `for (;;) await fetch("/more")`), "more than 10 requests")
	s.wantAsked(t, 9, "/more")
	_ = wantFailure(t, b, s.page("/heavy", `fetch("/big")`), "with its scripts and data")
	_ = wantFailure(t, b, s.page("/growing", `out.title = "x".repeat(11 << 20)`), "after rendering")
	b.limits.time = time.Second
	_ = wantFailure(t, b, s.page("/endless", `for (;;);`), "within 1s")
	b.limits.time = TimeLimit

	process := chromedp.FromContext(b.running.ctx).Browser.Process()
	s.HandleFunc("/crash", func(http.ResponseWriter, *http.Request) { _ = process.Kill() })
	_ = wantFailure(t, b, s.page("/fatal", `fetch("/crash")`), "crashed")
	<-b.running.ctx.Done()
	wantPage(t, b, s.page("/next", `show("again")`), ">again<")
}

func TestRequestsKeepToTheBudget(t *testing.T) {
	b, s := newBrowser(t, polite.Options{AllowPrivate: true, Rate: 5}), newShop(t)
	wantPage(t, b, s.page("/kettle", `for (let i = 0; i < 8; i++) fetch("/part?" + i)`))
	if times := s.times("/part"); len(times) != 8 || times[7].Sub(times[0]) < time.Second {
		t.Errorf("want 8 requests over more than a second, got %v", times)
	}
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	b, s := newBrowser(t, polite.Options{}), newShop(t)
	link := s.page("/kettle", "")
	if _, err := b.Get(t.Context(), polite.Request{URL: link}); !errors.Is(err, netguard.ErrPrivate) {
		t.Errorf("got %v, want ErrPrivate", err)
	}
	s.wantAsked(t, 0, "/robots.txt", "/kettle")
}

func TestMissingBrowserNamesTheFix(t *testing.T) {
	_ = wantFailure(t, New(polite.New(polite.Options{}), "no-such-browser"), newShop(t).URL, "fetch.browser")
}
