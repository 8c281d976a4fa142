/** The page's time, which can be wound forward so that short timers cost no waiting. */
export interface Clock {
  /** Infinite when no short timer is set. */
  untilNextTimer(): number;
  skip(ms: number): void;
  /** Long timers mostly turn slides and open pop-ups, so they count only on a page with nothing to show. */
  includeLongTimers(): void;
  /** Cancels every timer and frame, for good. */
  stop(): void;
  /** A timer and a frame that the page does not see and that are never skipped. */
  after(ms: number, run: () => void): void;
  nextFrame(): Promise<void>;
}

export function installClock(): Clock {
  const LONG_MS = 10_000;
  const setTimer = window.setTimeout.bind(window);
  const setRepeating = window.setInterval.bind(window);
  const clearTimer = window.clearTimeout.bind(window);
  const requestFrame = window.requestAnimationFrame.bind(window);
  const requestIdle = window.requestIdleCallback.bind(window);
  const realNow = performance.now.bind(performance);
  const realDate = Date.now;
  const timers = new Map<number, { delay: number; due: number; handle: number; fire(): void }>();
  let shortMs = 3000;
  let skipped = 0;
  let isStopped = false;
  const now = (): number => realNow() + skipped;

  const shortTimers = () => [...timers.values()].filter(({ delay }) => delay <= shortMs).sort((a, b) => a.due - b.due);

  const scheduler =
    (repeats: boolean) =>
    (handler: TimerHandler, wanted?: number, ...rest: unknown[]): number => {
      if (isStopped) return 0;
      const delay = Math.max(Number(wanted) || 0, 0);
      if (typeof handler !== 'function' || delay > LONG_MS) {
        return (repeats ? setRepeating : setTimer)(handler, delay, ...rest);
      }
      const fire = (): void => {
        if (repeats) Object.assign(timer, { due: now() + delay, handle: setTimer(fire, delay) });
        else timers.delete(id);
        handler.apply(window, rest);
      };
      const id = setTimer(fire, delay);
      const timer = { delay, due: now() + delay, handle: id, fire };
      timers.set(id, timer);
      return id;
    };
  const clear = (given?: number): void => {
    const id = Number(given);
    clearTimer(timers.get(id)?.handle ?? id);
    timers.delete(id);
  };

  // Debouncers and animations read the time when they wake, so every clock moves together.
  performance.now = now;
  Date.now = () => realDate() + skipped;
  Object.assign(window, {
    setTimeout: scheduler(false),
    setInterval: scheduler(true),
    clearTimeout: clear,
    clearInterval: clear,
    requestAnimationFrame: (run: FrameRequestCallback) => requestFrame((time) => isStopped || run(time + skipped)),
    Date: new Proxy(Date, {
      construct: (real, values, target) => Reflect.construct(real, values.length ? values : [real.now()], target),
    }),
  });

  return {
    after: (ms, run) => void setTimer(run, ms),
    nextFrame: () =>
      new Promise((resolve) => {
        // Idle time comes only after the observers and the scheduled work of that frame have run.
        requestFrame(() => requestIdle(() => resolve(), { timeout: 100 }));
        setTimer(resolve, 250);
      }),
    untilNextTimer: () => (shortTimers()[0]?.due ?? Infinity) - now(),
    includeLongTimers() {
      shortMs = LONG_MS;
    },
    stop() {
      isStopped = true;
      timers.clear();
      // Timers are numbered in order, the long ones that are not kept here included.
      for (let id = setTimer(() => {}); id > 0; id--) clearTimer(id);
    },
    skip(ms) {
      skipped += ms;
      for (const timer of timers.values()) if (timer.delay > shortMs) timer.due += ms;
      for (const timer of shortTimers()) {
        clearTimer(timer.handle);
        timer.handle = setTimer(timer.fire, Math.max(timer.due - now(), 0));
      }
    },
  };
}
