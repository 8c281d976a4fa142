function memoryStorage(): Storage {
  const items: Record<string, string> = Object.create(null);
  const methods = {
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: unknown) => void Reflect.set(items, key, String(value)),
    removeItem: (key: string) => void delete items[key],
    clear: () => Object.keys(items).forEach(methods.removeItem),
    key: (index: number) => Object.keys(items)[index] ?? null,
    get length() {
      return Object.keys(items).length;
    },
  };
  const storage = new Proxy(items, { get: (_items, name) => Reflect.get(name in methods ? methods : items, name) });
  return storage as unknown as Storage;
}

/** A browser that blocks third-party cookies makes a frame's storage throw, which few pages survive. */
export function ensureStorage(): void {
  for (const name of ['localStorage', 'sessionStorage'] as const) {
    try {
      window[name].length;
    } catch {
      Object.defineProperty(window, name, { value: memoryStorage(), configurable: true });
    }
  }
}
