// The parts of a browser that Grafana's packages expect and jsdom lacks. Import this before them.
import "global-jsdom/register";

class IdleObserver {
  observe() {}
  unobserve() {}
  disconnect() {}
}

const missing = {
  ResizeObserver: IdleObserver,
  IntersectionObserver: IdleObserver,
  matchMedia: () => ({ matches: false, addEventListener() {}, removeEventListener() {} }),
};
// jsdom dispatches only its own events, not those that Node defines under the same names.
Object.assign(globalThis, missing, { Event: window.Event, CustomEvent: window.CustomEvent });
Object.assign(window, missing);
Object.assign(HTMLCanvasElement.prototype, { getContext: () => ({ measureText: (text: string) => ({ width: text.length * 8 }) }) });

// A drop-down list draws only the options that fit, and jsdom gives everything a size of zero.
Object.defineProperties(HTMLElement.prototype, { clientWidth: { value: 400 }, clientHeight: { value: 400 } });
