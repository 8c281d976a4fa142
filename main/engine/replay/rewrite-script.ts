import { type AnyNode, type Expression, type MemberExpression, type Options, type Pattern, parse } from 'acorn';
import { ancestor } from 'acorn-walk';
import type { Edit } from '../links/charset.ts';
import { IMPORT_MARK, RUNTIME } from './format.ts';

/** The properties that tell a script where it is. A browser lets nobody redefine `location`. */
const PLACE_PROPERTIES = new Set(['location', 'href', 'baseURI', 'URL', 'documentURI']);
const MAY_NEED_EDITS = /\blocation\b|\.(?:href|baseURI|URL|documentURI)\b|\bimport\b|\bfrom\s*["']/;
const OPTIONS: Options = { ecmaVersion: 'latest', preserveParens: true, allowReturnOutsideFunction: true };

/** A search index is often megabytes of JSON inside one call or assignment, and is quick to tell. */
function isData(code: string): boolean {
  const start = /^(?:var |let |const )?[\w$.]{1,100}\s*[(=]\s*(?=[[{])/.exec(code)?.[0].length;
  try {
    return (
      start !== undefined &&
      !code.slice(0, start).includes('location') &&
      Boolean(
        JSON.parse(
          code
            .slice(start)
            .trimEnd()
            .replace(/\)?;?$/, ''),
        ),
      )
    );
  } catch {
    return false;
  }
}

function parseEither(code: string): AnyNode {
  try {
    return parse(code, OPTIONS);
  } catch {
    return parse(code, { ...OPTIONS, sourceType: 'module' });
  }
}

function nameOf(key: AnyNode, computed: boolean): unknown {
  if (key.type === 'Literal') return key.value;
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

const takesLocation = (pattern: Pattern): boolean =>
  pattern.type === 'ObjectPattern' &&
  pattern.properties.some((each) => each.type === 'Property' && nameOf(each.key, each.computed) === 'location');

/** Whether a `?.` further left may cut the chain short. */
function mayBeCutShort(node: AnyNode): boolean {
  if (node.type === 'MemberExpression') return node.optional || mayBeCutShort(node.object);
  return node.type === 'CallExpression' && (node.optional || mayBeCutShort(node.callee));
}

/** Whether a call put in place of the last of `path` would become the arguments of a `new`. */
function followsNew(path: AnyNode[]): boolean {
  const node = path.at(-1) as AnyNode;
  const outer = path.findLast((other) => other.start < node.start);
  return outer?.type === 'NewExpression' && outer.callee.start === node.start;
}

/**
 * The edits that give a script its original address and send its imports through replay. Each is decided by a value at
 * run time, so a variable or a property that is merely called `location` behaves as before. The new text is ASCII
 * without quotes, but for `url`: the script's own address, which an inline script lacks.
 */
export function scriptEdits(code: string, url?: string): Edit[] {
  if (!MAY_NEED_EDITS.test(code) || isData(code)) return [];
  const edits: Edit[] = [];
  const base = url === undefined ? 'null' : JSON.stringify(url);
  const replace = (start: number, end: number, text: string): void => void edits.push({ start, end, text });
  const insert = (at: number, text: string): void => replace(at, at, text);
  const wrap = ({ start, end }: AnyNode, call: string, inBrackets = false): void => {
    insert(start, `${inBrackets ? '(' : ' '}${RUNTIME}.${call}(`);
    insert(end, inBrackets ? '))' : ')');
  };
  const markSource = ({ source }: { source?: Expression | null }): void => {
    if (source) insert(source.start + 1, IMPORT_MARK);
  };

  function member(node: MemberExpression, path: AnyNode[]): void {
    const name = nameOf(node.property, node.computed);
    const parent = path.at(-2);
    if (!PLACE_PROPERTIES.has(name as string) || node.object.type === 'Super') return;
    if (parent?.type === 'CallExpression' && parent.callee === node) return;
    if (parent?.type === 'AssignmentExpression' && parent.left === node && name !== 'location') return;
    const isCut = !node.optional && mayBeCutShort(node.object);
    if (isCut && node.computed) return;
    wrap(node.object, 'view', followsNew(path));
    if (isCut) replace(node.object.end, node.property.start, '?.');
  }

  try {
    ancestor(parseEither(code), {
      MemberExpression: (node, _, path) => member(node, path as AnyNode[]),
      Identifier(node, _, ancestors) {
        if (node.name !== 'location') return;
        const path = ancestors as AnyNode[];
        const parent = path.at(-2) as AnyNode;
        const isTarget = (parent.type === 'ForInStatement' || parent.type === 'ForOfStatement') && parent.left === node;
        if (isTarget || parent.type === 'UpdateExpression' || parent.type === 'UnaryExpression') return;
        if (parent.type === 'Property' && parent.shorthand) insert(node.start, 'location:');
        wrap(node, 'seen', followsNew(path));
      },
      AssignmentExpression({ left, right, operator }) {
        if (takesLocation(left)) wrap(right, 'view');
        else if (left.type === 'Identifier' && left.name === 'location' && operator === '=') {
          replace(left.start, left.end, `${RUNTIME}.slot(location,function($){location=$}).value`);
        }
      },
      VariableDeclarator({ id, init }) {
        if (init && takesLocation(id)) wrap(init, 'view');
      },
      ImportDeclaration: markSource,
      ExportNamedDeclaration: markSource,
      ExportAllDeclaration: markSource,
      ImportExpression: ({ start }, _, path) => {
        const call = `${RUNTIME}.importer(${base})`;
        if (!followsNew(path as AnyNode[])) replace(start, start + 'import'.length, call);
      },
      MetaProperty({ meta, start, end }) {
        if (meta.name === 'import') replace(start, end, `${RUNTIME}.meta(${base})`);
      },
    });
  } catch {
    // A browser would not run it either, or it is nested too deeply to walk. It stays as it is.
    return [];
  }
  // Inner nodes come first, so of two insertions at one place the later one opens first and closes last.
  const rank = ({ text }: Edit, at: number): number =>
    /^[ (]_/.test(text) ? -at : text === 'location:' ? -Infinity : at;
  return edits
    .map((edit, at) => ({ edit, rank: rank(edit, at + 1) }))
    .sort((a, b) => a.edit.start - b.edit.start || a.edit.end - b.edit.end || a.rank - b.rank)
    .map(({ edit }) => edit);
}

/** A script file as replay runs it. */
export function rewriteScript(code: string, url: string): string {
  const parts: string[] = [];
  let read = 0;
  for (const { start, end, text } of scriptEdits(code, url)) {
    parts.push(code.slice(read, start), text);
    read = end;
  }
  return parts.join('') + code.slice(read);
}
