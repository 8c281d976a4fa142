// Marks, in a version of a page, the blocks that the version before it lacked, and puts back those that it dropped.
import type { DiffPart } from '../../../../app/ledger.ts';

const parts: DiffPart[] = JSON.parse(decodeURIComponent(document.currentScript?.dataset.parts ?? '[]'));
const squeezed = (text: string | null): string => text?.replace(/\s+/g, '') ?? '';

/** By their text, the innermost blocks, in the page's order. */
const blocks = new Map<string, HTMLElement[]>();
for (const element of document.body.querySelectorAll<HTMLElement>('*')) {
  if (/^(?:inline|none)$/.test(getComputedStyle(element).display)) continue;
  const text = squeezed(element.textContent);
  const others = blocks.get(text) ?? [];
  if (others.at(-1)?.contains(element)) others.pop();
  others.push(element);
  blocks.set(text, others);
}

function mark(element: HTMLElement, role: 'insertion' | 'deletion'): void {
  const [wash, edge] = role === 'insertion' ? ['#2f9e4426', 'solid #2f9e44'] : ['#e0313126', 'dashed #e03131'];
  element.role = role;
  element.style.cssText += `;background:${wash};border-inline-start:4px ${edge};padding-inline-start:8px`;
}

let last: HTMLElement | undefined;
for (const { kind, text } of parts) {
  if (kind === 'removed') {
    const dropped = Object.assign(document.createElement('del'), { textContent: text });
    dropped.style.cssText = 'display:block;white-space:pre-line;margin-block:.5em';
    mark(dropped, 'deletion');
    if (last) last.after(dropped);
    else document.body.prepend(dropped);
    last = dropped;
    continue;
  }
  for (const line of text.split('\n')) {
    const element = blocks.get(squeezed(line))?.shift();
    if (element && kind === 'added') mark(element, 'insertion');
    last = element ?? last;
  }
}
