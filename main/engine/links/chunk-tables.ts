import { type AnyNode, type Function as FunctionNode, parse } from 'acorn';
import { simple } from 'acorn-walk';

const MOST_CHUNKS = 50_000;
/** A table has a few thousand numbers, each tried against a few lookups. */
const MOST_STEPS = 5_000_000;

type Value = string | number | boolean | undefined | Map<string, string>;

/** Works out what a function returns for each number that its own tables know, without running any of the script. */
class NameFunction {
  readonly ids = new Set<string>();
  readonly #parameter: string;
  readonly #tables = new Map<AnyNode, Map<string, string>>();
  readonly #budget: { steps: number };
  #id = '';

  constructor(parameter: string, budget: { steps: number }) {
    this.#parameter = parameter;
    this.#budget = budget;
  }

  /** Also collects the ids that it comes across. */
  nameFor(id: string, body: AnyNode): Value {
    this.#id = id;
    return this.#valueOf(body);
  }

  #valueOf(node: AnyNode | null | undefined): Value {
    if (this.#budget.steps-- < 0) return undefined;
    switch (node?.type) {
      case 'Literal':
        return node.value as Value;
      case 'Identifier':
        return node.name === this.#parameter ? this.#id : undefined;
      case 'TemplateLiteral':
        return join(
          node.quasis.flatMap(({ value }, at) => [
            value.cooked ?? '',
            node.expressions[at] ? this.#valueOf(node.expressions[at]) : '',
          ]),
        );
      case 'BinaryExpression': {
        const sides = [this.#valueOf(node.left), this.#valueOf(node.right)];
        if (node.operator === '+') return join(sides);
        for (const side of sides) if (side !== this.#id && side !== undefined) this.ids.add(String(side));
        return /^===?$/.test(node.operator) ? String(sides[0]) === String(sides[1]) : undefined;
      }
      case 'LogicalExpression':
        return this.#valueOf(node.left) || this.#valueOf(node.right);
      case 'ConditionalExpression':
        return this.#valueOf(this.#valueOf(node.test) ? node.consequent : node.alternate);
      case 'MemberExpression': {
        const table = this.#valueOf(node.object);
        if (table instanceof Map) return table.get(String(this.#valueOf(node.property)));
        // The folder that chunks are in, which is found another way.
        return node.computed ? undefined : '';
      }
      case 'ObjectExpression':
        return this.#tableOf(node);
      case 'ReturnStatement':
        return this.#valueOf(node.argument);
      case 'IfStatement':
        return this.#valueOf(node.test) ? this.#valueOf(node.consequent) : this.#valueOf(node.alternate);
      case 'BlockStatement':
        return node.body
          .values()
          .map((statement) => this.#valueOf(statement))
          .find(Boolean);
      default:
        return undefined;
    }
  }

  #tableOf(node: Extract<AnyNode, { type: 'ObjectExpression' }>): Map<string, string> {
    const known = this.#tables.get(node);
    if (known) return known;
    const table = new Map<string, string>();
    for (const property of node.properties) {
      if (property.type !== 'Property') continue;
      const { key, value } = property;
      const [id, text] = [String(key.type === 'Identifier' ? key.name : this.#valueOf(key)), this.#valueOf(value)];
      if (typeof text === 'string') this.ids.add(id) && table.set(id, text);
    }
    this.#tables.set(node, table);
    return table;
  }
}

const join = (parts: Value[]): Value =>
  parts.some((part) => part === undefined || part instanceof Map) ? undefined : parts.join('');

/** The files that a bundle's loader can name: it has a function from a chunk's number to its name, built on tables. */
export function chunksInTables(code: string): string[] {
  const names = new Set<string>();
  const budget = { steps: MOST_STEPS };
  const read = ({ params: [parameter, other], body }: FunctionNode): void => {
    if (parameter?.type !== 'Identifier' || other) return;
    const namer = new NameFunction(parameter.name, budget);
    namer.nameFor('\0', body);
    for (const id of namer.ids) {
      const name = namer.nameFor(id, body);
      if (typeof name === 'string' && /^\S+\.(m?js|css)(\?\S*)?$/.test(name) && names.size < MOST_CHUNKS)
        names.add(name);
    }
  };
  try {
    simple(
      parse(code, {
        ecmaVersion: 'latest',
        sourceType: /^\s*(import|export)\b|\bimport\.meta\b|\bexport\s*\{/.test(code) ? 'module' : 'script',
      }),
      { Function: read },
    );
  } catch {
    // A browser would not run it either.
  }
  return [...names];
}
