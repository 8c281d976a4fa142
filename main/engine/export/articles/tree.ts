import { escapeUTF8 } from 'entities/escape';
import type { Element, ElementContent } from 'hast';

export type Node = ElementContent;

/** A link or a picture that leads to a saved file, by the id of its row. */
export interface Target {
  id: number;
  fragment?: string;
}

declare module 'hast' {
  interface ElementData {
    target?: Target;
  }
}

const VOID = new Set(['br', 'hr', 'img']);
/** What XML 1.0 has no way to write. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export const text = (value: string): Node => ({ type: 'text', value });

export const element = (tagName: string, children: Node[] = [], properties: Element['properties'] = {}): Element => ({
  type: 'element',
  tagName,
  properties,
  children,
});

export const textOf = (node: Node): string =>
  node.type === 'element' ? node.children.map(textOf).join('') : node.value;

export const isNamed = (node: Node | undefined, ...names: string[]): node is Element & { tagName: string & {} } =>
  node?.type === 'element' && names.includes(node.tagName);

export function elementsIn(nodes: Node[], found: Element[] = []): Element[] {
  for (const node of nodes) {
    if (node.type !== 'element') continue;
    found.push(node);
    elementsIn(node.children, found);
  }
  return found;
}

export const escapeXml = (value: string): string => escapeUTF8(value.replace(NOT_XML, ''));

/** Markup that reads the same as XHTML and as HTML. */
export function markupOf(node: Node): string {
  if (node.type !== 'element') return escapeXml(node.value);
  let opening = node.tagName;
  for (const [name, value] of Object.entries(node.properties)) {
    if (value !== undefined)
      opening += ` ${name === 'className' ? 'class' : name.toLowerCase()}="${escapeXml(String(value))}"`;
  }
  return VOID.has(node.tagName)
    ? `<${opening}/>`
    : `<${opening}>${node.children.map(markupOf).join('')}</${node.tagName}>`;
}
