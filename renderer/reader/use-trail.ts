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
    /** Where earlier steps sent the frame, if it had not arrived by the next one. It may still say that it has. */
    let overtaken: string[] = [];
    const current = () => latest.current.stops[latest.current.at];
    function change(next: Trail): void {
      latest.current = next;
      setTrail(next);
    }
    function send(next: Trail, passed: string[] = []): void {
      const stop = next.stops[next.at];
      if (!stop) return;
      owed = stop.reveal;
      overtaken = passed.filter((href) => href !== stop.href);
      change({ ...next, expected: true });
      frame.current?.contentWindow?.location.replace(stop.href);
    }
    return {
      visit: (href: string, reveal?: Reveal) => send(extended(latest.current, { href, reveal }, true)),
      step(by: number) {
        const { at, expected } = latest.current;
        const stop = current();
        send({ ...latest.current, at: at + by }, expected && stop ? [...overtaken, stop.href] : []);
      },
      reload() {
        const [element, stop] = [frame.current, current()];
        if (!element || !stop?.href.includes('#')) return send(latest.current);
        // Going to the same address with a fragment loads nothing, but a frame that is put in anew does.
        const { parentNode } = element;
        change({ ...latest.current, expected: true });
        element.remove();
        element.src = stop.href;
        parentNode?.append(element);
      },
      arrive(arrival: Arrival) {
        if (!arrival.href.startsWith(`${origin}/`)) return;
        if (latest.current.expected && overtaken.includes(arrival.href)) return;
        if (arrival.how === 'push' && !latest.current.expected) owed = undefined;
        change(arrived(latest.current, arrival));
      },
      loaded() {
        // Until the next page arrives, this comes from the one being left.
        if (latest.current.expected) return;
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
