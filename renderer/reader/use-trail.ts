import { useMemo, useRef, useState } from 'react';
import type { Reveal } from '../../app/reader.ts';
import { type Arrival, arrived, extended, NO_TRAIL, type Trail } from './trail.ts';

/** Drives the frame along a trail, and follows it where it goes by itself. */
export function useTrail(origin: string) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [trail, setTrail] = useState(NO_TRAIL);
  // Messages can come quicker than renders, and each builds on the last.
  const latest = useRef(trail);

  const controls = useMemo(() => {
    let owed: Reveal | undefined;
    const current = () => latest.current.stops[latest.current.at];
    function change(next: Trail): void {
      latest.current = next;
      setTrail(next);
    }
    function send(next: Trail): void {
      const stop = next.stops[next.at];
      if (!stop) return;
      owed = stop.reveal;
      change({ ...next, expected: true });
      frame.current?.contentWindow?.location.replace(stop.href);
    }
    return {
      visit: (href: string, reveal?: Reveal) => send(extended(latest.current, { href, reveal }, true)),
      step: (by: number) => send({ ...latest.current, at: latest.current.at + by }),
      /** Without its fragment, since going to the same address with one loads nothing. */
      reload() {
        const { stops, at } = latest.current;
        const stop = current();
        if (stop) send({ ...latest.current, stops: stops.with(at, { ...stop, href: stop.href.replace(/#.*/, '') }) });
      },
      arrive(arrival: Arrival) {
        if (!arrival.href.startsWith(`${origin}/`)) return;
        if (arrival.how === 'push' && !latest.current.expected) owed = undefined;
        change(arrived(latest.current, arrival));
      },
      loaded() {
        if (owed) frame.current?.contentWindow?.postMessage({ sitefoldReveal: owed }, origin);
        owed = undefined;
      },
      /** Nothing on the screen depends on it, so it is noted in place. */
      scrolled(top: number) {
        const stop = current();
        if (stop && !latest.current.expected) stop.reveal = { top };
      },
    };
  }, [origin]);

  return { frame, trail, stop: trail.stops[trail.at], controls };
}
