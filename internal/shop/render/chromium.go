package render

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	startTimeout = time.Minute
	// The window is a laptop's, so that shops serve their desktop layout.
	windowWidth, windowHeight = 1366, 900
)

var programs = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Find returns the path of the configured browser or, if that is empty, of an installed one.
func Find(configured string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("fetch.browser must name Chromium's program: %w", err)
		}
		return path, nil
	}
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	return "", errors.New("rendering needs Chromium or Chrome, and neither is on PATH: " +
		"install one, or set fetch.browser to its path")
}

// chromium is a running browser that has no way to the network.
type chromium struct {
	ctx  context.Context // Ends with the browser's process.
	stop func()
}

func startChromium(configured string) (*chromium, error) {
	path, err := Find(configured)
	if err != nil {
		return nil, err
	}
	proxy, err := listenAndRefuse()
	if err != nil {
		return nil, fmt.Errorf("opening a loopback port for the browser's proxy: %w", err)
	}
	allocator, kill := chromedp.NewExecAllocator(context.Background(), launchOptions(path, proxy.Addr())...)
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	stop := func() {
		cancel()
		kill()
		_ = proxy.Close() // Last, so that nobody else can take the port while the browser lives.
	}
	defer time.AfterFunc(startTimeout, kill).Stop()
	if err := chromedp.Do(ctx); err != nil {
		stop()
		return nil, fmt.Errorf("the browser %s did not start: %w", path, err)
	}
	return &chromium{ctx: ctx, stop: stop}, nil
}

// launchOptions leave the sandbox on. chromedp turns it off for root, as Chromium demands.
func launchOptions(path string, proxy net.Addr) []chromedp.ExecAllocatorOption {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.WindowSize(windowWidth, windowHeight),
		chromedp.DisableGPU,
		chromedp.Flag("js-flags", "--max-old-space-size=512"),
		chromedp.Flag("disable-popup-blocking", false),
		chromedp.Flag("disable-ipc-flooding-protection", false),

		// A request that escapes interception goes to the proxy, which refuses it. DNS and UDP are off as well.
		chromedp.ProxyServer("http://"+proxy.String()),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"), // As the headless shell spells it.
		chromedp.Flag("disable-features", "Translate,MediaRouter,WebRtcHideLocalIpsWithMdns"),
		chromedp.Flag("disable-component-update", true),

		chromedp.NoInheritEnv, // The environment holds passwords.
	)
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH"} {
		if value, set := os.LookupEnv(name); set {
			options = append(options, chromedp.Env(name+"="+value))
		}
	}
	return options
}

// listenAndRefuse holds a loopback port and hangs up on every connection to it.
func listenAndRefuse() (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	return listener, nil
}
