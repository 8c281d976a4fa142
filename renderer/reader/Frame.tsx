import { type Ref, useEffect, useEffectEvent, useState } from 'react';
import { createPortal } from 'react-dom';
import { type FrameMessage, frameMessage } from '../../app/reader.ts';

interface Props {
  /** The copy's origin. The frame can go nowhere else. */
  origin: string;
  ref: Ref<HTMLIFrameElement>;
  covered: boolean;
  onReady(): void;
  onMessage(message: FrameMessage): void;
  /** The page tried to take the frame to this address. */
  onBlocked(url: string): void;
}

/** No pop-ups, dialogs, downloads or navigation of the window. "Same origin" means the copy's own. */
const SANDBOX = 'allow-scripts allow-same-origin allow-forms';

/**
 * A page's own policy cannot stop it navigating away, but its parent's can. The window's policy has to admit every
 * reader, so a small document in between narrows that to this one.
 */
const fence = (origin: string): string => `<!doctype html><html lang="en"><title>Reader</title>
<meta http-equiv="content-security-policy" content="frame-src ${origin}">
<style>html,body,iframe{display:block;width:100%;height:100%;margin:0;border:0;overflow:hidden}iframe{overflow:auto;background:#fff}</style>`;

export function Frame({ origin, ref, covered, onReady, onMessage, onBlocked }: Props) {
  const [inside, setInside] = useState<Document | null>(null);
  const ready = useEffectEvent(onReady);
  const hear = useEffectEvent(({ origin: sender, data }: MessageEvent) => {
    const message = sender === origin ? frameMessage.safeParse(data).data : undefined;
    if (message) onMessage(message);
  });
  const block = useEffectEvent(({ blockedURI }: SecurityPolicyViolationEvent) => onBlocked(blockedURI));

  useEffect(() => {
    if (!inside) return;
    const listening = new AbortController();
    inside.defaultView?.addEventListener('message', (event) => hear(event), listening);
    inside.addEventListener('securitypolicyviolation', (event) => block(event), listening);
    ready();
    return () => listening.abort();
  }, [inside]);

  return (
    <iframe
      title="Reader"
      className="reader-frame"
      srcDoc={fence(origin)}
      style={covered ? { visibility: 'hidden' } : undefined}
      onLoad={(event) => setInside(event.currentTarget.contentDocument)}
    >
      {inside && createPortal(<iframe ref={ref} title="Copied page" sandbox={SANDBOX} />, inside.body)}
    </iframe>
  );
}
