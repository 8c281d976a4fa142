/** Loads modules from blobs, which `file://` allows. It runs in pages and in workers. */
import { IMPORT_MARK, type Piece } from '../format.ts';

export interface LinkerHost {
  /** The module that a specifier names, with the same `url` however it is spelled. */
  fetch(specifier: string, from: string | null): Promise<Piece | undefined>;
  /** Gives names to modules that are imported before they have an address, as happens in a cycle. */
  name(imports: Record<string, string>): void;
  /** Has a blob read now, rather than when the one that imports it has been. */
  preload?(address: string): void;
}

interface Module {
  piece: Piece;
  imports: Promise<Map<string, Module | string>>;
  address?: string;
}

const STATIC_IMPORT = new RegExp(`(["'])${IMPORT_MARK}(.*?)\\1`, 'g');
const isNative = (specifier: string): boolean => /^(blob|data):/.test(specifier);
/** A module may import JSON or a stylesheet. */
const dataTypeOf = ({ headers: { 'content-type': type } }: Piece): string | undefined =>
  /json|css/.test(type ?? '') ? type : undefined;
// Out of the bundler's sight, which would make this a load of one of its own chunks.
const importNatively = new Function('url', 'options', 'return import(url, options)') as (
  url: string,
  options?: object,
) => Promise<unknown>;

export class Linker {
  readonly #host: LinkerHost;
  readonly #modules = new Map<string, Module>();

  constructor(host: LinkerHost) {
    this.#host = host;
  }

  async import(specifier: string, from: string | null, options?: object): Promise<unknown> {
    const [run] = await this.prepare([isNative(specifier) ? specifier : this.moduleAt(specifier, from)]);
    return run?.(options);
  }

  async moduleAt(specifier: string, from: string | null): Promise<Module> {
    const piece = await this.#host.fetch(specifier, from);
    if (!piece) throw new TypeError(`Failed to fetch dynamically imported module: ${specifier}`);
    const module = this.#modules.get(piece.url) ?? this.moduleOf(piece, piece.url);
    this.#modules.set(piece.url, module);
    return module;
  }

  moduleOf(piece: Piece, from: string | null): Module {
    const specifiers = new Set(Array.from(piece.text?.matchAll(STATIC_IMPORT) ?? [], (match) => match[2] as string));
    const pairs = [...specifiers].map(
      async (each) => [each, isNative(each) ? each : await this.moduleAt(each, from)] as const,
    );
    const imports = Promise.all(pairs).then((all) => new Map(all));
    imports.catch(() => {});
    return { piece, imports };
  }

  /** Loads and links several graphs at once, since some browsers take only one import map. Each result runs one. */
  async prepare(roots: (Promise<Module> | Module | string)[]): Promise<((options?: object) => Promise<unknown>)[]> {
    const graph = new Map<Module, Map<string, Module | string>>();
    const gather = async (root: Module | string, met: Set<Module>): Promise<Module | string> => {
      if (typeof root === 'string' || root.address || met.has(root)) return root;
      met.add(root);
      const imports = await root.imports;
      graph.set(root, imports);
      await Promise.all([...imports.values()].map((each) => gather(each, met)));
      return root;
    };
    const results = await Promise.allSettled(roots.map(async (root) => gather(await root, new Set())));

    const [open, named] = [new Set<Module>(), new Set<Module>()];
    const nameOf = ({ piece }: Module): string => IMPORT_MARK + piece.url;
    const link = (module: Module | string): string => {
      if (typeof module === 'string') return module;
      if (module.address) return module.address;
      if (open.has(module)) return named.add(module) && nameOf(module);
      open.add(module);
      const { text = '', url } = module.piece;
      const type = dataTypeOf(module.piece);
      const linked = text.replace(STATIC_IMPORT, (_, __, each) =>
        JSON.stringify(link(graph.get(module)?.get(each) ?? each)),
      );
      const blob = new Blob([type ? text : `${linked}\n//# sourceURL=${url}`], { type: type ?? 'text/javascript' });
      module.address = URL.createObjectURL(blob);
      return module.address;
    };
    const runs = results.map((result) => {
      if (result.status === 'rejected') return () => Promise.reject(result.reason);
      const address = link(result.value);
      return (options?: object) => importNatively(address, options);
    });
    // A browser that has begun to load a module takes no names for it any more.
    if (named.size > 0) this.#host.name(Object.fromEntries([...named].map((module) => [nameOf(module), link(module)])));
    for (const { address, piece } of graph.keys()) if (address && !dataTypeOf(piece)) this.#host.preload?.(address);
    return runs;
  }
}
